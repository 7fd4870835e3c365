//! End-to-end tests of the binary.

mod batch;
mod check;
mod checkpoint;
mod convert;
mod count;
mod explain;
mod fixtures;
mod generate;
mod manual;
mod released;
mod memory;
mod outputs;
mod solve;
mod support;
