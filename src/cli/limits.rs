//! The flags that `solve` and `count` share.

use std::time::Duration;

use monster_sudoku::Options;

use super::quantities::{parse_bytes, parse_time};

#[derive(clap::Args, Debug)]
pub(super) struct LimitFlags {
    /// Give up on a puzzle after this long: 500ms, 60s, 8h [default: never]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Keep the whole process under this much memory: 512M, 100G [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
}

impl LimitFlags {
    /// Under a limit, freed pages go back to the system at once.
    pub(super) fn prepare_process(&self) {
        if self.memory_limit.is_some() {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        }
        // Huge pages are resident whole, which under a tight limit wastes more than can be spared.
        #[cfg(target_os = "linux")]
        if self.memory_limit.is_some_and(|limit| limit < 1 << 30) {
            // SAFETY: this option takes only numbers.
            unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
        }
    }

    /// The memory limit in these is still that of the whole process.
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        options
    }
}
