//! End-to-end tests of the binary.

mod batch;
mod checkpoint;
mod count;
mod fixtures;
mod manual;
mod solve;
mod support;
