//! Many puzzles at once: read, solved and written in order, with a report and a checkpoint.
//!
//! ```no_run
#![doc = include_str!("../../examples/overnight.rs")]
//! ```

// The way through: `plan` lists the tasks, `source` cuts them into chunks, `solver` works on those on one
// thread or many, and `sink` takes the results in order. `passes` does that once, or until the time is up.
mod checkpoint;
mod destination;
mod inputs;
mod job;
mod memory;
mod names;
mod output;
mod passes;
mod paths;
mod plan;
#[cfg(feature = "sat")]
mod proofs;
mod report;
mod results;
mod row;
mod shard;
mod sink;
mod solver;
mod source;
#[cfg(feature = "excel")]
pub mod summary;
mod sweep;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use job::{BatchError, Event, Goal, Job};
#[cfg(feature = "sat")]
pub use proofs::{PROOF_FILES, prove_into};
pub use row::{Row, Tally, Verdict};
pub use shard::{Shard, ShardError};
pub use sweep::Sweep;
// Shared with the command line. These are no part of the library's interface, and may change in any release.
#[doc(hidden)]
pub use {
    destination::Destination,
    inputs::Input,
    memory::spare_memory,
    output::Output,
    paths::{check_extension, check_paths},
    row::puzzle_label,
};

use job::{Listener, cannot_write};
use passes::{Batch, Round};

/// A lock that outlasts a panic in another thread.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
