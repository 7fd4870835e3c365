//! Verdicts, counts and lists under every kind of rules, against the naive enumerator.

use std::collections::HashSet;

use super::*;
use crate::testing::ruled::{ruled_puzzles, solutions_under};

fn assert_solutions(problem: Problem<'_>, expected: &[Grid], options: &Options) {
    let quick = problem.solve(options).unwrap();
    let wanted = Some(1 + u64::from(options.unique));
    let staged = Run::unsaved(&problem, options).search(wanted, Phase::Uniqueness, Duration::MAX).unwrap();
    let are_singles = [&quick, &staged].map(|outcome| outcome.method == Some(Method::Singles));
    assert!(are_singles[0] == are_singles[1] || problem.shape().side() == 9);
    for Outcome { status, grid, uniqueness, .. } in [quick, staged] {
        assert_eq!(status, if expected.is_empty() { Status::NoSolution } else { Status::Solved });
        assert!(if expected.is_empty() { grid == *problem.givens() } else { expected.contains(&grid) });
        assert!(match uniqueness {
            Uniqueness::Unique => expected.len() == 1,
            Uniqueness::DiffersAt(cell) => expected.iter().any(|other| other[cell] != grid[cell]),
            Uniqueness::Unknown => !options.unique || expected.is_empty(),
        });
    }
    let total = expected.len() as u64;
    assert_eq!(problem.count(None, options), Ok(Count::Exactly(total.into())));
    for limit in [1, 2, 5, total.max(1), total + 1] {
        let bounded = if total >= limit { Count::AtLeast(limit) } else { Count::Exactly(total.into()) };
        assert_eq!(problem.count(Some(limit), options), Ok(bounded));
    }
    let mut listed = Vec::from_iter(problem.solutions(options).unwrap().map(Result::unwrap));
    listed.sort_by(|a, b| a.cells().cmp(b.cells()));
    assert_eq!(listed, expected);
}

#[test]
fn verdicts_uniqueness_counts_and_lists_match() {
    let mut verdicts = [0; 3];
    for (threads, classics, without) in [
        (1, 300, vec![]),
        (4, 300, vec![]),
        (3, 50, vec![Method::Singles, Method::Deductions, Method::Probing]),
        (6, 50, Vec::from_iter(cfg!(feature = "sat").then_some(Method::Backtracking))),
    ] {
        let classic = small_puzzles(threads as u64, classics).into_iter().map(|(puzzle, all)| (puzzle.into(), all));
        with_threads(threads, || {
            for (case, (problem, expected)) in classic.chain(ruled_puzzles(threads as u64, 12)).enumerate() {
                let options = Options { unique: case % 3 > 0, without: without.clone(), ..Options::default() };
                assert_solutions(problem, &expected, &options);
                verdicts[expected.len().min(2)] += 1;
            }
        });
    }
    assert!(verdicts.iter().all(|&count| count > 30), "{verdicts:?}");
}

#[test]
fn excluded_candidates_remove_exactly_the_solutions_that_hold_them() {
    let mut rng = Rng::new(33);
    for (puzzle, mut expected) in small_puzzles(34, 150) {
        let mut problem = Problem::from(&puzzle);
        for _ in 0..3 {
            let cell = puzzle.shape().cell_at(rng.below(puzzle.shape().area()));
            let Some(symbol) = expected.last().map(|grid| grid[cell]) else { break };
            if puzzle[cell] == 0 || rng.below(20) == 0 {
                problem.exclude(cell, symbol).unwrap();
                expected.retain(|grid| grid[cell] != symbol);
            }
        }
        assert_solutions(problem, &expected, &Options { unique: true, ..Options::default() });
    }
}

#[test]
fn empty_grids_have_their_known_counts() {
    let count = |side| count(&Grid::empty(Shape::without_boxes(side).unwrap()), None, &Options::default());
    assert_eq!([2, 3, 4].map(|side| count(side).unwrap().to_string()), ["2", "12", "576"]);
    assert_eq!(solutions_under(&Rules::X, &empty(2, 2), 100).len(), 48);
}

#[test]
fn independent_components_multiply_past_sixty_four_bits() {
    // With boxes two rows high, this grid has a rectangle of two symbols on every pair of columns in a band.
    let (width, side) = (70, 140);
    let symbol = |row: usize, col: usize| (col / width + row) % 2 * width + (col + row / 2) % width + 1;
    let cells = (0..side * side).map(|at| if at < 2 * side { 0 } else { symbol(at / side, at % side) as u16 });
    let puzzle = Grid::from_cells(Shape::new(2, width).unwrap(), cells.collect()).unwrap();
    assert_eq!(count(&puzzle, None, &Options::default()), Ok(Count::Exactly(crate::BigUint::from(2_u8).pow(70))));
    assert_eq!(count(&puzzle, Some(u64::MAX), &Options::default()), Ok(Count::AtLeast(u64::MAX)));
}

#[test]
fn a_limit_is_reached_on_a_grid_too_open_to_enumerate() {
    for puzzle in [planted(6, 6, 0.8, 22), empty(10, 10)] {
        assert_eq!(count(&puzzle, Some(1000), &Options::default()), Ok(Count::AtLeast(1000)));
        let listed = solutions(&puzzle, &Options::default()).unwrap().take(50).map(|grid| grid.unwrap().into_cells());
        assert_eq!(listed.collect::<HashSet<_>>().len(), 50);
    }
}
