use std::sync::Arc;

use super::backtrack::Backtrack;
use super::race::{Race, Runner};
use super::sat::{Sat, Team};
use super::swaps::independent_swaps;
use super::*;
use crate::cover::Cover;
use crate::grid::{Grid, Shape};
use crate::testing::{small_puzzles, with_threads};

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
fn a_team_of_solvers_lists_the_naive_solutions_between_them() {
    let (budget, mut shared) = (Budget::unlimited(), 0);
    for (puzzle, solutions) in small_puzzles(15, 200) {
        let (cover, team) = (Cover::of(&puzzle), Team::new(3));
        let mut members = [(); 3].map(|()| Sat::new(cover.clone(), team.clone(), &budget).unwrap());
        let (mut found, mut helped) = (Vec::new(), false);
        for member in (0..3).cycle() {
            match members[member].advance(&mut Turn::new(20_000, &budget)) {
                Step::Found(count) => {
                    let mut grid = puzzle.clone();
                    cover.write(members[member].solution(), &mut grid);
                    found.push(grid);
                    assert_eq!(count, found.len() as u64);
                    helped |= member > 0;
                }
                Step::Exhausted => break,
                step => assert_eq!(step, Step::Paused),
            }
        }
        found.sort_by(|a, b| a.cells().cmp(b.cells()));
        assert_eq!(found, solutions);
        shared += usize::from(helped);
    }
    assert!(shared >= 5, "{shared}");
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
