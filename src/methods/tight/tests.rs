use std::sync::Arc;

use super::*;
use crate::engine::cover::{Cover, Deducer, Strength};
use crate::engine::rng::Rng;
use crate::methods::stages::transposed;
use crate::methods::tests::assert_limits_are_kept;
use crate::model::Shape;
use crate::testing::{dig, full_grid, naive_candidates};

fn board(grid: &Grid) -> Board {
    Board::new(grid, &Budget::unlimited()).unwrap().unwrap()
}

/// At any density.
fn refute(grid: &Grid, work: u64, budget: &Budget) -> Result<Step, Limit> {
    Candidates::new(grid, &board(grid)).refute(work, budget)
}

#[test]
fn it_refutes_what_the_same_deductions_do_on_listed_options_and_no_more_with_any_work() {
    let (mut rng, budget, mut verdicts) = (Rng::new(2), Budget::unlimited(), [0; 2]);
    let is_refuted = |grid: &Grid, work| refute(grid, work, &budget).unwrap() == Step::Exhausted;
    for round in 0..120 {
        let (rows, cols, blanks) = [(3, 3, 0.7), (3, 4, 0.65), (4, 4, 0.6), (5, 3, 0.6), (6, 11, 0.37)][round % 5];
        let mut puzzle = dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng);
        assert!(!is_refuted(&puzzle, u64::MAX));
        for _ in 0..3 {
            let at = rng.below(puzzle.cells().len());
            naive_candidates(&puzzle, at).pop().into_iter().for_each(|value| puzzle.cells_mut()[at] = value);
        }
        let (mut board, mut grid) = (board(&puzzle), puzzle.clone());
        let is_impossible = board.place_singles(&mut grid, &budget).is_err() || {
            let cover = Arc::new(Cover::new(&grid, &board, &Default::default(), &budget).unwrap());
            Deducer::new(cover, Strength::Subsets, &budget).unwrap().settle(&budget).is_err()
        };
        assert_eq!(is_refuted(&puzzle, u64::MAX), is_impossible, "round {round}");
        assert!(is_impossible || !is_refuted(&puzzle, rng.below(200_000) as u64), "round {round}");
        verdicts[usize::from(is_impossible)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}

/// A 100×100 grid with only these givens.
fn sparse(givens: impl Iterator<Item = (usize, usize, usize)>) -> Grid {
    let mut grid = Grid::empty(Shape::new(10, 10).unwrap());
    givens.for_each(|(row, col, value)| grid.cells_mut()[row * 100 + col] = value as u16);
    grid
}

#[test]
fn local_contradictions_in_nearly_empty_grids_are_found_within_the_limits() {
    // The first three cells of a row can only be 1 or 2.
    let naked = sparse((5..100).map(|col| (0, col, col + 1)).chain([(1, 0, 3), (1, 1, 4), (1, 2, 5)]));
    // In the first row, 1, 2 and 3 can only go in the first two cells.
    let elsewhere = (1..10).flat_map(|stack| (0..3).map(move |step| (stack, 10 * stack + step, step + 1)));
    let hidden = sparse(elsewhere.chain((2..10).map(|col| (0, col, col + 10))));
    // Two boxes both need the same ten symbols in the first row.
    let pointing = sparse((1..10).flat_map(|row| (0..20).map(move |col| (row, col, ((row - 1) * 10 + col) % 90 + 1))));
    for puzzle in [naked, hidden, pointing] {
        for puzzle in [transposed(&puzzle), puzzle] {
            assert_eq!(refute(&puzzle, FIRST_LOOK, &Budget::unlimited()), Ok(Step::Exhausted));
            assert_eq!(refute(&puzzle, 0, &Budget::unlimited()), Ok(Step::Paused));
        }
    }
    let puzzle = sparse((0..90).map(|at| (1 + at / 10, at % 10, at + 1)));
    assert_eq!(refute(&puzzle, FIRST_LOOK, &Budget::unlimited()), Ok(Step::Retired));
    assert_limits_are_kept(1000, |budget| refute(&puzzle, FIRST_LOOK, budget));
}
