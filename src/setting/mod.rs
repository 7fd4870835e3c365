//! What a setter does with the solver: making, rating and explaining puzzles, and tracing typos.

pub mod explain;
pub(crate) mod generate;
pub(crate) mod rate;
