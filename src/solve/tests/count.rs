use num_bigint::BigUint;

use super::super::schedule;
use super::*;
use crate::engine::control::Share;
use crate::model::Rules;

#[test]
fn counts_and_lists_match_the_naive_enumerator() {
    let replaceable = Vec::from_iter(cfg!(feature = "sat").then_some(Method::Backtracking));
    let left_out = [vec![], vec![], replaceable, vec![Method::Singles, Method::Deductions]];
    for (threads, without) in [1, 3, 2, 6].into_iter().zip(left_out) {
        let (puzzles, options) = (if without.is_empty() { 250 } else { 50 }, Options { without, ..Options::default() });
        with_threads(threads, || {
            for (puzzle, expected) in small_puzzles(20 + threads as u64, puzzles) {
                let total = expected.len() as u64;
                assert_eq!(count(&puzzle, None, &options), Ok(Count::Exactly(total.into())));
                for limit in [1, 2, 5, total.max(1), total + 1] {
                    let bounded = if total >= limit { Count::AtLeast(limit) } else { Count::Exactly(total.into()) };
                    assert_eq!(count(&puzzle, Some(limit), &options), Ok(bounded));
                }
                let mut listed: Vec<Grid> = solutions(&puzzle, &options).unwrap().map(Result::unwrap).collect();
                listed.sort_by(|a, b| a.cells().cmp(b.cells()));
                assert_eq!(listed, expected);
            }
        });
    }
}

#[test]
fn independent_knots_multiply_past_sixty_four_bits() {
    // With boxes two rows high, this grid has a rectangle of two symbols on every pair of columns in a band.
    let (width, side) = (70, 140);
    let symbol = |row: usize, col: usize| (col / width + row) % 2 * width + (col + row / 2) % width + 1;
    let mut cells: Vec<u16> = (0..side * side).map(|at| symbol(at / side, at % side) as u16).collect();
    for col in 0..side {
        (cells[col], cells[side + col]) = (0, 0);
    }
    let puzzle = Grid::from_cells(Shape::new(2, width).unwrap(), cells).unwrap();
    assert_eq!(count(&puzzle, None, &Options::default()), Ok(Count::Exactly(BigUint::from(2_u8).pow(70))));
    assert_eq!(count(&puzzle, Some(u64::MAX), &Options::default()), Ok(Count::AtLeast(u64::MAX)));
}

#[test]
fn a_limit_is_reached_on_a_grid_too_open_to_enumerate() {
    let mut rng = Rng::new(22);
    let puzzle = dig(&full_grid(Shape::new(6, 6).unwrap(), &mut rng), 0.8, &mut rng);
    assert_eq!(count(&puzzle, Some(1000), &Options::default()), Ok(Count::AtLeast(1000)));
    for puzzle in [puzzle, Grid::empty(Shape::new(10, 10).unwrap())] {
        let listed = solutions(&puzzle, &Options::default()).unwrap().take(50).map(|grid| grid.unwrap().into_cells());
        assert_eq!(listed.collect::<std::collections::HashSet<_>>().len(), 50);
    }
}

#[test]
fn clashes_and_limits_are_errors_and_never_counts() {
    let clashing = nine(&format!("11{}", ".".repeat(79)));
    assert!(matches!(count(&clashing, None, &Options::default()), Err(CountError::Invalid(_))));
    assert!(matches!(solutions(&clashing, &Options::default()), Err(CountError::Invalid(_))));
    let options = Options { time_limit: Some(std::time::Duration::from_millis(30)), ..Options::default() };
    assert_eq!(count(&nine(&".".repeat(81)), None, &options), Err(CountError::GaveUp(Limit::Time)));
}

/// One component with tens of thousands of solutions, which takes many rounds to count.
fn roomy() -> (Grid, Count) {
    let is_roomy = |count: &Count| matches!(count, Count::Exactly(count) if *count > 20_000_u32.into());
    let puzzles = (0..).map(|seed| planted(2, 4, 0.7, seed).0);
    let mut counted = puzzles.map(|puzzle| (count(&puzzle, Some(60_000), &Options::default()).unwrap(), puzzle));
    counted.find(|(count, _)| is_roomy(count)).map(|(count, puzzle)| (puzzle, count)).unwrap()
}

