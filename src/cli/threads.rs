//! The `--threads` flag.

use std::num::NonZeroUsize;
use std::{env, thread};

use super::Failure;

#[derive(clap::Args, Debug, Default)]
pub(super) struct Threads {
    /// Threads to use [default: SLURM_CPUS_PER_TASK if set, or else every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Starts the global pool with this thread as a member, so that parallel steps need no hand-over.
    pub(super) fn start(&self) -> Result<(), Failure> {
        // A Slurm task can see more cores than it was granted.
        let granted = || env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok();
        let default = || granted().or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let threads = self.threads.map_or_else(default, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        pool.build_global().map_err(|cause| format!("cannot start {threads} threads: {cause}").into())
    }
}
