use std::sync::Arc;

use super::backtrack::Backtrack;
use super::race::{Race, Runner};
use super::sat::{Sat, Team};
use super::swaps::independent_swaps;
use super::*;
use crate::cover::Cover;
use crate::grid::{Grid, Shape};
use crate::rng::Rng;
use crate::testing::{full_grid, small_puzzles, with_threads};

/// Turns are short, so that every search is paused at many points.
fn all_solutions(puzzle: &Grid, cover: &Cover, mut search: impl Search) -> Vec<Grid> {
    let (budget, mut found) = (Budget::unlimited(), Vec::new());
    loop {
        match search.advance(&mut Turn::new(500, &budget)) {
            Step::Paused => (),
            Step::Found(_) => {
                let mut grid = puzzle.clone();
                cover.write(search.solution(), &mut grid);
                found.push(grid);
            }
            Step::Exhausted => break,
            Step::Retired => panic!("an exact search retired"),
        }
    }
    found.sort_by(|a, b| a.cells().cmp(b.cells()));
    found
}

#[test]
fn the_test_puzzles_have_none_one_and_many_solutions() {
    let puzzles = small_puzzles(12, 300);
    for counts in [0..=0, 1..=1, 2..=9, 10..=400] {
        assert!(puzzles.iter().filter(|(_, solutions)| counts.contains(&solutions.len())).count() > 20, "{counts:?}");
    }
}

#[test]
fn backtracking_and_clause_learning_list_the_naive_solutions() {
    let budget = Budget::unlimited();
    for (puzzle, solutions) in small_puzzles(12, 300) {
        let cover = Cover::of(&puzzle);
        assert_eq!(all_solutions(&puzzle, &cover, Backtrack::new(cover.clone(), &budget).unwrap()), solutions);
        assert_eq!(all_solutions(&puzzle, &cover, Sat::new(cover.clone(), Team::new(1), &budget).unwrap()), solutions);
    }
}

#[test]
fn clause_learning_handles_constraints_too_long_for_pairs() {
    let puzzle = Grid::empty(Shape::new(3, 6).unwrap());
    let (cover, budget) = (Cover::of(&puzzle), Budget::unlimited());
    let mut sat = Sat::new(cover.clone(), Team::new(1), &budget).unwrap();
    assert_eq!(sat.advance(&mut Turn::new(u64::MAX, &budget)), Step::Found(1));
    assert!(cover.is_solved_by(&sat.solution()));
}

#[test]
fn a_race_counts_each_solution_once_however_many_runners_find_it() {
    let budget = Budget::unlimited();
    for threads in [1, 4] {
        with_threads(threads, || {
            for (puzzle, solutions) in small_puzzles(13, 100) {
                let cover = Cover::of(&puzzle);
                let mut race = Race::new(cover.clone());
                let [a, b] = [(); 2].map(|()| Arc::clone(&cover));
                race.enter(Runner::new(Method::ClauseLearning, 1.0, |budget| Sat::new(a, Team::new(1), budget)));
                race.enter(Runner::new(Method::Backtracking, 1.0, |budget| Backtrack::new(b, budget)));
                for wanted in [1, 2, u64::MAX] {
                    race.run(wanted, &budget).unwrap();
                    assert_eq!(race.findings.at_least.min(wanted), wanted.min(solutions.len() as u64));
                }
                assert_eq!(race.findings.examples.len(), solutions.len().min(2));
            }
        });
    }
}

#[test]
fn a_team_of_solvers_counts_what_backtracking_counts() {
    let (budget, mut rng, mut counts) = (Budget::unlimited(), Rng::new(15), Vec::new());
    // Hard enough that cubes are halved while solutions are being found.
    for _ in 0..6 {
        let mut puzzle = full_grid(Shape::new(5, 5).unwrap(), &mut rng);
        let mut cells: Vec<usize> = (0..625).collect();
        rng.shuffle(&mut cells);
        let count = |puzzle: &Grid, runners: Vec<Runner>| {
            let mut race = Race::new(Cover::of(puzzle));
            runners.into_iter().for_each(|runner| race.enter(runner));
            with_threads(3, || race.run(40, &budget)).unwrap();
            race.findings.at_least.min(40)
        };
        let backtracked = |puzzle: &Grid| {
            let cover = Cover::of(puzzle);
            count(puzzle, vec![Runner::new(Method::Backtracking, 1.0, |budget| Backtrack::new(cover, budget))])
        };
        for &cell in &cells[..335] {
            puzzle.cells_mut()[cell] = 0;
        }
        // A given in each swap leaves few enough solutions to list.
        let full = crate::solve(&puzzle, &crate::Options::default()).unwrap().grid;
        while let Some(&cell) = independent_swaps(&puzzle, &full, 1, &budget).unwrap().first() {
            let at = puzzle.shape().index_of(cell);
            puzzle.cells_mut()[at] = full.cells()[at];
        }
        let (cover, team) = (Cover::of(&puzzle), Team::new(3));
        let member = |_| {
            let (cover, team) = (Arc::clone(&cover), Arc::clone(&team));
            Runner::new(Method::ClauseLearning, 1.0, |budget| Sat::new(cover, team, budget))
        };
        counts.push(count(&puzzle, (0..3).map(member).collect()));
        assert_eq!(counts.last(), Some(&backtracked(&puzzle)));
    }
    assert!(counts.iter().any(|count| (2..40).contains(count)), "{counts:?}");
}

#[test]
fn swaps_never_promise_more_solutions_than_there_are() {
    let mut most = 0;
    for (puzzle, solutions) in small_puzzles(14, 400) {
        let Some(answer) = solutions.first() else { continue };
        let swaps = independent_swaps(&puzzle, answer, 64, &Budget::unlimited()).unwrap();
        assert!(1 << swaps.len() <= solutions.len());
        for at in swaps.iter().map(|&cell| puzzle.shape().index_of(cell)) {
            assert!(solutions.iter().any(|other| other.cells()[at] != answer.cells()[at]));
        }
        most = most.max(swaps.len());
    }
    assert!(most >= 3);
}
