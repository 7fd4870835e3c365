//! What is written reads back, or means what it should.

use std::collections::HashSet;

use super::*;
use crate::formats::{FirstSymbol, Symbols, WriteError, WriteOptions};
use crate::model::{Problem, Regions, Rules, Spelling};
use crate::testing::ruled::ruled_puzzles;

const READABLE: [Format; 8] =
    [Format::Csv, Format::Grid, Format::Line, Format::Json, Format::Npy, Format::Xlsx, Format::Jsonl, Format::Records];
const TRICKY_TITLES: [&str; 6] = ["Sudoku X", "Sudoku X wing", "Latin square 3", "Killer Sudoku", "regions", "Sheet2"];
const TRICKY_TEXTS: [&str; 7] = ["x", "7", "1 2 3 4 5 6 7 8 9", PUZZLE, "=1+1", "a,\"b", "Müller – <b>&amp; 数独"];
const NAMES: [&str; 3] = ["Monday", "Weekend set, after the Sudoku X-Wing lesson, no. 4", "rules: windoku # box: 2x2"];

fn pick<T: Clone>(items: &[T], rng: &mut Rng) -> T {
    items[rng.below(items.len())].clone()
}

/// Any rules, boxes, symbols, candidates and name. It need not be solvable, or even valid.
fn any_puzzle(shape: Shape, rng: &mut Rng) -> Puzzle {
    let (side, blanks) = (shape.side(), pick(&[0.0, 0.1, 0.25, 0.5, 0.9, 0.99, 1.0], rng));
    let mut grid = dig(&full_grid(shape, rng), blanks, rng);
    if rng.below(8) == 0 {
        grid.cells_mut()[rng.below(shape.area())] = 1;
    }
    let jigsaw = Rules::jigsaw(Regions::new(full_grid(shape, rng).cells()).unwrap());
    let all = [Rules::X, Rules::Windoku, Rules::Latin, jigsaw];
    let rules = all.into_iter().filter(|_| rng.below(5) == 0).fold(Rules::Classic, Rules::and);
    let mut problem = Problem::from(grid.clone()).with_rules(rules).unwrap_or_else(|_| grid.into());
    for _ in 0..pick(&[0, 0, 0, 1, 30, 200], rng) {
        let (cell, symbol) = (shape.cell_at(rng.below(shape.area())), rng.below(side) as u16 + 1);
        if problem.givens()[cell] == 0 {
            problem.exclude(cell, symbol).unwrap();
        }
    }
    let ranges = ["1-9", "1-9", "1-9", "0-8", "0-F", "1-g", "A-Y", "a-y"];
    let symbols = Symbols::of_range(pick(&ranges, rng)).unwrap().reaching(side);
    let name = (rng.below(2) == 0).then(|| pick(&[&NAMES[..], &TRICKY_TITLES, &TRICKY_TEXTS].concat(), rng).to_owned());
    Puzzle { name, symbols, ..problem.doubting(pick(&[None, None, None, None, Some("Latin square.")], rng)).into() }
}

fn assert_round_trip(puzzles: &[Puzzle], format: Format) {
    let mut writer = Writer::new(Vec::new(), format);
    let fits = |puzzle: &&Puzzle| match writer.write(&Entry::of(puzzle)) {
        Err(WriteError::LosesMeaning(reason)) if format == Format::Npy && reason.contains("--bare") => false,
        Err(WriteError::DoesNotFit(_)) if matches!(format, Format::Npy | Format::Line) => false,
        written => written.map(|()| true).unwrap(),
    };
    let written: Vec<_> = puzzles.iter().filter(fits).collect();
    let bytes = writer.finish().unwrap();
    let (mut found, shown) = (read(&bytes).into_iter(), String::from_utf8_lossy(&bytes[..bytes.len().min(400)]));
    let has_room = !matches!(format, Format::Csv | Format::Line | Format::Json | Format::Npy);
    for puzzle in written {
        let found = found.next().unwrap().expect(&shown);
        assert_eq!((found.problem(), found.symbols.first), (puzzle.problem(), puzzle.symbols.first), "{shown}");
        assert!(found.name == puzzle.name || found.name.is_none() && !has_room, "{:?} in {shown}", found.name);
    }
    assert_eq!(found.flatten().next(), None, "{shown}");
}

#[test]
fn what_is_written_reads_back_as_the_same_puzzle_or_is_refused() {
    let rng = &mut Rng::new(7);
    for _ in 0..400 {
        let [one, other] = [(); 2].map(|()| Shape::new(pick(&[2, 2, 3, 3, 3, 4], rng), pick(&[2, 3, 3, 3, 4, 9], rng)));
        let shapes = [&one, &one, &other].into_iter().flatten().take(1 + rng.below(3));
        let puzzles: Vec<_> = shapes.map(|shape| any_puzzle(*shape, rng)).collect();
        READABLE.into_iter().for_each(|format| assert_round_trip(&puzzles, format));
    }
}

