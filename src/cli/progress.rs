//! Shows what a long command is doing: a live line on a terminal, and occasional plain lines in a log.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use monster_sudoku::Monitor;

const TICK: Duration = Duration::from_millis(200);
/// The gap between lines in a log grows with the time spent, from the first of these to the second.
const LOG_GAPS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(600));

/// What one thread is doing.
pub(super) enum Step {
    Reading,
    Solving(Monitor),
    Writing,
}

struct Activity {
    thread: ThreadId,
    label: String,
    step: Step,
    has_warned: bool,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    activities: Vec<Activity>,
    done: u64,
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
    pub(super) fn start(quiet: bool, results_to_stdout: bool) -> Self {
        let state = Arc::<Mutex<State>>::default();
        if !quiet {
            let (state, started) = (Arc::clone(&state), Instant::now());
            // The command works without it, and never waits for it.
            thread::Builder::new().spawn(move || tick(&state, started, results_to_stdout)).ok();
        }
        Self { state, quiet }
    }

    pub(super) fn begin(&self, label: &str, step: Step) {
        self.idle();
        let activity = Activity { thread: thread::current().id(), label: label.to_owned(), step, has_warned: false };
        locked(&self.state).activities.push(activity);
    }

    /// Also wipes the live line after a solve, before its result can be printed over it.
    pub(super) fn idle(&self) {
        let (mut state, thread) = (locked(&self.state), thread::current().id());
        if state.shares_terminal {
            state.clear();
        }
        if !self.quiet {
            state.warn_of_the_hard_band();
        }
        state.activities.retain(|activity| activity.thread != thread);
    }

    pub(super) fn add_done(&self, puzzles: usize) {
        locked(&self.state).done += puzzles as u64;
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
        state.warn_of_the_hard_band();
        let line =
            format!("[{}] {}", humantime::format_duration(Duration::from_secs(elapsed.as_secs())), state.describe());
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
            Step::Writing => format!("{done}; writing the result of {label}"),
            Step::Solving(monitor) => {
                format!("{done}; {}, {} cells left: {label}", monitor.phase(), HumanCount(monitor.cells_left() as u64))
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

    fn warn_of_the_hard_band(&mut self) {
        for at in 0..self.activities.len() {
            let Activity { label, step: Step::Solving(monitor), has_warned, .. } = &mut self.activities[at] else {
                continue;
            };
            if !*has_warned && monitor.in_hard_band() {
                *has_warned = true;
                let warning = format!(
                    "warning: {label} lies in the hard band, with too many blanks for logic and too few to fill \
                     freely, and is unlikely to finish unless it is at the very edge"
                );
                self.say(&warning);
            }
        }
    }
}

fn locked(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
