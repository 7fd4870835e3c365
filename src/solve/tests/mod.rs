mod count;
#[cfg(feature = "sat")]
mod race;
mod rules;
mod schedule;
mod structure;

use std::time::Duration;

use super::*;
use crate::engine::control::{Limit, Method, Monitor, Phase};
use crate::engine::rng::Rng;
use crate::model::Shape;
use crate::testing::{dig, full_grid, nine, small_puzzles, with_threads};

/// A puzzle with random holes, and the grid that it was dug from.
fn planted(rows: usize, cols: usize, blanks: f32, seed: u64) -> (Grid, Grid) {
    let mut rng = Rng::new(seed);
    let full = full_grid(Shape::new(rows, cols).unwrap(), &mut rng);
    (dig(&full, blanks, &mut rng), full)
}

#[test]
fn verdicts_match_the_naive_enumerator() {
    for (threads, unique) in [(1, true), (4, true), (2, false)] {
        with_threads(threads, || {
            let options = Options { unique, ..Options::default() };
            let both_ways = |case: (Grid, Vec<Grid>)| {
                let (quick, staged) = (
                    solve(&case.0, &options).unwrap(),
                    Run::unsaved(&(&case.0).into(), &options).search(Duration::MAX).unwrap(),
                );
                if case.0.shape().side() != 9 {
                    assert_eq!(quick.method == Some(Method::Singles), staged.method == Some(Method::Singles));
                }
                [(quick, case.clone()), (staged, case)]
            };
            for (outcome, (puzzle, solutions)) in
                small_puzzles(30 + threads as u64, 350).into_iter().flat_map(both_ways)
            {
                if solutions.is_empty() {
                    assert_eq!((outcome.status, outcome.grid), (Status::NoSolution, puzzle));
                    continue;
                }
                assert!(outcome.status == Status::Solved && solutions.contains(&outcome.grid));
                match outcome.uniqueness {
                    Uniqueness::Unique => assert_eq!(solutions.len(), 1),
                    Uniqueness::Unknown => assert!(!unique),
                    Uniqueness::DiffersAt(cell) => {
                        let at = puzzle.shape().index_of(cell);
                        assert!(solutions.iter().any(|other| other.cells()[at] != outcome.grid.cells()[at]));
                    }
                }
            }
        });
    }
}

#[test]
fn a_unique_answer_names_the_method_of_its_proof_even_if_another_found_it() {
    let puzzle = nine("..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..");
    let problem = Problem::from(&puzzle);
    let but =
        |kept| Method::ALL.iter().copied().filter(|&method| method > Method::Checkpoint && method != kept).collect();
    let mut guessing =
        Run::new(&problem, &Options { unique: true, without: but(Method::Reinforcement), ..Options::default() });
    let guessed = guessing.solve_for(Duration::MAX).unwrap().unwrap();
    assert_eq!((guessed.uniqueness, guessed.method), (Uniqueness::Unknown, Some(Method::Reinforcement)));
    let mut proving = Run::new(
        &problem,
        &Options {
            unique: true,
            without: [but(Method::Backtracking), vec![Method::Singles]].concat(),
            ..Options::default()
        },
    );
    proving.restore(&guessing.save()).unwrap();
    let proved = proving.solve_for(Duration::MAX).unwrap().unwrap();
    assert_eq!((proved.uniqueness, proved.method), (Uniqueness::Unique, Some(Method::Backtracking)));
}

#[test]
fn inkalas_puzzle_has_its_known_answer() {
    let puzzle = nine("..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..");
    let outcome = solve(&puzzle, &Options { unique: true, ..Options::default() }).unwrap();
    assert_eq!(outcome.grid.cells()[..9], [1, 4, 5, 3, 2, 7, 6, 9, 8]);
    assert_eq!((outcome.uniqueness, outcome.method), (Uniqueness::Unique, Some(Method::Backtracking)));
}

