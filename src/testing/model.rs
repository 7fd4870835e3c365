//! Puts the threads of a race under the shuttle model checker.
//!
//! Searches fork in one place, and share only a pool of cubes and the flags of their round. The checker may switch
//! threads before each use of those.

use std::cell::Cell;

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, MaxSteps, Runner, thread};

thread_local! {
    /// All the checker's threads run on the one that started it.
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `test` under so many random schedules, and as many that starve threads in turn.
pub(crate) fn explore(schedules: usize, test: impl Fn() + Clone + Send + Sync + 'static) {
    let mut config = Config::new();
    (config.stack_size, config.max_steps) = (1 << 20, MaxSteps::FailAfter(5_000_000));
    // The second scheduler refuses a test that never forks, as a race that is over at once does not.
    let test = move || {
        thread::spawn(|| ());
        test();
    };
    IS_RUNNING.set(true);
    Runner::new(RandomScheduler::new_from_seed(1, schedules), config.clone()).run(test.clone());
    Runner::new(PctScheduler::new_from_seed(2, 4, schedules), config).run(test);
    IS_RUNNING.set(false);
}

pub(crate) fn is_running() -> bool {
    IS_RUNNING.get()
}

pub(crate) fn switch() {
    if is_running() && !std::thread::panicking() {
        thread::sleep(std::time::Duration::ZERO);
    }
}

pub(crate) fn fork<T: Send, R: Send>(members: &mut [T], run: &(impl Fn(&mut T) -> R + Sync)) -> Vec<R> {
    thread::scope(|scope| {
        let threads: Vec<_> = members.iter_mut().map(|member| scope.spawn(move || run(member))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
