//! Many puzzles at once.

mod inputs;
mod output;

pub use inputs::Input;
pub use output::{Destination, Output};
