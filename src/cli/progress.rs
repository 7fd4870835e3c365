//! Shows what a long command is doing: a live line on a terminal, and occasional plain lines in a log.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use monster_sudoku::{Monitor, Phase, batch::Goal};

use super::summary::{at_least, count};

const TICK: Duration = Duration::from_millis(200);
/// The gap between lines in a log grows with the time spent, from the first of these to the second.
const LOG_GAPS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));
const HARD_BAND: &str = "lies in the hard band, with too many blanks for logic and too few to fill freely, \
    and is unlikely to finish unless it is at the very edge";
const TOO_MANY: &str = "has far too many solutions to go through; --limit N stops at N";

/// What one thread is doing.
pub(super) enum Step {
    Reading,
    Solving(Monitor),
    Digging(Monitor),
    Writing,
}

#[derive(Default)]
struct State {
    /// With the label of the input or puzzle, oldest first.
    steps: Vec<(ThreadId, String, Step)>,
    done: u64,
    goal: Goal,
    /// Whether every solution is wanted. The reader of a listing on standard output may leave at any time.
    counts_all: bool,
    /// A puzzle comes up in every round, and draws each warning once.
    warnings: HashSet<String>,
    /// Made at the first tick, so that a quick command draws nothing.
    bar: Option<ProgressBar>,
    shares_terminal: bool,
    /// From the start under `--quiet`, and otherwise from the end.
    is_off: bool,
}

/// All that a command says while it runs goes through this, which keeps it clear of the live line.
pub(super) struct Progress(Arc<Mutex<State>>);

impl Progress {
    /// `results_to_stdout` matters on a terminal, where a stream of results would tear the live line.
    pub(super) fn start(quiet: bool, results_to_stdout: bool, goal: Goal) -> Self {
        let counts_all = goal == Goal::Count(None) || goal == Goal::List(None) && !results_to_stdout;
        let state = Arc::new(Mutex::new(State { goal, counts_all, is_off: quiet, ..State::default() }));
        let (shared, started) = (Arc::clone(&state), Instant::now());
        // The command works without it, and never waits for it.
        (!quiet).then(|| thread::Builder::new().spawn(move || tick(&shared, started, results_to_stdout)));
        Self(state)
    }

    pub(super) fn begin(&self, label: &str, step: Step) {
        self.idle();
        locked(&self.0).steps.push((thread::current().id(), label.to_owned(), step));
    }

    /// Also wipes the live line after a solve, before its result can be printed over it.
    pub(super) fn idle(&self) {
        let (mut state, thread) = (locked(&self.0), thread::current().id());
        if state.shares_terminal {
            state.clear();
        }
        state.warn(Some(thread));
        state.steps.retain(|step| step.0 != thread);
    }

    pub(super) fn set_done(&self, puzzles: u64) {
        locked(&self.0).done = puzzles;
    }

