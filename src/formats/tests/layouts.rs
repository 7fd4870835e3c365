//! Grids and lists in text, as people have them.

use super::*;
use crate::formats::{FirstSymbol, Layout};

/// Writes rows as the named kind of file would.
fn dress(kind: &str, rows: &[String], separator: &str) -> String {
    let side = rows.len();
    let labels = (0..side).map(|label| label.to_string()).collect::<Vec<_>>().join(separator);
    let each = |line: &dyn Fn(usize, &str) -> String| rows.iter().enumerate().map(|(at, row)| line(at, row)).collect();
    let (plain, empty_row) = (rows.join("\n"), separator.repeat(side - 1));
    match kind {
        "plain" => plain,
        "crlf" => rows.join("\r\n") + "\r\n",
        "cr" => rows.join("\r"),
        "double-spaced" => rows.join("\n\n"),
        "prose" => format!("\u{feff}# note\nSunday puzzle 12\n\n{plain}\n\n23 givens, 214 candidates(pencilmarks).\n"),
        "size" => format!("{side} {0} {0}\n{plain}", side.isqrt()),
        "ruled" => each(&|at, row| format!("{}{row}\n", if at % side.isqrt() == 0 { "+===+===+\n" } else { "" })),
        "trailing" => each(&|_, row| format!("{row}{separator}\n")),
        "header" => format!("{labels}\n{plain}"),
        "index" => each(&|at, row| format!("{at}{separator}{row}\n")),
        "pandas" => format!("{separator}{labels}\n{}", dress("index", rows, separator)),
        "labels" => each(&|at, row| format!("r{at}{separator}{row}\n")),
        "sheet" => format!("Title{empty_row}\n{empty_row}\n{plain}\n{empty_row}\n{empty_row}\n"),
        "margin" => format!("{empty_row}{separator}\n") + &each(&|_, row| format!("{separator}{row}\n")),
        _ => unreachable!(),
    }
}

/// The first character is the blank.
fn characters(alphabet: &str) -> impl Fn(u16) -> String {
    |symbol| alphabet[usize::from(symbol)..][..1].to_owned()
}

const ANY_SEPARATOR: [&str; 7] = ["plain", "crlf", "cr", "double-spaced", "prose", "size", "ruled"];
const TABLES: [&str; 7] = ["trailing", "header", "index", "pandas", "labels", "sheet", "margin"];

#[test]
fn every_separator_blank_and_dress_gives_the_same_grid() {
    for grid in [nine(PUZZLE), random_puzzle(2, 2, 0.4), random_puzzle(4, 4, 0.5)] {
        for gap in [",", ", ", ";", "\t", " ", " | "].into_iter().chain((grid.shape().side() <= 9).then_some("")) {
            let is_table = [",", ";", "\t"].contains(&gap);
            let blanks = ["0", ".", "_", "*", "-", "+", "%", "X", "x", "-1", "0.0", ""].into_iter();
            for blank in blanks.filter(|it| it.len() == 1 || is_table || !gap.is_empty() && !it.is_empty()) {
                for kind in ANY_SEPARATOR.iter().chain(TABLES.iter().filter(|_| is_table)) {
                    let text = dress(kind, &rows(&grid, gap, numbers(blank)), gap);
                    assert_eq!(grids(&text), [Ok(grid.clone())], "{kind}:\n{text}");
                }
            }
        }
    }
}

#[test]
fn a_grid_is_found_in_drawings_odd_sheets_source_code_links_and_logs() {
    let boxed = text(Format::Grid, &[Entry::new(&nine(PUZZLE))]);
    for text in [
        boxed.replace('|', "!"),
        boxed.replace(['|', '+'], "!").replace(' ', ""),
        format!("┌───┐\n│ {} │", spelled(" │ ", " ", " │\n├───┤\n│ ")),
        spelled("|", "", "\n"),
        spelled("|", " ", "\n"),
        format!("[Puzzle]\n{}", spelled("", ".", "\n")),
        dress("pandas", &rows(&nine(PUZZLE), ",", numbers("0")), ",").replacen(",0,", ",,", 1),
        spelled(",", "", "\n").replace("\n,1,", "\n,,,,,,,,\n,1,"),
        format!("[[{}]]", spelled(" ", "0", "]\n [")),
        format!("board = [\n [{}],\n]", spelled(", ", "None", "],\n [")),
        format!("[['{}']]", spelled("', '", ".", "'],\n['")),
        format!("board = np.array([[{}]], dtype=int)", spelled(", ", "0", "],\n [")),
        format!("int board[9][9] = {{\n  {{{}}}\n}};\n", spelled(", ", "0", "},\n  {")),
        format!("problem(1, [[{}]]).\n", spelled(", ", "_", "],\n[")),
        format!("% 1 2 3 4 5 6 7 8 9\n% red = 1\n[{}], % 1", spelled(", ", "_", "], % 1\n[")),
        format!("n = 9;\nstart = [|\n{}|];\n", spelled(", ", "0", "|\n")),
        format!("name: daily\nrows:\n  - [{}]\n", spelled(", ", "0", "]\n  - [")),
        format!("{{\"puzzle\": {:?}}}", spelled(" ", ".", "\n")),
        format!("{{\"puzzle\": {:?}}}", spelled("", ".", "\n")),
        format!("https://example.org/play?level=3&board={PUZZLE}\n"),
        format!("{}\n{}", spelled(" ", ".", "\n"), "naked-single ==> r1c1 = 1\n".repeat(9)),
    ] {
        assert_eq!(grids(&text), [Ok(nine(PUZZLE))], "{text}");
    }
    let full = random_puzzle(3, 3, 0.0);
    assert_eq!(only(format!("g = [\n{}\n];", rows(&full, ", ", numbers("_")).join(",\n"))).grid, full);
}

