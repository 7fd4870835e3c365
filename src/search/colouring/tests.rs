use super::*;
use crate::control::{Monitor, Options};
use crate::testing::{dig, full_grid, small_puzzles, with_threads};

fn puzzle(rows: usize, cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new((rows * 1000 + cols) as u64);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

#[track_caller]
fn assert_coloured(puzzle: &Grid) {
    let answer = (0..3).find_map(|effort| colour(puzzle, 1, effort, &Budget::unlimited()).unwrap());
    let answer = answer.unwrap_or_else(|| panic!("stuck on {} with {} blanks", puzzle.shape(), puzzle.blanks()));
    answer.check_answer_to(puzzle).unwrap();
}

#[test]
fn promising_grids_of_any_shape_are_filled() {
    let plain = [(8, 8, 0.9), (10, 10, 0.8), (2, 20, 0.8), (11, 7, 0.85)];
    let clustered = [(16, 16, 0.85), (20, 20, 0.7), (15, 15, 0.999), (70, 3, 0.9)];
    for (rows, cols, blanks) in plain.into_iter().chain(clustered) {
        let puzzle = puzzle(rows, cols, blanks);
        assert!(is_promising(puzzle.shape(), puzzle.blanks()), "{rows}x{cols}");
        assert_coloured(&puzzle);
    }
}

#[test]
fn gaps_left_by_stage_one_are_closed() {
    let (puzzle, budget) = (puzzle(12, 12, 0.55), Budget::unlimited());
    let colouring = Colouring { puzzle: &puzzle, seed: 0, effort: 0, budget: &budget, cells_left: 0.into() };
    let mut rng = Rng::new(2);
    let plans: Vec<_> = (0..12).map(|stack| Plan::new(&puzzle, stack, &mut rng)).collect();
    let assign = |band| band::assign(&puzzle, band, &plans, &mut colouring.allowance(CLUSTERED_STEPS), &mut rng).ok();
    let mut bands: Vec<_> = (0..12).map(assign).collect::<Option<_>>().unwrap();
    let gaps_in = |bands: &[Vec<u8>]| -> Vec<_> {
        let find = |(stack, plan)| gaps::find(stack, plan, &band::edges(bands, stack, puzzle.shape()));
        plans.iter().enumerate().flat_map(find).collect()
    };
    assert_ne!(gaps_in(&bands), []);
    assert!(colouring.close_gaps(&plans, &mut bands).is_ok());
    assert_eq!(gaps_in(&bands), []);
}

#[test]
fn empty_grids_are_constructed() {
    for (rows, cols) in [(2, 2), (2, 3), (3, 2), (7, 5), (20, 20)] {
        assert_coloured(&Grid::empty(Shape::new(rows, cols).unwrap()));
    }
}

#[test]
fn givens_need_not_be_spread_evenly() {
    let full = puzzle(14, 16, 0.0);
    let regions: [fn(usize, usize) -> bool; 8] = [
        |row, col| row == 3 && col == 5,
        |row, _| row == 0,
        |_, col| col == 0,
        |row, col| row == col,
        |row, col| row / 14 == col / 16,
        |row, _| row < 28,
        |_, col| col < 32,
        |_, _| true,
    ];
    for is_given in regions {
        let mut puzzle = full.clone();
        let cells = puzzle.cells_mut().iter_mut().enumerate();
        cells.filter(|(at, _)| !is_given(at / 224, at % 224)).for_each(|(_, cell)| *cell = 0);
        assert_coloured(&puzzle);
    }
}

#[test]
fn any_answer_to_a_tight_or_impossible_puzzle_is_a_solution() {
    let mut answered = 0;
    for (puzzle, solutions) in small_puzzles(4, 50) {
        if let Some(answer) = colour(&puzzle, 0, 0, &Budget::unlimited()).unwrap() {
            assert!(solutions.contains(&answer));
            answered += 1;
        }
    }
    assert!(answered > 3, "{answered}");
}

#[test]
fn the_hard_band_is_declined() {
    let puzzle = puzzle(20, 20, 0.4);
    assert!(!is_promising(puzzle.shape(), puzzle.blanks()));
    assert_eq!(colour(&puzzle, 0, 0, &Budget::unlimited()), Ok(None));
}

#[test]
fn the_seed_decides_the_answer_on_any_number_of_threads() {
    let puzzle = puzzle(16, 16, 0.85);
    let answer =
        |threads, seed| with_threads(threads, || colour(&puzzle, seed, 0, &Budget::unlimited()).unwrap().unwrap());
    assert_eq!(answer(1, 7), answer(3, 7));
    assert_ne!(answer(1, 7), answer(1, 8));
}

#[test]
fn limits_are_kept_and_progress_is_reported() {
    let (puzzle, monitor) = (puzzle(16, 16, 0.9), Monitor::default());
    let run = |options: Options| colour(&puzzle, 0, 0, &Budget::new(&options)).map(|answer| answer.is_some());
    assert_eq!(run(Options { memory_limit: Some(200_000), ..Options::default() }), Err(Limit::Memory));
    monitor.set_cells_left(1);
    assert_eq!(run(Options { monitor: Some(monitor.clone()), ..Options::default() }), Ok(true));
    assert_eq!(monitor.cells_left(), 0);
    monitor.stop();
    assert_eq!(run(Options { monitor: Some(monitor), ..Options::default() }), Err(Limit::Stopped));
}
