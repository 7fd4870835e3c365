//! What a running batch tells its caller.

use crate::{Monitor, batch::Row};

/// News from a running [`Job`](super::Job).
///
/// The first four say what the thread that sends them does until it sends another.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Reading the named input.
    Reading(&'a str),
    /// Solving the named puzzle. Solves up to 9×9 are over too soon to be announced.
    Solving(&'a str, &'a Monitor),
    /// Writing a large result of the named input.
    Writing(&'a str),
    /// None of those.
    Idle,
    /// The next results, all of the named input.
    Rows(&'a str, &'a [Row]),
    /// Under a total time, rows come only at the end. Until then, this many puzzles of the current round are finished.
    Finished(u64),
    /// This many results were too large for the terminal.
    Withheld(u64),
    /// Something that the user may like to know, such as what the reader assumed.
    Note(&'a str),
    /// Something that the job worked around, such as a damaged checkpoint.
    Warning(&'a str),
    /// Something was not saved, and the job goes on without it.
    Failure(&'a str),
    /// Whoever was reading the results has closed the pipe. The job ends, and the rows still to come say `error`.
    OutputClosed,
}

pub(super) type Listener<'a> = &'a (dyn Fn(Event<'_>) + Sync);
