//! What every method is built from: bitsets and singles, the exact cover and its deductions, and budgets.

pub(crate) mod control;
pub(crate) mod cover;
pub(crate) mod rng;
pub(crate) mod singles;
