use num_bigint::BigUint;

use super::*;
use crate::engine::control::Share;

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
fn a_count_in_the_thousands_is_the_same_listed_split_and_interrupted() {
    let (puzzle, expected) = roomy();
    let listed = with_threads(4, || {
        solutions(&puzzle, &Options::default()).unwrap().map(|grid| grid.unwrap().into_cells()).collect::<Vec<_>>()
    });
    assert_eq!(Count::Exactly(listed.len().into()), expected);
    assert_eq!(listed.iter().collect::<std::collections::HashSet<_>>().len(), listed.len());

    let run = |snapshots, share, time_limit| {
        let monitor = Monitor::default().keeping_snapshots(snapshots, share);
        let options = Options { monitor: Some(monitor.clone()), time_limit, ..Options::default() };
        (with_threads(3, || count(&puzzle, None, &options)), monitor.snapshot().unwrap(), monitor.progress().solutions)
    };
    let tasks = [0, 1, 2].map(|index| run(Vec::new(), Share { index, count: 3 }, None));
    assert!(tasks.iter().all(|task| task.0 == Err(Limit::ShareDone.into())));
    assert_eq!(Count::Exactly(tasks.iter().map(|task| &task.2).sum()), expected);
    assert_eq!(run(tasks.map(|task| task.1).to_vec(), Share::ALL, None).0, Ok(expected.clone()));

    let mut last = run(Vec::new(), Share::ALL, Some(Duration::from_millis(1)));
    for ms in (2..).take_while(|&ms| ms < 1000) {
        last = run(vec![last.1], Share::ALL, Some(Duration::from_millis(ms)));
        if last.0.is_ok() {
            break;
        }
    }
    assert_eq!(last.0, Ok(expected));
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
