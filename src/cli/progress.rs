//! Shows what a long command is doing: a live line on a terminal, and occasional plain lines in a log.

use std::collections::HashSet;
use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use monster_sudoku::batch::Goal;
use monster_sudoku::{BigUint, Monitor, Phase};

use super::summary::at_least;

const TICK: Duration = Duration::from_millis(200);
/// The gap between lines in a log grows with the time spent, from the first of these to the second.
const LOG_GAPS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));

/// What one thread is doing.
pub(super) enum Step {
    Reading,
    Solving(Monitor),
    Digging(Monitor),
    Writing,
}

struct Activity {
    thread: ThreadId,
    label: String,
    step: Step,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    activities: Vec<Activity>,
    done: u64,
    goal: Goal,
    /// A puzzle comes up in every round, and draws each warning once.
    warnings: HashSet<String>,
    /// Made at the first tick, so that a quick command draws nothing.
    bar: Option<ProgressBar>,
    shares_terminal: bool,
    has_ended: bool,
}

/// All that a command says while it runs goes through this, which keeps it clear of the live line.
pub(super) struct Progress {
    state: Arc<Mutex<State>>,
    quiet: bool,
}

impl Progress {
    /// `results_to_stdout` matters on a terminal, where a stream of results would tear the live line.
    pub(super) fn start(quiet: bool, results_to_stdout: bool, goal: Goal) -> Self {
        let state = Arc::new(Mutex::new(State { goal, ..State::default() }));
        if !quiet {
            let (state, started) = (Arc::clone(&state), Instant::now());
            // The command works without it, and never waits for it.
            thread::Builder::new().spawn(move || tick(&state, started, results_to_stdout)).ok();
        }
        Self { state, quiet }
    }

    pub(super) fn begin(&self, label: &str, step: Step) {
        self.idle();
        let activity = Activity { thread: thread::current().id(), label: label.to_owned(), step };
        locked(&self.state).activities.push(activity);
    }

    /// Also wipes the live line after a solve, before its result can be printed over it.
    pub(super) fn idle(&self) {
        let (mut state, thread) = (locked(&self.state), thread::current().id());
        if state.shares_terminal {
            state.clear();
        }
        if !self.quiet {
            state.warn(|activity| activity.thread == thread);
        }
        state.activities.retain(|activity| activity.thread != thread);
    }

    pub(super) fn add_done(&self, puzzles: usize) {
        locked(&self.state).done += puzzles as u64;
    }

    pub(super) fn set_done(&self, puzzles: u64) {
        locked(&self.state).done = puzzles;
    }

    pub(super) fn say(&self, line: &str) {
        locked(&self.state).say(line);
    }

    /// Says what `--quiet` leaves out.
    pub(super) fn note(&self, line: &str) {
        if !self.quiet {
            self.say(line);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let mut state = locked(&self.state);
        state.has_ended = true;
        state.clear();
    }
}

fn tick(state: &Mutex<State>, started: Instant, results_to_stdout: bool) {
    thread::sleep(TICK);
    let on_terminal = io::stderr().is_terminal() && !ProgressBar::new_spinner().is_hidden();
    locked(state).shares_terminal = results_to_stdout && io::stdout().is_terminal();
    let (mut next_log, mut done_before) = (LOG_GAPS.0, 0);
    loop {
        let (mut state, elapsed) = (locked(state), started.elapsed());
        if state.has_ended {
            return;
        }
        state.warn(|_| true);
        let line = format!("[{}] {}", whole_seconds(elapsed), state.describe());
        if on_terminal {
            let is_solving = state.activities.iter().any(|activity| matches!(activity.step, Step::Solving(_)));
            let is_free = !state.shares_terminal || is_solving && state.done == done_before;
            state.draw(is_free.then_some(line));
            done_before = state.done;
        } else if elapsed >= next_log {
            state.say(&line);
            next_log = elapsed + (elapsed / 2).clamp(LOG_GAPS.0, LOG_GAPS.1);
        }
        drop(state);
        thread::sleep(TICK);
    }
}

impl State {
    fn describe(&self) -> String {
        let done = format!("{} done", HumanCount(self.done));
        let solving = self.activities.iter().find(|activity| matches!(activity.step, Step::Solving(_)));
        let Some(Activity { label, step, .. }) = solving.or(self.activities.first()) else { return done };
        match step {
            Step::Reading => format!("{done}; reading {label}"),
            Step::Digging(monitor) => match monitor.progress().pieces {
                Some((tried, all)) => {
                    let [clues, tried, all] = [monitor.cells_left(), tried, all].map(|count| HumanCount(count as u64));
                    format!("{done}; {label} has {clues} clues, {tried} of {all} tried in this pass")
                }
                None => format!("{done}; making {label}"),
            },
            Step::Writing => format!("{done}; writing the result of {label}"),
            Step::Solving(monitor) => {
                let how_far = how_far(monitor.phase(), monitor.cells_left(), &monitor.progress(), self.goal);
                format!("{done}; {how_far}: {label}")
            }
        }
    }

