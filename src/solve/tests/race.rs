//! Races between methods that misbehave on purpose, or divide their work at every chance.

use std::sync::Arc;

use super::super::part::{Part, Stalled};
use super::super::race::{Job, Race, Reach};
use super::super::runner::Runner;
use super::super::schedule;
use super::*;
use crate::engine::control::Reservation;
use crate::engine::cover::Cover;
use crate::engine::singles::Board;
use crate::methods::tests::{backtrackers, learners};
use crate::methods::{Fills, Search, Step, Turn};
use crate::testing::{fills_of, model, setup};

fn runner(method: Method, search: impl Search + 'static) -> Runner {
    Runner { search: Some(Box::new(search)), ..Runner::new(method, 0, 1.0, 0.0) }
}

/// The race of a puzzle on which no single has been placed.
fn race(puzzle: &Grid, runners: Vec<Runner>, job: &Job) -> Race {
    let board = Board::new(puzzle, &job.budget).unwrap().unwrap();
    let part = Part::whole(Stalled { grid: Arc::new(puzzle.clone()), board, conditions: Default::default() });
    let mut race = Race::new(part, Share::ALL, job);
    race.enter(runners);
    race
}

fn puzzle_with(solutions: std::ops::Range<usize>) -> (Grid, Vec<Fills>) {
    let (puzzle, all) = small_puzzles(35, 100).into_iter().find(|(_, all)| solutions.contains(&all.len())).unwrap();
    (puzzle.clone(), fills_of(&puzzle, &all))
}

#[test]
fn a_runner_that_was_refused_memory_returns_when_a_guess_has_freed_its_own() {
    struct Hog(#[expect(dead_code)] Option<Reservation>, u32);
    impl Search for Hog {
        fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
            while turn.spend(1_000_000) {}
            self.1 -= 1;
            Ok(if self.1 == 0 { Step::Retired } else { Step::Paused })
        }
    }
    let (puzzle, solutions) = puzzle_with(10..400);
    let job = Job::new(&Options { memory_limit: Some(10_000_000), ..Options::default() });
    let mut race = race(&puzzle, Vec::new(), &job);
    let hog = Hog((0..10_000_000).rev().step_by(16).find_map(|bytes| job.budget.reserve(bytes).ok()), 5);
    race.enter(vec![runner(Method::Reinforcement, hog), Runner::new(Method::Backtracking, 0, 1.0, 0.0)]);
    assert_eq!(with_threads(1, || race.run(u64::MAX, Reach::All, &job, &|_| ())), Ok(()));
    assert_eq!(race.findings.at_least, solutions.len() as u64);
}

#[test]
fn a_wrong_guess_and_a_proof_from_a_method_that_only_guesses_are_both_rejected() {
    let (puzzle, job) = (puzzle_with(10..400).0, Job::new(&Options::default()));
    let blanks = puzzle.blanks();
    let guess = runner(Method::Reinforcement, move |turn: &mut Turn<'_>| {
        turn.found(|| vec![1; blanks]);
        Ok(Step::Retired)
    });
    let mut race = race(&puzzle, vec![guess, runner(Method::Pattern, |_: &mut Turn<'_>| Ok(Step::Exhausted))], &job);
    assert_eq!(race.run(1, Reach::All, &job, &|_| ()), Err(Limit::NoMethod));
    assert!(race.findings.examples.is_empty() && !race.findings.exhausted);
    assert_eq!(job.unsound.get(), Some(&Method::Reinforcement));
}

#[test]
fn no_two_runners_of_the_schedule_share_a_tag() {
    let options = Options::default();
    let part = race(&empty(3, 3), Vec::new(), &Job::new(&options)).part;
    let runners = [schedule::structure, schedule::search].into_iter().flat_map(|schedule| schedule(&part, &options));
    let mut tags = Vec::from_iter(runners.map(|runner| runner.tag()));
    tags.sort();
    assert!(tags.is_sorted_by(|a, b| a < b), "{tags:?}");
}

#[test]
fn no_interleaving_loses_or_repeats_a_solution() {
    let cases = [0..1, 1..2, 6..30].map(puzzle_with);
    for ((puzzle, solutions), teams) in
        [0..1, 1..2, 0..2].into_iter().flat_map(|teams| cases.clone().map(|case| (case, teams.clone())))
    {
        let test = move || {
            let (job, cover, budget) = (Job::new(&Options::default()), Cover::of(&puzzle), Budget::unlimited());
            let team = |kind| match kind {
                0 => runner(Method::ClauseLearning, learners(&cover, 3, &setup(&budget, None))),
                _ => runner(Method::Backtracking, backtrackers(&cover, 3, &setup(&budget, None))),
            };
            let mut counting = race(&puzzle, teams.clone().map(team).collect(), &job);
            for wanted in [1, 2, 5, u64::MAX] {
                counting.run(wanted, Reach::All, &job, &|_| ()).unwrap();
                assert_eq!(counting.findings.at_least.min(wanted), wanted.min(solutions.len() as u64));
            }
            assert_eq!(counting.findings.examples.len(), solutions.len().min(2));

            let job = Job { is_listing: true, ..job };
            let mut listing = race(&puzzle, teams.clone().map(team).collect(), &job);
            while !listing.findings.exhausted {
                listing.run(listing.findings.at_least + 1, Reach::All, &job, &|_| ()).unwrap();
            }
            listing.findings.waiting.make_contiguous().sort();
            assert_eq!(listing.findings.waiting, solutions);
        };
        with_threads(4, || model::explore(150, test));
    }
}
