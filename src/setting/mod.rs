//! What a setter does with the solver: making, rating and explaining puzzles, and tracing typos.

pub(crate) mod canonical;
pub mod explain;
pub(crate) mod generate;
pub(crate) mod rate;