    fn draw(&mut self, line: Option<String>) {
        let Some(line) = line else { return self.clear() };
        let style = || ProgressStyle::with_template("{spinner} {wide_msg}").expect("a fixed template");
        let bar = self.bar.get_or_insert_with(|| ProgressBar::new_spinner().with_style(style()));
        bar.set_message(line);
        bar.tick();
    }

    /// The next tick draws the line again.
    fn clear(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    fn say(&mut self, line: &str) {
        self.clear();
        say!("{line}");
    }

    /// Says of the chosen activities what makes waiting for them unwise.
    fn warn(&mut self, is_chosen: impl Fn(&Activity) -> bool) {
        let counts_all = matches!(self.goal, Goal::Count(None) | Goal::List(None));
        let warning = |Activity { label, step, .. }: &Activity| match step {
            Step::Solving(monitor) if monitor.in_hard_band() => Some(format!(
                "warning: {label} lies in the hard band, with too many blanks for logic and too few to fill freely, \
                 and is unlikely to finish unless it is at the very edge"
            )),
            Step::Solving(monitor) if counts_all && monitor.progress().too_many_to_count => {
                Some(format!("warning: {label} has far too many solutions to go through; --limit N stops at N"))
            }
            _ => None,
        };
        let warnings: Vec<_> =
            self.activities.iter().filter(|activity| is_chosen(activity)).filter_map(warning).collect();
        for warning in warnings {
            if self.warnings.insert(warning.clone()) {
                self.say(&warning);
            }
        }
    }
}

/// Cells that are left measure progress only while they are being proved. A guess may never lose its last few holes.
fn how_far(phase: Phase, cells_left: usize, progress: &monster_sudoku::Progress, goal: Goal) -> String {
    let count = |number: usize| HumanCount(number as u64);
    let mut parts = vec![match (phase, progress.method) {
        (Phase::Singles | Phase::Deductions, _) => format!("{phase}, {} cells left", count(cells_left)),
        (Phase::Search, Some(method)) => method.to_string(),
        (Phase::Uniqueness, Some(method)) => format!("{phase} by {method}"),
        _ => phase.to_string(),
    }];
    if matches!(goal, Goal::Count(_) | Goal::List(_)) && progress.solutions > BigUint::ZERO {
        parts.push(at_least(&progress.solutions));
    }
    parts.extend(progress.pieces.map(|(done, all)| format!("{} of {} pieces", count(done), count(all))));
    parts
        .extend(progress.time_left.map(|left| format!("about {} to go", whole_seconds(left + Duration::from_secs(1)))));
    if let Some(holes) = progress.fewest_holes.filter(|&holes| holes > 0 && phase == Phase::Search) {
        parts.push(format!(
            "best guess has {} holes, improved {} ago",
            count(holes),
            whole_seconds(progress.since_fewest)
        ));
    }
    parts.join(", ")
}

fn whole_seconds(time: Duration) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_secs(time.as_secs()))
}

fn locked(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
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
