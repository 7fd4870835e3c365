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
mod memory;
mod outputs;
mod overnight;
mod prove;
mod report;
mod reruns;
mod rules;
mod setting;
mod solve;
mod stored;
mod support;
mod sweep;
mod threads;