    pub(super) fn say(&self, line: &str) {
        locked(&self.0).say(line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let mut state = locked(&self.0);
        state.is_off = true;
        state.clear();
    }
}

fn tick(state: &Mutex<State>, started: Instant, results_to_stdout: bool) {
    thread::sleep(TICK);
    let on_terminal = io::stderr().is_terminal() && !ProgressBar::new_spinner().is_hidden();
    let style = || ProgressStyle::with_template("{spinner} {wide_msg}").expect("a fixed template");
    locked(state).shares_terminal = results_to_stdout && io::stdout().is_terminal();
    let (mut next_log, mut done_before) = (LOG_GAPS.0, 0);
    while let Some(mut state) = Some(locked(state)).filter(|state| !state.is_off) {
        state.warn(None);
        let solving = state.steps.iter().find(|(.., step)| matches!(step, Step::Solving(_)));
        let is_free = !state.shares_terminal || solving.is_some() && state.done == done_before;
        let elapsed = started.elapsed();
        let doing = solving.or(state.steps.first()).map(|(_, label, step)| describe(label, step, state.goal));
        let line = format!("[{}] {} done{}", whole_seconds(elapsed), HumanCount(state.done), doing.unwrap_or_default());
        if on_terminal && is_free {
            let bar = state.bar.get_or_insert_with(|| ProgressBar::new_spinner().with_style(style()));
            bar.set_message(line);
            bar.tick();
        } else if on_terminal {
            state.clear();
        } else if elapsed >= next_log {
            state.say(&line);
            next_log = elapsed + (elapsed / 2).clamp(LOG_GAPS.0, LOG_GAPS.1);
        }
        done_before = state.done;
        drop(state);
        thread::sleep(TICK);
    }
}

impl State {
    /// The next tick draws the line again.
    fn clear(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    fn say(&mut self, line: &str) {
        self.clear();
        say!("{line}");
    }

    /// Says what makes it unwise to wait for the solve of one thread, or for those of all.
    fn warn(&mut self, thread: Option<ThreadId>) {
        let chosen = self.steps.iter().filter(|step| !self.is_off && thread.is_none_or(|thread| step.0 == thread));
        let warnings = chosen.filter_map(|(_, label, step)| match step {
            Step::Solving(monitor) if monitor.in_hard_band() => Some(format!("warning: {label} {HARD_BAND}")),
            Step::Solving(monitor) if self.counts_all && monitor.progress().too_many_to_count => {
                Some(format!("warning: {label} {TOO_MANY}"))
            }
            _ => None,
        });
        for warning in Vec::from_iter(warnings) {
            self.warnings.insert(warning.clone()).then(|| self.say(&warning));
        }
    }
}

fn describe(label: &str, step: &Step, goal: Goal) -> String {
    match step {
        Step::Reading => format!("; reading {label}"),
        Step::Digging(monitor) if let Some((tried, all)) = monitor.progress().pieces => {
            let [clues, tried, all] = [monitor.cells_left(), tried, all].map(count);
            format!("; {label} has {clues} clues, {tried} of {all} tried in this pass")
        }
        Step::Digging(_) => format!("; making {label}"),
        Step::Writing => format!("; writing the result of {label}"),
        Step::Solving(it) => format!("; {}: {label}", how_far(it.phase(), it.cells_left(), &it.progress(), goal)),
    }
}

/// Cells that are left measure progress only while they are being proved. A guess may never lose its last few holes.
fn how_far(phase: Phase, cells_left: usize, progress: &monster_sudoku::Progress, goal: Goal) -> String {
    let mut parts = vec![match (phase, progress.method) {
        (Phase::Singles | Phase::Deductions, _) => format!("{phase}, {} cells left", count(cells_left)),
        (Phase::Search, Some(method)) => method.to_string(),
        (Phase::Uniqueness, Some(method)) => format!("{phase} by {method}"),
        _ => phase.to_string(),
    }];
    parts.extend(at_least(&progress.solutions).filter(|_| matches!(goal, Goal::Count(_) | Goal::List(_))));
    parts.extend(progress.pieces.map(|(done, all)| format!("{} of {} pieces", count(done), count(all))));
    let time_left = progress.time_left.map(|left| whole_seconds(left + Duration::from_secs(1)));
    parts.extend(time_left.map(|left| format!("about {left} to go")));
    let holes = progress.fewest_holes.filter(|&holes| holes > 0 && phase == Phase::Search).map(count);
    let age = whole_seconds(progress.since_fewest);
    parts.extend(holes.map(|holes| format!("best guess has {holes} holes, improved {age} ago")));
    parts.join(", ")
}

fn whole_seconds(time: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(time.as_secs()))
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use monster_sudoku::Method;

    use super::*;

    #[test]
    fn a_search_shows_its_method_its_pieces_and_the_age_of_its_best_guess_but_no_cells_left() {
        let mut progress = monster_sudoku::Progress::default();
        assert_eq!(how_far(Phase::Singles, 4200, &progress, Goal::Solve), "singles, 4,200 cells left");
        (progress.method, progress.pieces) = (Some(Method::Stacks), Some((7, 20)));
        (progress.fewest_holes, progress.since_fewest) = (Some(113), Duration::from_secs(70));
        let line = "stacks, 7 of 20 pieces, best guess has 113 holes, improved 1m 10s ago";
        assert_eq!(how_far(Phase::Search, 113, &progress, Goal::Solve), line);
        (progress.fewest_holes, progress.solutions) = (None, 96_u8.into());
        progress.time_left = Some(Duration::from_millis(2500));
        let line = "stacks, at least 96 solutions, 7 of 20 pieces, about 3s to go";
        assert_eq!(how_far(Phase::Search, 113, &progress, Goal::Count(None)), line);
    }
}
