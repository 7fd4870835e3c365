//! What is written reads back, or means what it should.

use proptest::test_runner::{Config, RngSeed};
use proptest::{prop_assert, proptest};

use super::*;
use crate::formats::{FirstSymbol, Symbols, WriteError};
use crate::model::Spelling;
use crate::testing::{nine, small_puzzles, with_threads};

const READABLE: [Format; 6] = [Format::Csv, Format::Grid, Format::Line, Format::Json, Format::Npy, Format::Xlsx];

proptest! {
    #![proptest_config(Config { cases: 250, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_readable_format_round_trips(
        (height, width) in (2..=5_usize, 2..=6_usize),
        blanks in proptest::sample::select(vec![0.0, 0.1, 0.5, 0.9, 0.99, 1.0]),
        count in 1..=3_usize,
        is_broken: bool,
        seed: u64,
    ) {
        let (shape, mut rng) = (Shape::new(height, width).unwrap(), Rng::new(seed));
        let mut written: Vec<_> = (0..count).map(|_| dig(&full_grid(shape, &mut rng), blanks, &mut rng)).collect();
        if is_broken {
            written[0].cells_mut()[rng.below(shape.area())] = 1;
        }
        let options = ReadOptions { shape: Some(shape).filter(|_| height != width), ..ReadOptions::default() };
        for format in READABLE {
            let bytes = write(format, &written.iter().map(Entry::new).collect::<Vec<_>>());
            let found: Vec<_> = read_with(&bytes, &options).into_iter().map(|puzzle| puzzle.map(|puzzle| puzzle.grid)).collect();
            let expected: Vec<_> = written.iter().cloned().map(Ok).collect();
            prop_assert!(found == expected, "{format}: {:?}\n{}", found[0].as_ref().err(), String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn alphabets_round_trip_where_the_format_keeps_them() {
    let grid = random_puzzle(4, 4, 0.4);
    let alphabets = [
        (FirstSymbol::Zero, Spelling::Uppercase),
        (FirstSymbol::One, Spelling::Lowercase),
        (FirstSymbol::A, Spelling::Uppercase),
    ];
    for symbols in alphabets.map(|(first, spelling)| Symbols { first, spelling }) {
        for format in READABLE {
            let puzzle = only(write(format, &[Entry::new(&grid).symbols(symbols)]));
            let kept = if matches!(format, Format::Csv | Format::Npy) { Symbols::default() } else { symbols };
            assert_eq!((&puzzle.grid, puzzle.symbols), (&grid, kept), "{format}");
        }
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
fn a_giant_is_written_in_order_on_any_threads() {
    let grid = random_puzzle(24, 24, 0.1);
    let expected = rows(&grid, ",", numbers("0")).join("\n") + "\n";
    for threads in [1, 2, 6] {
        assert!(with_threads(threads, || write(Format::Csv, &[Entry::new(&grid)])) == expected.as_bytes());
    }
    for format in [Format::Grid, Format::Json, Format::Npy] {
        assert!(only(write(format, &[Entry::new(&grid)])).grid == grid, "{format}");
    }
}

#[test]
fn formats_refuse_what_they_cannot_hold() {
    let empty = |size| Grid::empty(Shape::new(size, size).unwrap());
    for (format, fits, refused) in [(Format::Line, 5, 6), (Format::Npy, 3, 4), (Format::Png, 3, 3), (Format::Cnf, 2, 2)]
    {
        let mut writer = Writer::new(Vec::new(), format);
        writer.write(&Entry::new(&empty(fits))).unwrap();
        assert!(matches!(writer.write(&Entry::new(&empty(refused))), Err(WriteError::DoesNotFit(_))), "{format}");
        assert_eq!(writer.finish().unwrap(), write(format, &[Entry::new(&empty(fits))]));
    }
    assert!(matches!(
        Writer::new(Vec::new(), Format::Cnf).write(&Entry::new(&empty(20))),
        Err(WriteError::DoesNotFit(_))
    ));
}

#[test]
fn a_map_gives_given_solved_and_open_cells_a_colour_each() {
    let partial = random_puzzle(11, 11, 0.2);
    let givens = dig(&partial, 0.5, &mut Rng::new(1));
    let bytes = write(Format::Png, &[Entry::new(&partial).givens(&givens)]);
    let mut picture = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let mut pixels = vec![0; picture.output_buffer_size().unwrap()];
    let width = picture.next_frame(&mut pixels).unwrap().width as usize;
    let pitch = width / 121;
    let look = |at: usize| {
        (givens.cells()[at] != 0, partial.cells()[at] != 0, pixels[at / 121 * pitch * width + at % 121 * pitch])
    };
    let looks: std::collections::BTreeSet<_> = (0..121 * 121).map(look).collect();
    let colours: std::collections::BTreeSet<_> = looks.iter().map(|look| look.2).collect();
    assert_eq!((looks.len(), colours.len()), (3, 3));
}

/// Every grid that satisfies the formula of a puzzle, by the map in its comments.
fn models(puzzle: &Grid) -> Vec<Grid> {
    let text = String::from_utf8(write(Format::Cnf, &[Entry::new(puzzle)])).unwrap();
    let numbers = |line: &str| line.split(' ').filter_map(|word| word.parse().ok()).collect::<Vec<i32>>();
    let lines = |start: &'static str| text.lines().filter(move |line| line.starts_with(start)).map(numbers);
    let clauses: Vec<_> = text.lines().filter(|line| !line.starts_with(['c', 'p'])).map(numbers).collect();
    let largest = clauses.iter().flatten().map(|literal| literal.abs()).max().unwrap_or(0);
    assert_eq!(lines("p cnf").collect::<Vec<_>>(), [[largest, clauses.len() as i32]]);
    let (mut solver, mut found) = (cadical_sys::CaDiCal::new(), Vec::new());
    clauses.iter().flatten().for_each(|&literal| solver.add(literal));
    while solver.solve() == cadical_sys::Status::SATISFIABLE {
        let placed: Vec<_> = lines("c var").filter(|entry| solver.val(entry[0]) > 0).collect();
        let mut grid = puzzle.clone();
        for entry in placed {
            grid.cells_mut()[(entry[1] as usize - 1) * puzzle.shape().side() + entry[2] as usize - 1] = entry[3] as u16;
            solver.add(-entry[0]);
        }
        solver.add(0);
        found.push(grid);
        if found.len() == 400 {
            break;
        }
    }
    found.sort_by(|a, b| a.cells().cmp(b.cells()));
    found
}

#[test]
fn a_formula_has_exactly_the_solutions_of_its_puzzle() {
    for (puzzle, solutions) in small_puzzles(3, 28) {
        assert_eq!(models(&puzzle), solutions);
    }
    assert_eq!(models(&nine(&PUZZLE.replacen('.', "5", 1))), []);
    // Every group of an empty 9×9 is large enough to take the counter.
    let many = models(&Grid::empty(Shape::new(3, 3).unwrap()));
    assert!(many.len() == 400 && many.iter().all(|grid| grid.blanks() == 0 && grid.check().is_ok()));
}