#[test]
fn an_answer_in_its_own_format_says_what_its_input_said() {
    let answer: Grid = "1234341221434321".parse().unwrap();
    let cells = "0,-1,-1,-1\n-1,3,-1,-1\n-1,-1,-1,-1\n-1,-1,-1,-1\n";
    for said in ["", "# rules: x\n", "# rules: x\n# symbols: 0-3\n"] {
        let puzzle = read_with(format!("{said}{cells}"), |options| options.rules = Some(Rules::X)).remove(0).unwrap();
        let entry = Entry::answer(&puzzle, &answer);
        assert_eq!(text(Format::Csv, &[entry]), format!("{said}0,1,2,3\n2,3,0,1\n1,0,3,2\n3,2,1,0\n"));
        assert_eq!(text(Format::Line, &[entry]), "0123230110323210 # rules: x # symbols: 0-3\n");
        assert!(write(Format::Npy, &[entry]).ends_with(&[3_i16, 2, 1, 0].map(i16::to_ne_bytes).concat()));
    }
}

#[test]
fn bare_output_is_cells_alone() {
    let puzzle = only("# name: Monday\n# rules: x\n# candidates: r1c2=B,C\nA..D.DA.B..C.CB.");
    let bare = |format| {
        let mut writer = Writer::new(Vec::new(), format).with(WriteOptions { bare: true, ..WriteOptions::default() });
        writer.write(&Entry::of(&puzzle).note("gave-up")).and_then(|()| writer.finish()).unwrap()
    };
    assert_eq!(bare(Format::Line), b"1004041020030320\n");
    for format in [Format::Csv, Format::Grid, Format::Json, Format::Npy, Format::Xlsx] {
        let found = only(bare(format));
        assert_eq!((found.problem(), found.symbols, &found.name), (puzzle.givens().into(), Symbols::default(), &None));
    }
}

#[test]
fn letters_that_run_out_give_way_to_numbers() {
    let (grid, letters) = (random_puzzle(5, 6, 0.1), Symbols { first: FirstSymbol::A, spelling: Spelling::Uppercase });
    for format in [Format::Grid, Format::Line, Format::Json] {
        assert_eq!(write(format, &[Entry::new(&grid).symbols(letters)]), write(format, &[Entry::new(&grid)]));
    }
}

#[test]
fn formats_refuse_what_they_cannot_hold() {
    let empty = |size| Grid::empty(Shape::new(size, size).unwrap());
    let does_not_fit = |written| matches!(written, Err(WriteError::DoesNotFit(_)));
    for (format, fits, next) in [(Format::Line, 5, 6), (Format::Npy, 3, 4), (Format::Png, 3, 3), (Format::Cnf, 2, 2)] {
        let mut writer = Writer::new(Vec::new(), format);
        writer.write(&Entry::new(&empty(fits))).unwrap();
        assert!(does_not_fit(writer.write(&Entry::new(&empty(next)))), "{format}");
        assert_eq!(writer.finish().unwrap(), write(format, &[Entry::new(&empty(fits))]));
    }
    assert!(does_not_fit(Writer::new(Vec::new(), Format::Cnf).write(&Entry::new(&empty(20)))));
}

#[test]
fn a_map_gives_given_solved_and_open_cells_a_colour_each() {
    let partial = random_puzzle(11, 11, 0.2);
    let givens = dig(&partial, 0.5, &mut Rng::new(1));
    let bytes = write(Format::Png, &[Entry::new(&partial).givens(&givens)]);
    let mut picture = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
    let width = picture.next_frame(&mut pixels).unwrap().width as usize;
    let colour = |at: usize| pixels[(at / 121 * width + at % 121) * (width / 121)];
    let looks: HashSet<_> =
        (0..121 * 121).map(|at| (givens.cells()[at] != 0, partial.cells()[at] != 0, colour(at))).collect();
    assert_eq!((looks.len(), HashSet::<_>::from_iter(looks.iter().map(|look| look.2)).len()), (3, 3));
}

