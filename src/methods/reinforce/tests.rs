use super::*;
use crate::methods::Step;
use crate::methods::tests::{open_puzzles, planted};
use crate::testing::{setup, take_turns, with_threads};

/// What is found within some work, in turns short enough to pause every round many times.
fn search(cover: &Arc<Cover>, turns: usize, work_per_turn: u64) -> Option<Vec<u16>> {
    let budget = Budget::unlimited();
    with_threads(1, || take_turns(&mut *start(cover, &setup(&budget, None)).unwrap(), turns, work_per_turn).1.pop())
}

#[test]
fn small_grids_get_one_of_the_naive_solutions_or_nothing_if_there_is_none() {
    for (puzzle, cover, solutions) in open_puzzles(60, 150) {
        let answer = search(&cover, 1000, if solutions.is_empty() { 500 } else { 100_000 });
        assert!(answer.map_or(solutions.is_empty(), |answer| solutions.contains(&answer)), "{puzzle}");
    }
}

#[test]
fn grids_near_their_peak_of_difficulty_are_solved_whatever_the_length_of_a_turn() {
    for (rows, cols, blanks) in [(4, 4, 0.7), (4, 5, 0.6), (5, 5, 0.6), (7, 5, 0.55), (6, 6, 0.42)] {
        let cover = Cover::of(&planted(rows, cols, blanks));
        let answer = search(&cover, 1, 1_000_000_000).filter(|fills| cover.is_solved_by(fills));
        assert!(answer.is_some() && (rows > 4 || answer == search(&cover, 1_000_000, 1)), "{rows}x{cols}");
    }
}

#[test]
fn rough_powers_are_within_a_tenth() {
    for base in [0.003, 0.01, 0.3, 0.75, 1.0, 1.003] {
        for exponent in (0..8).map(|step| step as f32 * 0.19) {
            let power = rough_power(base, exponent);
            assert!((power / base.powf(exponent) - 1.0).abs() < 0.1, "{base}^{exponent} is not {power}");
        }
    }
}

#[test]
fn one_run_is_shared_by_any_number_of_threads_and_goes_on_from_its_save() {
    let (cover, budget) = (Cover::of(&planted(7, 7, 0.62)), Budget::unlimited());
    let (mut saved, mut runs) = (Vec::new(), 0);
    // Each run is too short to finish from the start.
    let answer = [3, 1, 2, 16].into_iter().cycle().take(300).find_map(|threads| {
        let graph = Graph::new(&cover, threads, &budget).unwrap();
        let work = 3 * 8 * 4 * graph.edge_count / threads.min(graph.groups);
        let mut run = Run::<1>::new(graph, runs, &saved, &budget).unwrap();
        let (step, mut found) = with_threads(threads, || take_turns(&mut run, 1, work as u64));
        (saved, runs) = (run.save().into_iter().collect(), runs + 1);
        found.pop().filter(|_| step == Step::Retired)
    });
    assert!(runs > 2 && cover.is_solved_by(&answer.unwrap()), "{runs}");
}

#[test]
fn large_grids_just_past_the_reach_of_singles_are_mended_within_a_few_rounds() {
    for (rows, cols) in [(16, 16), (14, 18)] {
        let cover = Cover::of(&planted(rows, cols, 0.245));
        let answer = search(&cover, 1, 400 * cover.options().len() as u64);
        assert!(can_mend(&cover) && answer.is_some_and(|fills| cover.is_solved_by(&fills)), "{rows}x{cols}");
    }
}
