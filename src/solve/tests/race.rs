//! Races between methods that misbehave on purpose, or divide their work at every chance.

use std::sync::Arc;

use super::super::part::{Part, Stalled};
use super::super::race::{Job, Race, Reach};
use super::super::runner::{Allotment, Entry, Start};
use super::*;
use crate::engine::control::{Budget, Reservation, Share};
use crate::engine::singles::{Board, Halt};
use crate::methods::tests::{backtrackers, learners};
use crate::methods::{Fills, Once, Search, Step, Turn};
use crate::testing::{fills_of, model};

const fn entry(method: Method, start: Start) -> Entry {
    Entry { method, variant: 0, allot: |_, _| Some(Allotment::share(1.0)), start }
}

const BACKTRACKERS: Entry =
    entry(Method::Backtracking, Start::OnCover(|cover, setup| Ok(Box::new(backtrackers(&cover, 3, setup)))));
const LEARNERS: Entry =
    entry(Method::ClauseLearning, Start::OnCover(|cover, setup| Ok(Box::new(learners(&cover, 3, setup)))));

/// The race of a puzzle on which no single has been placed.
fn race(puzzle: &Grid, entries: &'static [Entry], is_listing: bool, job: Job<'_>) -> Race {
    let board = Board::new(puzzle, job.budget).unwrap().unwrap();
    let part = Part::whole(Stalled { grid: Arc::new(puzzle.clone()), board, conditions: Default::default() });
    let mut race = Race::new(part, is_listing, Share::ALL, job);
    race.enter(entries, job.options);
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
    const HOG: Entry = entry(
        Method::Annealing,
        Start::OnCover(|_, setup| {
            let all_there_is = (0..10_000_000).rev().step_by(16).find_map(|bytes| setup.budget.reserve(bytes).ok());
            Ok(Box::new(Hog(all_there_is, 5)))
        }),
    );
    let (puzzle, solutions) = puzzle_with(10..400);
    let options = &Options { memory_limit: Some(10_000_000), ..Options::default() };
    let job = Job { options, budget: &Budget::new(options), threads: 1, archive: None, pause: None };
    let mut race = race(&puzzle, &[HOG, BACKTRACKERS], false, job);
    assert_eq!(race.run(u64::MAX, Reach::All, job, |_| ()), Ok(()));
    assert_eq!(race.findings.at_least, solutions.len() as u64);
}

#[test]
fn a_wrong_guess_and_a_proof_from_a_method_that_only_guesses_are_both_rejected() {
    const LIARS: &[Entry] = &[
        entry(
            Method::Annealing,
            Start::OnCover(|cover, _| Ok(Box::new(Once(move |_: &Budget| Ok(Some(vec![1; cover.cells()])))))),
        ),
        entry(Method::Pattern, Start::OnCover(|_, _| Ok(Box::new(Once(|_: &Budget| Err(Halt::NoSolution)))))),
    ];
    let job =
        Job { options: &Options::default(), budget: &Budget::unlimited(), threads: 2, archive: None, pause: None };
    let mut race = race(&puzzle_with(10..400).0, LIARS, false, job);
    assert_eq!(race.run(1, Reach::All, job, |_| ()), Err(Limit::NoMethod));
    assert!(race.findings.examples.is_empty() && !race.findings.exhausted);
    assert_eq!(race.unsound, [Method::Annealing]);
}

#[test]
fn no_interleaving_loses_or_repeats_a_solution() {
    let tables: [&'static [Entry]; 3] = [&[BACKTRACKERS], &[LEARNERS], &[LEARNERS, BACKTRACKERS]];
    for ((puzzle, solutions), entries) in
        [0..1, 1..2, 6..30].map(puzzle_with).into_iter().flat_map(|case| tables.map(|table| (case.clone(), table)))
    {
        model::explore(150, move || {
            let job = Job {
                options: &Options::default(),
                budget: &Budget::unlimited(),
                threads: 4,
                archive: None,
                pause: None,
            };
            let mut counting = race(&puzzle, entries, false, job);
            for wanted in [1, 2, 5, u64::MAX] {
                counting.run(wanted, Reach::All, job, |_| ()).unwrap();
                assert_eq!(counting.findings.at_least.min(wanted), wanted.min(solutions.len() as u64));
            }
            assert_eq!(counting.findings.examples.len(), solutions.len().min(2));

            let mut listing = race(&puzzle, entries, true, job);
            while !listing.findings.exhausted {
                listing.run(listing.findings.at_least + 1, Reach::All, job, |_| ()).unwrap();
            }
            let mut listed = Vec::from(listing.findings.list.unwrap().waiting);
            listed.sort();
            assert_eq!(listed, solutions);
        });
    }
}
