//! End-to-end tests of the binary.

mod batch;
mod check;
mod checkpoint;
mod convert;
mod count;
mod fixtures;
mod manual;
mod solve;
mod support;
