//! Memory maps that survive the truncation of their file.
//!
//! Touching a mapped page past the end of its file raises `SIGBUS`. The handler puts zeros in place of the whole map
//! and notes the fault, so the parse runs to its end and its result is thrown away. One map is guarded at a time.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, MutexGuard, OnceLock};
use std::{mem, ptr};

use memmap2::{Mmap, MmapOptions};

/// A multiple of every page size in use.
const ALIGNMENT: u64 = 1 << 16;

static TURN: Mutex<()> = Mutex::new(());
static START: AtomicUsize = AtomicUsize::new(0);
static LENGTH: AtomicUsize = AtomicUsize::new(0);
static FAULTED: AtomicBool = AtomicBool::new(false);
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

pub(super) struct Mapping {
    map: Mmap,
    /// Bytes before the offset that was asked for.
    slack: usize,
    _turn: MutexGuard<'static, ()>,
}

impl Mapping {
    /// Maps part of a file, unless it cannot be mapped or another map has the guard.
    pub(super) fn new(file: &File, offset: u64, length: usize) -> Option<Self> {
        let turn = TURN.try_lock().ok()?;
        PREVIOUS.get_or_init(install_handler);
        let slack = (offset % ALIGNMENT) as usize;
        // SAFETY: another process may change the file. The parser copies a row before it reads its cells and checks
        // every index, so changed bytes give other cells or an error, and the handler covers truncation.
        let map = unsafe { MmapOptions::new().offset(offset - slack as u64).len(slack + length).map(file) }.ok()?;
        FAULTED.store(false, SeqCst);
        START.store(map.as_ptr().addr(), SeqCst);
        LENGTH.store(map.len(), SeqCst);
        Some(Self { map, slack, _turn: turn })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.map[self.slack..]
    }

    /// Whether some of the bytes were gone when they were read.
    pub(super) fn has_faulted(&self) -> bool {
        FAULTED.load(SeqCst)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        LENGTH.store(0, SeqCst);
    }
}

fn install_handler() -> libc::sigaction {
    // SAFETY: zeros are a valid `sigaction`, and the handler has the signature that `SA_SIGINFO` calls for.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = (mem::zeroed(), mem::zeroed());
        action.sa_sigaction = on_bus_error as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    }
}

extern "C" fn on_bus_error(_signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    let (length, start) = (LENGTH.load(SeqCst), START.load(SeqCst));
    let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
    // SAFETY: the kernel passes a valid `info`. The pages replaced are those of the live map, which the faulting
    // thread borrows. Both calls are bare system calls, fit for a signal handler.
    unsafe {
        if (*info).si_addr().addr().wrapping_sub(start) < length {
            FAULTED.store(true, SeqCst);
            if libc::mmap(ptr::without_provenance_mut(start), length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED
            {
                return;
            }
        }
        // The fault is someone else's. It recurs on return, under the handler that was there before.
        libc::sigaction(libc::SIGBUS, PREVIOUS.get().unwrap_or(&mem::zeroed()), ptr::null_mut());
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn bytes_that_are_cut_off_read_as_zeros_and_are_reported() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&vec![b'7'; 1 << 20]).unwrap();
        // Another test may hold the guard for a moment.
        let mapping = std::iter::repeat_with(|| Mapping::new(&file, 100, 1 << 19)).flatten().next().unwrap();
        assert_eq!((mapping.bytes()[0], mapping.has_faulted()), (b'7', false));
        file.set_len(0).unwrap();
        assert_eq!(std::hint::black_box(mapping.bytes()[300_000]), 0);
        assert!(mapping.has_faulted());
    }
}