/// Every grid that satisfies the formula of a puzzle, by the map in its comments.
fn models(problem: Problem<'_>) -> HashSet<Vec<u16>> {
    let (puzzle, text) = (problem.givens(), text(Format::Cnf, &[Entry::of(&problem.clone().into())]));
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<i32>>();
    let lines = |start: &'static str| text.lines().filter(move |line| line.starts_with(start)).map(numbers);
    let clauses: Vec<_> = text.lines().filter(|line| !line.starts_with(['c', 'p'])).map(numbers).collect();
    let largest = clauses.iter().flatten().map(|literal| literal.abs()).max().unwrap_or(0);
    assert_eq!(lines("p cnf").collect::<Vec<_>>(), [[largest, clauses.len() as i32]]);
    let (mut solver, mut found) = (cadical_sys::CaDiCal::new(), HashSet::new());
    clauses.iter().flatten().for_each(|&literal| solver.add(literal));
    while found.len() < 400 && solver.solve() == cadical_sys::Status::SATISFIABLE {
        let mut cells = puzzle.cells().to_vec();
        for entry in Vec::from_iter(lines("c var").filter(|entry| solver.val(entry[0]) > 0)) {
            cells[(entry[1] as usize - 1) * puzzle.shape().side() + entry[2] as usize - 1] = entry[3] as u16;
            solver.add(-entry[0]);
        }
        solver.add(0);
        assert!(found.insert(cells));
    }
    found
}

#[test]
fn a_formula_has_exactly_the_solutions_of_its_puzzle() {
    let classic = crate::testing::small_puzzles(3, 28).into_iter().map(|(puzzle, all)| (puzzle.into(), all));
    for (problem, solutions) in classic.chain(ruled_puzzles(1, 3)).filter(|(_, solutions)| solutions.len() < 400) {
        assert_eq!(models(problem), solutions.into_iter().map(Grid::into_cells).collect());
    }
    assert!(models(nine(&PUZZLE.replacen('.', "5", 1)).into()).is_empty());
    // Every group of an empty 9×9 is large enough to take the counter.
    let empty = nine(&".".repeat(81));
    let many = models((&empty).into()).into_iter().flat_map(|cells| Grid::from_cells(empty.shape(), cells));
    assert_eq!(many.filter(|grid| grid.check_answer_to(&empty).is_ok()).count(), 400);
}

const CELLS: &str = "1..4.41.2..3.32.";

#[test]
fn a_record_has_the_answer_and_the_other_columns_of_its_table() {
    let puzzle = only(format!("id,puzzle,source,note,score\n007,{CELLS},forum,\"=A1, – 2\",-1.5\n"));
    let answer: Grid = "1234341221434321".parse().unwrap();
    let entry = Entry::answer(&puzzle, &answer).source("in.csv", 1).outcome("solved", Some(true), Some("singles"));
    let row = format!("in.csv,1,007,2x2,classic,{CELLS},1234341221434321,solved,yes,singles,,,,,007,forum,");
    let (rows, object) = (text(Format::Records, &[entry]), text(Format::Jsonl, &[entry]));
    assert_eq!(rows.lines().nth(1), Some(&*(row + "\"'=A1, – 2\",-1.5")));
    assert!(object.contains(r#""id":"007","input_source":"forum","note":"=A1, – 2","score":"-1.5"}"#), "{object}");
    for written in [&rows, &object] {
        let solved = read_with(written, |options| options.solutions = true);
        assert_eq!(solved[0].as_ref().unwrap().grid, answer);
        assert_eq!(text(Format::Records, &[Entry::of(&only(written)).source("in.csv", 1)]), rows);
    }
}

#[test]
fn the_members_of_an_object_keep_their_types() {
    let members = r#""id":18446744073709551615,"tag":"x","rating":2.0,"seen":false,"by":null"#;
    let object = text(Format::Jsonl, &[Entry::of(&only(format!(r#"{{"board":"{CELLS}",{members}}}"#)))]);
    assert!(object.ends_with(&format!("{members}}}\n")), "{object}");
}

#[test]
fn a_puzzle_that_was_not_read_keeps_its_place_and_costs_no_column() {
    let puzzle = only(format!("puzzle,level\n{CELLS},hard"));
    for format in [Format::Jsonl, Format::Records] {
        let (mut writer, entry) = (Writer::new(Vec::new(), format), Entry::of(&puzzle));
        writer.write_gap(Some(&entry), "in.txt", 1).and_then(|()| writer.write(&entry)).unwrap();
        let text = String::from_utf8(writer.finish().unwrap()).unwrap();
        assert!(text.contains("hard") && read(&text).iter().map(Result::is_ok).eq([false, true]), "{text}");
    }
}

#[test]
fn no_cell_starts_a_formula_whichever_mark_a_spreadsheet_splits_at() {
    let cells = ["a-b", "\t=1", "a\n+1", "a;=1;b; @c", "a;\"-1"].map(crate::formats::text_cell);
    assert_eq!(cells, ["a-b", "' =1", "a +1", r#""a;'=1;b;' @c""#, r#""a;'""-1""#]);
}
