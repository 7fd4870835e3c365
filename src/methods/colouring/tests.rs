use super::*;
use crate::engine::control::{Budget, Options};
use crate::engine::rng::Rng;
use crate::methods::stages::transposed;
use crate::testing::{dig, filled, full_grid, setup, small_puzzles, take_turns, with_threads};

fn start(puzzle: &Grid, setup: &Setup<'_>) -> Result<Colouring, Limit> {
    Colouring::new(Arc::new(puzzle.clone()), Arc::new(puzzle.clone()), setup)
}

fn run(puzzle: &Grid, setup: &Setup<'_>) -> (Colouring, Option<Grid>) {
    let mut colouring = start(puzzle, setup).unwrap();
    let answer = take_turns(&mut colouring, 1000, 1).1.pop().map(|fills| filled(puzzle, &fills));
    (colouring, answer)
}

fn fill(puzzle: &Grid, seed: u64) -> Option<Grid> {
    run(puzzle, &Setup { seed, ..setup(&Budget::unlimited(), None) }).1
}

fn puzzle(rows: usize, cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new((rows * 1000 + cols) as u64);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

#[track_caller]
fn assert_coloured(puzzle: &Grid) {
    let answer = fill(puzzle, 1);
    let answer = answer.unwrap_or_else(|| panic!("stuck on {} with {} blanks", puzzle.shape(), puzzle.blanks()));
    answer.check_answer_to(puzzle).unwrap();
}

#[test]
fn promising_grids_of_any_shape_are_filled() {
    let plain = [(8, 8, 0.9), (10, 10, 0.8), (2, 20, 0.8), (11, 7, 0.85)];
    let clustered = [(16, 16, 0.85), (20, 20, 0.7), (15, 15, 0.999), (70, 3, 0.9)];
    for (rows, cols, blanks) in plain.into_iter().chain(clustered) {
        let puzzle = puzzle(rows, cols, blanks);
        assert!(is_promising(&puzzle), "{rows}x{cols}");
        assert_coloured(&puzzle);
    }
}

#[test]
fn gaps_left_by_stage_one_are_closed() {
    let (layout, budget) = (Layout::new(Arc::new(puzzle(12, 12, 0.55)), false), Budget::unlimited());
    let attempt = Attempt { layout: &layout, seed: 0, effort: 0, budget: &budget };
    let plans = attempt.plans().unwrap();
    let mut bands: Vec<_> = (0..12).map(|band| attempt.assign(band, &plans).unwrap()).collect();
    let gaps_in = |bands: &[Vec<u8>]| -> Vec<_> {
        plans.iter().enumerate().flat_map(|(stack, plan)| band::gaps(&layout, stack, plan, bands)).collect()
    };
    assert_ne!(gaps_in(&bands), []);
    assert!(attempt.close_gaps(&plans, &mut bands).is_ok());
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
fn a_grid_and_its_transpose_fare_alike() {
    let (full, mut rng) = (puzzle(16, 16, 0.0), Rng::new(3));
    let (mut puzzle, tight) = (dig(&full, 0.95, &mut rng), dig(&full, 0.4, &mut rng));
    puzzle.cells_mut()[..16 * 256].copy_from_slice(&tight.cells()[..16 * 256]);
    for (puzzle, turn) in [(transposed(&puzzle), true), (puzzle, false)] {
        assert_eq!(recipe::should_transpose(&puzzle), Some(turn));
        assert_coloured(&puzzle);
    }
}

#[test]
fn any_answer_to_a_tight_or_impossible_puzzle_is_a_solution() {
    let mut answered = 0;
    for (puzzle, solutions) in small_puzzles(4, 30) {
        if let Some(answer) = fill(&puzzle, 0) {
            assert!(solutions.contains(&answer));
            answered += 1;
        }
    }
    assert!(answered > 3, "{answered}");
}

#[test]
fn the_hard_band_is_declined() {
    let puzzle = puzzle(20, 20, 0.4);
    assert!(!is_promising(&puzzle));
}

#[test]
fn the_seed_decides_the_answer_on_any_number_of_threads() {
    let puzzle = puzzle(16, 16, 0.85);
    let answer = |threads, seed| with_threads(threads, || fill(&puzzle, seed).unwrap());
    assert_eq!(answer(1, 7), answer(3, 7));
    assert_ne!(answer(1, 7), answer(1, 8));
}

#[test]
fn a_grid_that_does_not_fit_in_memory_is_refused() {
    let budget = Budget::new(&Options { memory_limit: Some(200_000), ..Options::default() });
    assert_eq!(start(&puzzle(16, 16, 0.9), &setup(&budget, None)).err(), Some(Limit::Memory));
}

#[test]
fn the_stacks_of_separate_tasks_make_the_answer_of_one() {
    let (puzzle, budget) = (puzzle(16, 16, 0.9), Budget::unlimited());
    let saves = [0, 1].map(|index| {
        let (task, answer) = run(&puzzle, &Setup { share: Share { index, count: 2 }, ..setup(&budget, None) });
        assert_eq!((task.headway().pieces, answer), (Some((8, 16)), None));
        task.save().unwrap()
    });
    let both = Setup { seed: 9, saved: saves.iter().map(Vec::as_slice).collect(), ..setup(&budget, None) };
    assert_eq!(start(&puzzle, &both).unwrap().headway().pieces, Some((16, 16)));
    assert_eq!(run(&puzzle, &both).1, fill(&puzzle, 1));
}