#[test]
fn several_grids_are_told_apart() {
    let all = [nine(PUZZLE), random_puzzle(3, 3, 0.6), nine(PUZZLE)];
    for (separator, blank) in [(",", "0"), (",", ""), (" ", "."), ("", "0")] {
        for between in ["\n", "\n\n", "\n# next\n", "\nPuzzle 123\n", "\n=========\n", "\n,,,,,,,,\n"] {
            let text = all.each_ref().map(|grid| rows(grid, separator, numbers(blank)).join("\n")).join(between);
            assert_eq!(grids(&text), all.clone().map(Ok), "{text}");
        }
    }
}

#[test]
fn a_row_of_blanks_is_not_taken_for_a_border() {
    for row in [0, 4, 8] {
        let mut grid = nine(PUZZLE);
        grid.cells_mut()[row * 9..][..9].fill(0);
        for (separator, blank) in [(",", ""), ("\t", ""), ("", "-"), (" ", "*"), (",", "+"), ("", ".")] {
            let text = rows(&grid, separator, numbers(blank)).join("\n") + "\n";
            assert_eq!(grids(&text), [Ok(grid.clone())], "{text}");
        }
    }
    let empty = Grid::empty(Shape::new(3, 3).unwrap());
    for (separator, blank) in [(",", ""), (",", "0"), (" ", "."), ("", "."), ("", "0")] {
        assert_eq!(only(rows(&empty, separator, numbers(blank)).join("\n")).grid, empty);
    }
}

#[test]
fn alphabets_are_recognised_and_given_back() {
    let alphabets = [(4, "*0123456789ABCDEF"), (4, ".123456789abcdefg"), (4, "Xabcdefghijklmnop"), (3, "-ABCDEFGHI")];
    for (size, alphabet) in alphabets.into_iter().chain([(5, "+abcdefghijklmnopqrstuvwxy")]) {
        for grid in [0.0, 0.5].map(|blanks| random_puzzle(size, size, blanks)) {
            let line = rows(&grid, "", characters(alphabet)).concat().replace(&alphabet[..1], ".");
            for (gap, between_rows) in [(",", "\n"), (" ", "\n"), ("", "\n"), ("", "")] {
                let puzzle = only(rows(&grid, gap, characters(alphabet)).join(between_rows));
                assert_eq!(puzzle.grid, grid, "{alphabet} {gap:?}");
                assert!(text(Format::Line, &[Entry::of(&puzzle)]).starts_with(&line));
            }
        }
    }
}

#[test]
fn zero_is_a_blank_or_a_symbol_by_content_or_by_option() {
    let grid = random_puzzle(4, 4, 0.5);
    let puzzle = only(rows(&grid, " ", characters(".0123456789ABCDEF")).join("\n"));
    assert!(puzzle.assumed()[0].starts_with("0 is a symbol"));
    assert_eq!(only(rows(&grid, " ", characters("0123456789ABCDEFG")).join("\n")).grid, grid);
    let text = "0 0 . .\n. . 1 .\n. 2 . .\n. . . 3";
    assert_refused(text, "--first-symbol");
    let found = read_with(text, |options| options.first_symbol = Some(FirstSymbol::Zero));
    assert_eq!(found[0].as_ref().unwrap().grid.cells()[..7], [1, 1, 0, 0, 0, 0, 2]);
}

