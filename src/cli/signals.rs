//! SIGINT and SIGTERM: a moment to save, then the end, whatever the command is doing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::{Exit, Failure};

/// Time to save in, which keeps the whole within two seconds.
pub(super) const TIME_TO_SAVE: Duration = Duration::from_millis(1600);

static RECEIVED: AtomicU8 = AtomicU8::new(0);

/// Returns a flag that a signal sets. The process is ended `grace` later if it is still there, as it may be in a
/// blocked read or write. That is safe at any point, since files appear whole or not at all.
pub(super) fn catch(grace: Duration) -> Result<Arc<AtomicBool>, Failure> {
    // Caught, a limit on file size fails the write like a full disk.
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let stop = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&stop);
    thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            RECEIVED.store(signal as u8, SeqCst);
            flag.store(true, SeqCst);
            thread::sleep(grace);
            signal_hook::low_level::exit(Exit::Signal(signal as u8).code().into());
        }
    })?;
    Ok(stop)
}

pub(super) fn received() -> Option<Exit> {
    Some(RECEIVED.load(SeqCst)).filter(|&signal| signal != 0).map(Exit::Signal)
}
