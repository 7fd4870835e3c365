//! SIGINT, SIGTERM and SIGHUP: a moment to save, then the end, whatever the command is doing.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use std::{io, sync::Arc, time::Duration};

use signal_hook::low_level::{exit, register};

use super::Exit;

/// Time to save in, which keeps the whole within two seconds.
pub(super) const TIME_TO_SAVE: Duration = Duration::from_millis(1600);

static RECEIVED: AtomicU8 = AtomicU8::new(0);

/// Returns a flag that a signal sets. The process is ended `grace` later if it is still there, as it may be in a
/// blocked read or write. That is safe at any point, since files appear whole or not at all.
pub(super) fn catch(grace: Duration) -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    for signal in signals_to_stop_at()? {
        let stop = Arc::clone(&stop);
        let begin_to_stop = move || {
            if RECEIVED.compare_exchange(0, signal as u8, SeqCst, SeqCst).is_ok() {
                stop.store(true, SeqCst);
                end_after(grace);
            }
        };
        // SAFETY: on Unix the handler uses only atomics and one bare system call. On Windows it has a thread of its own.
        unsafe { register(signal, begin_to_stop) }?;
    }
    Ok(stop)
}

pub(super) fn received() -> Option<Exit> {
    Some(RECEIVED.load(SeqCst)).filter(|&signal| signal != 0).map(Exit::Signal)
}

#[cfg(unix)]
fn signals_to_stop_at() -> io::Result<Vec<i32>> {
    use libc::{SIGALRM, SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    // SAFETY: the handler reads an atomic and calls `_exit`.
    unsafe { register(SIGALRM, || exit(received().unwrap_or(Exit::Signal(SIGALRM as u8)).code().into())) }?;
    // Caught, a limit on file size fails the write like a full disk.
    // SAFETY: the handler does nothing.
    unsafe { register(SIGXFSZ, || ()) }?;
    // As `nohup` leaves SIGHUP, and a shell script leaves SIGINT for its background jobs.
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills in the old one.
    let is_ignored = |signal| unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    };
    Ok([SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)).collect())
}

/// A timer, since a waiting thread would add to the start of every run.
#[cfg(unix)]
fn end_after(delay: Duration) {
    let time = |time: Duration| libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    // A delay of zero would switch the timer off.
    let timer = libc::itimerval { it_interval: time(Duration::ZERO), it_value: time(delay + Duration::from_micros(1)) };
    // SAFETY: `timer` outlives the call, and the old value may be null.
    unsafe { libc::setitimer(libc::ITIMER_REAL, &timer, std::ptr::null_mut()) };
}

#[cfg(not(unix))]
fn signals_to_stop_at() -> io::Result<Vec<i32>> {
    Ok(vec![signal_hook::consts::SIGINT])
}

#[cfg(not(unix))]
fn end_after(delay: Duration) {
    std::thread::sleep(delay);
    exit(received().unwrap_or_default().code().into());
}
