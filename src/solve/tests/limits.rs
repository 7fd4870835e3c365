//! Runs that are limited, stopped, saved and split.

use super::*;

#[test]
#[should_panic(expected = "on purpose")]
fn a_panic_in_one_lane_leaves_no_other_waiting() {
    let work = |item| {
        std::thread::sleep(Duration::from_millis(if item == 0 { 50 } else { 0 }));
        (assert_ne!(item, 0, "on purpose"), WAITING_BYTES)
    };
    side_by_side(3, 0.., work, drop);
}

#[test]
fn only_a_grid_in_the_hard_band_is_said_to_be() {
    for (puzzle, memory_limit, status) in [
        (planted(10, 10, 0.42, 1), None, Status::GaveUp(Limit::Stopped)),
        (planted(15, 15, 0.31, 1), None, Status::GaveUp(Limit::Stopped)),
        (planted(20, 20, 0.33, 1), None, Status::GaveUp(Limit::Stopped)),
        (planted(10, 10, 0.3, 1), None, Status::Solved),
        (dug(15, Difficulty::Search), None, Status::Solved),
        (empty(20, 20), Some(600_000), Status::GaveUp(Limit::Memory)),
    ] {
        let (monitor, time_limit) = (Monitor::default(), Some(Duration::from_secs(100)));
        let options = Options { memory_limit, time_limit, monitor: Some(monitor.clone()), ..Options::default() };
        let solving = std::thread::spawn(move || solve(&puzzle, &options));
        while !solving.is_finished() && !monitor.in_hard_band() {
            std::thread::sleep(Duration::from_millis(1));
        }
        monitor.stop();
        assert_eq!(solving.join().unwrap().unwrap().status, status);
        assert_eq!(monitor.in_hard_band(), status == Status::GaveUp(Limit::Stopped));
    }
}

#[test]
fn clashing_givens_are_invalid_even_with_no_memory_to_spare() {
    for (size, memory_limit) in [(3, None), (4, Some(0)), (7, None), (7, Some(0))] {
        let (mut puzzle, options) = (empty(size, size), Options { memory_limit, ..Options::default() });
        puzzle.cells_mut()[..2].fill(7);
        let (outcome, clash) = (solve(&puzzle, &options).unwrap(), puzzle.check().unwrap_err());
        assert_eq!((outcome.status, &outcome.grid), (Status::Invalid(clash), &puzzle));
        assert_eq!(count(&puzzle, None, &options), Err(clash.into()));
        assert_eq!(solutions(&puzzle, &options).err(), Some(clash.into()));
        let doubtful = Problem::from(puzzle).doubting(Some("Digits rise."));
        assert_eq!(doubtful.solve(&options).err(), Some(SolveError::UnreadRules("Digits rise.".to_owned())));
    }
}

#[test]
fn giving_up_at_any_stage_leaves_only_proved_cells() {
    let (puzzle, full) = (planted(10, 10, 0.42, 2), planted(10, 10, 0.0, 2));
    let by_time = [0, 1, 3, 10, 30, 200].map(|ms| (Limit::Time, Some(Duration::from_millis(ms)), None));
    let by_memory = [0, 30_000, 200_000, 1_500_000].map(|bytes| (Limit::Memory, None, Some(bytes)));
    for (limit, time_limit, memory_limit) in by_time.into_iter().chain(by_memory) {
        let Outcome { status, uniqueness, grid, best, .. } =
            solve(&puzzle, &Options { time_limit, memory_limit, ..Options::default() }).unwrap();
        assert_eq!((status, uniqueness), (Status::GaveUp(limit), Uniqueness::Unknown));
        assert!(full.keeps_givens_of(&grid) && grid.keeps_givens_of(&puzzle));
        assert!(best.is_none_or(|best| best.blanks() < grid.blanks() && best.keeps_givens_of(&grid)));
    }
}

#[test]
fn a_guess_is_resumed_for_its_proof_and_settles_no_unread_rules_before_that() {
    let puzzle: Grid =
        "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..".parse().unwrap();
    let only = |kept: &[_]| Options { unique: true, without: all_but(kept), ..Options::default() };
    for (unread, status) in [(None, Status::Solved), (Some("Digits rise."), Status::GaveUp(Limit::NoMethod))] {
        let problem = Problem::from(&puzzle).doubting(unread);
        let mut guessing = Run::new(&problem, &only(&[Method::Singles, Method::Deductions, Method::Reinforcement]));
        assert!(guessing.solve_for(Duration::ZERO).is_none(), "it keeps to its slice");
        let guessed = guessing.solve_for(Duration::MAX).unwrap().unwrap();
        assert_eq!((guessed.status, guessed.uniqueness), (status, Uniqueness::Unknown));
        assert_eq!(guessed.grid == puzzle, unread.is_some());
        assert!(!guessing.snapshot().solutions.is_empty());
        let mut proving = Run::new(&problem, &only(&[Method::Checkpoint, Method::Deductions, Method::Backtracking]));
        assert_eq!(Run::new(&empty(3, 3).into(), &Options::default()).restore(&guessing.save()), Err(RestoreError));
        proving.restore(&guessing.save()).unwrap();
        let proved = proving.solve_for(Duration::MAX).unwrap().unwrap();
        assert_eq!((proved.uniqueness, proved.method), (Uniqueness::Unique, Some(Method::Backtracking)));
    }
}

#[test]
fn a_run_that_is_stopped_under_some_settings_and_finished_under_others_agrees_with_a_straight_one() {
    let mut rng = Rng::new(23);
    let optional =
        [Method::Singles, Method::Deductions, Method::Probing, Method::ClauseLearning, Method::Reinforcement];
    for case in 0..60 {
        let (rows, cols, blanks) = [(3, 3, 0.73), (3, 3, 0.7), (2, 3, 0.85), (3, 4, 0.62)][case % 4];
        let rules = if case % 5 == 4 { Rules::X } else { Rules::Classic };
        let problem = Problem::from(planted(rows, cols, blanks, case as u64)).with_rules(rules).unwrap();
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
