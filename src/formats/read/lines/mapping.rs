//! Memory maps that survive the truncation of their file.
//!
//! Touching a mapped page past the end of its file raises `SIGBUS`. The handler puts zeros in place of the whole map
//! and notes the fault, so the parse runs to its end and its result is thrown away. One map is guarded at a time.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Mutex, OnceLock};
use std::{mem, ptr};

use memmap2::MmapOptions;

use super::{LARGEST_MAP, Span, Work};
use crate::formats::read::{Result, container};

/// A multiple of every page size in use.
const ALIGNMENT: u64 = 1 << 16;
/// A smaller block is read sooner than it is mapped.
const SMALLEST_MAP: usize = 1 << 18;

static TURN: Mutex<()> = Mutex::new(());
static START: AtomicUsize = AtomicUsize::new(0);
static LENGTH: AtomicUsize = AtomicUsize::new(0);
static FAULTED: AtomicBool = AtomicBool::new(false);
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// Ends the handler's watch before the map goes, also in a panic.
struct Watch;

impl Drop for Watch {
    fn drop(&mut self) {
        LENGTH.store(0, SeqCst);
    }
}

/// Shows `work` the lines from `unread` bytes before the file's position, and moves that past what was used. It does
/// nothing if they are few or cannot be mapped, or if another map has the guard.
pub(super) fn show(mut file: &File, unread: usize, wanted: usize, work: Work<'_>) -> Result<Option<(Span, bool)>> {
    let Some(Ok(_turn)) = (wanted >= SMALLEST_MAP).then(|| TURN.try_lock()) else { return Ok(None) };
    let offset = file.stream_position()? - unread as u64;
    let (slack, end) = (offset % ALIGNMENT, file.metadata()?.len().min(offset + wanted.min(LARGEST_MAP) as u64));
    if end < offset + SMALLEST_MAP as u64 {
        return Ok(None);
    }
    PREVIOUS.get_or_init(install_handler);
    let (start, length) = (offset - slack, (slack + end - offset) as usize);
    // SAFETY: another process may change the file. The parser copies a row before it reads its cells and checks
    // every index, so changed bytes give other cells or an error, and the handler covers truncation.
    let Ok(map) = (unsafe { MmapOptions::new().offset(start).len(length).map(file) }) else { return Ok(None) };
    let (_watch, text) = (Watch, &map[slack as usize..]);
    FAULTED.store(false, SeqCst);
    START.store(map.as_ptr().addr(), SeqCst);
    LENGTH.store(length, SeqCst);
    let Some(used) = memchr::memrchr(b'\n', text).map(|last| work(&text[..=last])) else { return Ok(None) };
    if FAULTED.load(SeqCst) || file.metadata()?.len() < end {
        return Err(container::truncated());
    }
    file.seek(SeekFrom::Start(offset + used.0.bytes as u64))?;
    Ok(Some(used))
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
            if libc::mmap(start as *mut c_void, length, libc::PROT_READ, flags, -1, 0) != libc::MAP_FAILED {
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

    #[test]
    fn bytes_that_are_cut_off_read_as_zeros_and_are_reported() {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(&b"7\n".repeat(1 << 19)).unwrap();
        let mut truncate = |text: &[u8]| {
            assert_eq!(text[0], b'7');
            file.set_len(0).unwrap();
            assert_eq!(std::hint::black_box(text)[300_000], 0);
            Default::default()
        };
        // Another test may hold the guard for a moment.
        let shown = (0..).find_map(|_: u64| super::show(&file, 1 << 20, 1 << 19, &mut truncate).transpose());
        assert!(shown.unwrap().is_err_and(|error| error.to_string().contains("truncated")));
    }
}