#[test]
fn clashing_givens_are_invalid_even_with_no_memory_to_spare() {
    for side in [3, 4] {
        let mut puzzle = Grid::empty(Shape::new(side, side).unwrap());
        puzzle.cells_mut()[..2].fill(7);
        for memory_limit in [None, Some(0)] {
            let outcome = solve(&puzzle, &Options { memory_limit, ..Options::default() }).unwrap();
            assert_eq!((outcome.status, &outcome.grid), (Status::Invalid(puzzle.check().unwrap_err()), &puzzle));
        }
    }
}

#[test]
fn uniqueness_is_reported_when_singles_prove_it() {
    let outcome = solve(&planted(5, 5, 0.1, 1).0, &Options::default()).unwrap();
    assert_eq!((outcome.uniqueness, outcome.method), (Uniqueness::Unique, Some(Method::Singles)));
}

#[test]
fn giving_up_at_any_stage_leaves_only_proved_cells() {
    let (puzzle, full) = planted(10, 10, 0.42, 2);
    let by_time = [0, 1, 3, 10, 30, 200].map(|ms| (Limit::Time, Some(Duration::from_millis(ms)), None));
    let by_memory = [0, 30_000, 200_000, 1_500_000].map(|bytes| (Limit::Memory, None, Some(bytes)));
    for (limit, time_limit, memory_limit) in by_time.into_iter().chain(by_memory) {
        let outcome = solve(&puzzle, &Options { time_limit, memory_limit, ..Options::default() }).unwrap();
        assert_eq!((outcome.status, outcome.uniqueness), (Status::GaveUp(limit), Uniqueness::Unknown));
        assert_eq!(full.check_answer_to(&outcome.grid), Ok(()));
        assert!(outcome.grid.blanks() <= puzzle.blanks());
        if let Some(best) = outcome.best {
            let keeps = |(&proved, &guess): (&u16, &u16)| proved == 0 || proved == guess;
            assert!(best.blanks() < outcome.grid.blanks() && outcome.grid.cells().iter().zip(best.cells()).all(keeps));
        }
    }
}

#[test]
fn a_monitor_stops_a_solve() {
    let monitor = Monitor::default();
    let options = Options { monitor: Some(monitor.clone()), ..Options::default() };
    std::thread::scope(|scope| {
        let solving = scope.spawn(|| with_threads(2, || solve(&planted(10, 10, 0.42, 3).0, &options).unwrap()));
        while monitor.phase() != Phase::Search {
            std::thread::yield_now();
        }
        monitor.stop();
        assert_eq!(solving.join().unwrap().status, Status::GaveUp(Limit::Stopped));
    });
}

#[test]
fn excluded_candidates_remove_exactly_the_solutions_that_hold_them() {
    let (mut rng, options) = (Rng::new(33), Options { unique: true, ..Options::default() });
    for (puzzle, mut expected) in small_puzzles(34, 250) {
        let mut problem = Problem::from(&puzzle);
        for _ in 0..3 {
            let cell = puzzle.shape().cell_at(rng.below(puzzle.shape().area()));
            let Some(symbol) = expected.last().map(|grid| grid[cell]) else { break };
            if puzzle[cell] == 0 || rng.below(20) == 0 {
                problem.exclude(cell, symbol).unwrap();
                expected.retain(|grid| grid[cell] != symbol);
            }
        }
        let outcome = problem.solve(&options).unwrap();
        assert_eq!(outcome.status, if expected.is_empty() { Status::NoSolution } else { Status::Solved });
        assert_eq!(outcome.uniqueness == Uniqueness::Unique, expected.len() == 1);
        assert_eq!(problem.count(None, &options), Ok(Count::Exactly(expected.len().into())));
        let mut listed: Vec<Grid> = problem.solutions(&options).unwrap().map(Result::unwrap).collect();
        listed.sort_by(|a, b| a.cells().cmp(b.cells()));
        assert_eq!(listed, expected);
    }
}
