//! Solving, counting and listing.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use monster_sudoku::{
    AnswerError, BigUint, Cell, Count, CountError, Grid, Limit, Method, Monitor, Options, Outcome, Phase, Shape,
    Solutions, SolveError, Status, Timings, Uniqueness, count, solutions, solve,
};

use crate::{ANSWER, PUZZLE, grid, starting_with};

fn verdict(puzzle: &Grid, options: &Options) -> String {
    let outcome: Result<Outcome, SolveError> = solve(puzzle, options);
    let Outcome { status, uniqueness, .. } = outcome.unwrap();
    let detail = match (status, uniqueness) {
        (Status::Solved, Uniqueness::DiffersAt(cell)) => (cell.row < puzzle.shape().side()).to_string(),
        (Status::Solved, Uniqueness::Unique | Uniqueness::Unknown) | (Status::NoSolution, _) => String::new(),
        (Status::Invalid(clash), _) => clash.second.to_string(),
        (Status::GaveUp(limit), _) => limit.to_string(),
    };
    format!("{status}, {uniqueness}, {detail}")
}

#[test]
fn verdicts() {
    let mut options = Options::default();
    (options.unique, options.seed, options.time_limit) = (true, 7u64, Some(Duration::from_secs(600)));
    assert_eq!(verdict(&grid(PUZZLE), &options), "solved, yes, ");
    assert_eq!(verdict(&grid("................"), &options), "solved, no, true");
    assert_eq!(verdict(&grid(&starting_with(2)), &options), "no-solution, unknown, ");
    assert_eq!(verdict(&grid(&starting_with(5)), &options), "invalid, unknown, r1c3");

    let Outcome { grid: answer, method, timings, .. } = solve(&grid(PUZZLE), &options).unwrap();
    let Timings { singles, search, verify, .. } = timings;
    assert_eq!((answer, method), (grid(ANSWER), Some(Method::Backtracking)));
    assert!(singles + search + verify > Duration::ZERO);
}

#[test]
fn limits_and_monitors() {
    let (large, mut options) = (Grid::empty(Shape::new(10, 10).unwrap()), Options::default());
    options.memory_limit = Some(100u64);
    assert_eq!(verdict(&large, &options), "gave-up, unknown, the memory limit was reached");
    (options.memory_limit, options.time_limit) = (None, Some(Duration::ZERO));
    assert_eq!(count(&large, None, &options), Err(CountError::GaveUp(Limit::Time)));

    let flag = Arc::new(AtomicBool::new(false));
    let monitor = Monitor::with_stop_flag(Arc::clone(&flag));
    assert_eq!((monitor.phase(), monitor.cells_left(), monitor.in_hard_band()), (Phase::Singles, 0usize, false));
    monitor.stop();
    (options.time_limit, options.monitor) = (None, Some(monitor));
    assert_eq!(solve(&large, &options).unwrap().status, Status::GaveUp(Limit::Stopped));
}

#[test]
fn counts_and_lists() {
    let (empty, options) = (grid("................"), Options::default());
    let number = |limit: Option<u64>| match count(&empty, limit, &options).unwrap() {
        Count::Exactly(number) => (number, true),
        Count::AtLeast(limit) => (BigUint::from(limit), false),
    };
    assert_eq!([number(None), number(Some(5))], [(288u32.into(), true), (5u32.into(), false)]);
    assert_eq!(Count::AtLeast(5).to_string(), "5+");
    assert!(count(&grid(&starting_with(2)), None, &options).unwrap().is_zero());
    assert!(matches!(count(&grid(&starting_with(5)), None, &options), Err(CountError::Invalid(_))));

    // The list borrows the puzzle, and not the options.
    let listed: Solutions<'_> = solutions(&empty, &Options::default()).unwrap();
    assert_eq!(listed.collect::<Result<Vec<Grid>, CountError>>().unwrap().len(), 288);

    let wrong = AnswerError::Blank(Cell { row: 0, col: 0 });
    assert_eq!(CountError::from(SolveError::from(wrong)), CountError::Solver(SolveError::Unverified(wrong)));
}

#[test]
fn names() {
    use Method::*;
    let methods = [
        Singles,
        Deductions,
        Checkpoint,
        Backtracking,
        ClauseLearning,
        Reinforcement,
        Annealing,
        BeliefPropagation,
        Colouring,
    ];
    assert!(methods.is_sorted());
    assert_eq!(
        methods.map(|method| method.to_string()).join(" "),
        "singles deductions checkpoint backtracking clause-learning reinforcement annealing belief-propagation colouring"
    );
    let phases = [Phase::Singles, Phase::Deductions, Phase::Search, Phase::Uniqueness, Phase::Verify];
    assert_eq!(phases.map(|phase| phase.to_string()), ["singles", "deductions", "search", "uniqueness", "verify"]);
}
