//! Runs the library on threads of its own, while the caller's thread lets Python have the GIL and its signals.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use monster_sudoku::{Monitor, Options};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::value_error;

/// The time between two looks for Ctrl-C.
const PATIENCE: Duration = Duration::from_millis(100);

/// The keywords that say how to run a call.
#[derive(FromPyObject, Default)]
#[pyo3(from_item_all)]
pub(crate) struct Limits {
    threads: Option<usize>,
    time_limit: Option<f64>,
    memory_limit: Option<u64>,
    progress: Option<Py<PyAny>>,
}

/// What the work and the waiting thread tell each other.
#[derive(Default)]
pub(crate) struct Watch {
    stop: Arc<AtomicBool>,
    done: AtomicUsize,
}

impl Watch {
    pub(crate) fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    /// Does one puzzle, unless the call is being given up.
    pub(crate) fn step(&self, work: impl FnOnce()) {
        if !self.is_stopped() {
            work();
            self.done.fetch_add(1, Relaxed);
        }
    }
}

impl Limits {
    /// After Ctrl-C, this waits for `work` to notice, since that may have borrowed an array.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Options, &Watch) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (pool, watch) = (pool(py, self.threads.unwrap_or(0))?, &Watch::default());
        let (options, (sender, receiver)) = (self.options(watch)?, mpsc::channel());
        py.detach(|| {
            pool.in_place_scope(move |scope| {
                scope.spawn(move |_| drop(sender.send(work(options, watch))));
                self.wait(&receiver, watch)
            })
        })
    }

    /// After Ctrl-C, this leaves `work` behind, so that may block on a pipe or a dead file server.
    pub(crate) fn run_blocking<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(Options, &Watch) -> PyResult<T> + Send + 'static,
    ) -> PyResult<T> {
        let (pool, watch) = (pool(py, self.threads.unwrap_or(0))?, Arc::<Watch>::default());
        let (options, (sender, receiver)) = (self.options(&watch)?, mpsc::channel());
        let (in_use, watched) = (Arc::clone(&pool), Arc::clone(&watch));
        pool.spawn(move || {
            let result = work(options, &watched);
            drop(in_use);
            drop(sender.send(result));
        });
        py.detach(move || self.wait(&receiver, &watch))
    }

    fn options(&self, watch: &Watch) -> PyResult<Options> {
        let mut options = Options::default();
        options.time_limit = self.time_limit.map(Duration::try_from_secs_f64).transpose().map_err(value_error)?;
        options.memory_limit = self.memory_limit;
        options.monitor = Some(Monitor::with_stop_flag(Arc::clone(&watch.stop)));
        Ok(options)
    }

    /// Runs Python's signal handlers and `progress` until there is a result, and once more then.
    fn wait<T>(&self, receiver: &mpsc::Receiver<PyResult<T>>, watch: &Watch) -> PyResult<T> {
        let mut told = 0;
        loop {
            let received = receiver.recv_timeout(PATIENCE);
            let look_up = |py: Python<'_>| {
                py.check_signals()?;
                let done = watch.done.load(Relaxed);
                let news = done - std::mem::replace(&mut told, done);
                self.progress.iter().try_for_each(|progress| progress.call1(py, (news,)).map(drop))
            };
            Python::attach(look_up).inspect_err(|_| watch.stop.store(true, Relaxed))?;
            match received {
                Ok(result) => return result,
                Err(mpsc::RecvTimeoutError::Timeout) => (),
                Err(cause) => return Err(PyRuntimeError::new_err(cause.to_string())),
            }
        }
    }
}

/// Keeps the latest pool for the next call. The GIL is held meanwhile, so no fork can copy the lock while it is taken.
fn pool(_gil: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    static LATEST: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut latest, process) = (LATEST.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    // A forked child has its parent's pool, but not the threads.
    std::mem::forget(latest.take_if(|(owner, ..)| *owner != process));
    // A pool that is in use is left alone, since a short call would wait there behind a long one.
    if let Some((.., pool)) = latest.as_ref().filter(|(_, size, pool)| *size == threads && Arc::strong_count(pool) == 1)
    {
        return Ok(Arc::clone(pool));
    }
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        // Without a handler, a panic would end the interpreter. The waiting thread raises an error instead.
        .panic_handler(drop)
        .build()
        .map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    Ok(Arc::clone(&latest.insert((process, threads, Arc::new(pool))).2))
}