#[test]
fn a_count_in_the_thousands_is_the_same_listed_and_split() {
    let (puzzle, expected) = roomy();
    let listed = with_threads(4, || {
        solutions(&puzzle, &Options::default()).unwrap().map(|grid| grid.unwrap().into_cells()).collect::<Vec<_>>()
    });
    assert_eq!(Count::Exactly(listed.len().into()), expected);
    assert_eq!(listed.iter().collect::<std::collections::HashSet<_>>().len(), listed.len());

    let (problem, options) = (Problem::from(&puzzle), Options::default());
    let (mut whole, mut sum) = (Run::new(&problem, &options), BigUint::ZERO);
    for index in 0..3 {
        let mut task = Run::new(&problem, &options).sharing(Share { index, count: 3 });
        assert_eq!(with_threads(3, || task.count_for(None, Duration::MAX)), Some(Err(Limit::ShareDone.into())));
        sum += &task.at_least;
        whole.restore(&task.save()).unwrap();
    }
    assert_eq!(Count::Exactly(sum), expected);
    assert_eq!(whole.count_for(None, Duration::MAX), Some(Ok(expected)));
    assert_eq!(Run::new(&Grid::empty(puzzle.shape()).into(), &options).restore(&whole.save()), Err(RestoreError));
}

#[test]
fn a_run_that_is_stopped_under_some_settings_and_finished_under_others_agrees_with_a_straight_one() {
    let mut rng = Rng::new(23);
    let optional =
        [Method::Singles, Method::Deductions, Method::Probing, Method::ClauseLearning, Method::Reinforcement];
    for case in 0..60 {
        let (rows, cols, blanks) = [(3, 3, 0.73), (3, 3, 0.7), (2, 3, 0.85), (3, 4, 0.62)][case % 4];
        let rules = if case % 5 == 4 { Rules::X } else { Rules::Classic };
        let problem = Problem::from(planted(rows, cols, blanks, case as u64).0).with_rules(rules).unwrap();
        let straight = problem.count(Some(30_000), &Options::default());
        let mut saves: Vec<Vec<u8>> = Vec::new();
        for stops_left in (0..4).rev() {
            let without = optional.into_iter().filter(|_| rng.below(3) == 0).collect();
            let options = Options { without, seed: rng.below(2) as u64, unique: true, ..Options::default() };
            let count = if stops_left == 0 { 1 } else { [1, 2, 7][rng.below(3)] };
            let mut run = Run::new(&problem, &options).sharing(Share { index: rng.below(count), count });
            saves.iter().for_each(|saved| run.restore(saved).unwrap());
            let (slices, solves) = (1 + rng.below(3), stops_left > 0 && rng.below(4) == 0);
            with_threads(1 + rng.below(3), || match stops_left {
                0 => assert_eq!(run.count_for(Some(30_000), Duration::MAX), Some(straight.clone()), "case {case}"),
                _ if solves => drop(run.solve_for(Duration::ZERO)),
                _ => drop((0..slices).find_map(|_| run.count_for(Some(30_000), Duration::ZERO))),
            });
            saves.push(run.save());
        }
    }
}

#[test]
fn no_two_entries_of_the_schedule_share_a_tag() {
    let mut tags: Vec<_> = [schedule::STRUCTURE, schedule::SEARCH]
        .into_iter()
        .flatten()
        .map(|entry| Tag::of(entry.method, entry.variant))
        .collect();
    tags.sort();
    assert!(tags.is_sorted_by(|a, b| a < b), "{tags:?}");
}

#[test]
fn a_count_that_gives_up_leaves_a_bound_and_says_when_it_is_hopeless() {
    let monitor = Monitor::default();
    let options = Options { monitor: Some(monitor.clone()), ..Options::default() };
    std::thread::scope(|scope| {
        let counting = scope.spawn(|| count(&Grid::empty(Shape::new(4, 4).unwrap()), None, &options));
        while monitor.progress().solutions < BigUint::from(100_u8) {
            std::thread::yield_now();
        }
        monitor.stop();
        assert_eq!(counting.join().unwrap(), Err(Limit::Stopped.into()));
    });
    assert!(monitor.progress().too_many_to_count);
}