#[test]
fn rectangular_boxes_come_from_clashes_borders_or_a_header() {
    for (height, width) in [(3, 4), (4, 3), (2, 6)] {
        let grid = random_puzzle(height, width, 0.3);
        let puzzle = only(rows(&grid, ",", numbers("0")).join("\n"));
        assert_eq!(puzzle.grid, grid);
        assert!(puzzle.assumed()[0].starts_with(&format!("boxes are {height}x{width}")));
        let empty = Grid::empty(grid.shape());
        let csv = rows(&empty, ",", numbers("0")).join("\n");
        assert_refused(&csv, "--box");
        assert_eq!(only(format!("{height}\n{width}\n{csv}")).grid, empty);
        assert_eq!(only(write(Format::Grid, &[Entry::new(&empty)])).grid, empty);
    }
    // One slip does not turn the boxes.
    let shape = |cells: &str| only(format!("{cells:.<36}")).grid.shape().to_string();
    assert_eq!([shape("1.......1"), shape("1..2....1..2")], ["2x3", "3x2"]);
}

#[test]
fn sixteen_lines_of_sixteen_are_settled_by_content_or_by_option() {
    let sides = |text: &str, layout| {
        let found = read_with(text.repeat(16), |options| options.layout = layout);
        found.into_iter().map(|puzzle| puzzle.unwrap().grid.shape().side()).collect::<Vec<_>>()
    };
    assert_eq!(sides("1..4.41.2..3.32.\n", None), [4; 16]);
    assert_eq!(sides("1..G.7..2..3.A..\n", None), [16]);
    assert_refused("1.....2....3....\n".repeat(16), "--layout");
    assert_eq!(sides("1.....2....3....\n", Some(Layout::Line)), [4; 16]);
    assert_eq!(sides("1.....2....3....\n", Some(Layout::Grid)), [16]);
}

#[test]
fn lists_and_tables_give_the_puzzle_and_its_name() {
    let (zeros, other) = (PUZZLE.replace('.', "0"), rows(&random_puzzle(3, 3, 0.0), "", numbers("0")).concat());
    for (heading, line, name) in [
        ("", PUZZLE.to_owned(), None),
        ("Collection2024xx\n", format!("{PUZZLE}:1:{other}"), None),
        ("", format!("{zeros}  // Monday, hard"), Some("Monday, hard")),
        ("", format!("{PUZZLE},tarx-7,11.8"), Some("tarx-7")),
        ("", format!("Easter Monster: {PUZZLE}"), Some("Easter Monster")),
        ("quizzes,solutions\n", format!("{zeros},{other}"), None),
        ("Solution;Puzzle;\n", format!("{other};{zeros};"), None),
        ("solution puzzle\n", format!("{other} {PUZZLE}"), None),
        ("id  Answer  Quiz  clues\n", format!("7  {other}  {zeros}  23"), Some("7")),
        ("Solutions wanted for puzzles\n", format!("{PUZZLE} # from the Times"), Some("from the Times")),
        ("id,puzzle,solution,clues\n", format!("7,{PUZZLE},{other},23"), Some("7")),
        ("\"name\",\"board\"\n", format!("\"Inkala, \"\"2010\"\"\nhard\",\"{zeros}\""), Some("Inkala, \"2010\" hard")),
        ("", spelled(",", "0", ","), None),
        ("", spelled("", ".", " "), None),
    ] {
        let text = format!("{heading}{line}\n{line}\n\n{line}");
        let found = read(&text).into_iter().map(|puzzle| puzzle.map(|puzzle| (puzzle.grid, puzzle.name)));
        assert_eq!(Vec::from_iter(found), vec![Ok((nine(PUZZLE), name.map(str::to_owned))); 3], "{text}");
    }
    assert_eq!(only(format!("Grid 07\n{}", spelled("", "0", "\n"))).name.unwrap(), "Grid 07");
}

#[test]
fn giants_are_read_from_a_file_or_a_stream_and_written_on_any_threads() {
    let (grid, file) = (random_puzzle(24, 24, 0.2), tempfile::NamedTempFile::new().unwrap());
    let kinds = [("plain", ",", "0"), ("crlf", ";", ""), ("pandas", ",", "0"), ("ruled", " ", "."), ("cr", "\t", "-1")];
    for ((kind, separator, blank), threads) in kinds.into_iter().zip([1, 2, 6, 16, 3]) {
        let one = dress(kind, &rows(&grid, separator, numbers(blank)), separator);
        let text = format!("{one}\n\n{one}");
        std::fs::write(&file, &text).unwrap();
        let found = with_threads(threads, || Vec::from_iter(open(&file).chain(read(&text))));
        assert!(found.iter().map(|puzzle| &puzzle.as_ref().unwrap().grid).eq([&grid; 4]), "{kind}");
        let written = with_threads(threads, || write(Format::Csv, &[Entry::new(&grid)]));
        assert!(written == (rows(&grid, ",", numbers("0")).join("\n") + "\n").as_bytes());
    }
    for format in [Format::Grid, Format::Json, Format::Npy] {
        assert!(only(write(format, &[Entry::new(&grid)])).grid == grid, "{format}");
    }
}
