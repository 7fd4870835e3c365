use super::*;
use crate::engine::control::{Monitor, Options};
use crate::engine::singles::Board;
use crate::model::Shape;
use crate::testing::{SMALL_SHAPES, full_grid, naive_candidates, naive_solutions, with_threads};

fn blanked(rows: usize, cols: usize, rng: &mut Rng, is_blank: impl Fn(usize, usize) -> bool) -> Grid {
    let (side, mut grid) = (rows * cols, full_grid(Shape::new(rows, cols).unwrap(), rng));
    let cells = grid.cells_mut().iter_mut().enumerate();
    cells.filter(|(at, _)| is_blank(at / side, at % side)).for_each(|(_, cell)| *cell = 0);
    grid
}

fn filled(puzzle: &Grid) -> Option<Grid> {
    fill(puzzle, 1, &Budget::unlimited()).ok().inspect(|answer| answer.check_answer_to(puzzle).unwrap())
}

#[test]
fn blank_bands_and_stacks_always_finish() {
    let mut rng = Rng::new(1);
    for (rows, cols) in SMALL_SHAPES.into_iter().chain([(7, 7), (4, 9)]) {
        for (bands, stacks) in (0..cols).flat_map(|bands| (0..rows).map(move |stacks| (bands, stacks))).skip(1) {
            let is_blank = |row, col| (row / rows + 1) % cols < bands || (col / cols + 2) % rows < stacks;
            assert!(filled(&blanked(rows, cols, &mut rng, is_blank)).is_some(), "{rows}x{cols}: {bands}, {stacks}");
        }
    }
}

#[test]
fn blank_rows_or_columns_are_filled_after_singles() {
    let (mut rng, budget) = (Rng::new(2), Budget::unlimited());
    for (rows, cols, share) in [(6, 6, 0.3), (10, 10, 0.2), (5, 12, 0.5), (12, 5, 0.5), (11, 11, 0.9)] {
        let lines: Vec<bool> = (0..rows * cols).map(|_| rng.unit() < share).collect();
        for axis in 0..2 {
            let mut puzzle = blanked(rows, cols, &mut rng, |row, col| lines[[row, col][axis]]);
            Board::new(&puzzle, &budget).unwrap().unwrap().place_singles(&mut puzzle, &budget).unwrap();
            assert!(filled(&puzzle).is_some(), "{rows}x{cols} at {share} along {axis}");
        }
    }
}

#[test]
fn any_answer_to_a_spoiled_or_uneven_puzzle_is_a_solution() {
    let (mut rng, mut answered, mut impossible) = (Rng::new(3), 0, 0);
    for round in 0..300 {
        let (rows, cols) = SMALL_SHAPES[round % 5];
        let side = rows * cols;
        let (lines, stray) = ([(); 3].map(|()| rng.below(side)), rng.below(2 * side * side));
        let is_blank = |row, col| lines.contains(&[row, col][round % 2]) || row * side + col == stray;
        let mut puzzle = blanked(rows, cols, &mut rng, is_blank);
        let at = rng.below(side * side);
        if let (0, Some(&value)) = (puzzle.cells()[at], naive_candidates(&puzzle, at).first()) {
            puzzle.cells_mut()[at] = value;
        }
        let solutions = naive_solutions(&puzzle, usize::MAX);
        impossible += usize::from(solutions.is_empty());
        answered += filled(&puzzle).inspect(|answer| assert!(solutions.contains(answer))).iter().count();
    }
    assert!(answered > 100 && impossible > 3, "{answered}, {impossible}");
}

#[test]
fn the_seed_decides_the_answer_and_limits_are_kept() {
    let (puzzle, monitor) = (blanked(6, 6, &mut Rng::new(4), |_, col| col < 15), Monitor::default());
    let answer = |threads, seed| with_threads(threads, || fill(&puzzle, seed, &Budget::unlimited()).unwrap());
    assert_eq!(answer(1, 7), answer(3, 7));
    assert_ne!(answer(1, 7), answer(1, 8));
    let run = |options: Options| fill(&puzzle, 0, &Budget::new(&options));
    assert_eq!(run(Options { memory_limit: Some(6000), ..Options::default() }), Err(Limit::Memory.into()));
    monitor.stop();
    assert_eq!(run(Options { monitor: Some(monitor), ..Options::default() }), Err(Limit::Stopped.into()));
}
