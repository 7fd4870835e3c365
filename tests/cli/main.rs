//! End-to-end tests of the binary.

mod manual;
mod support;
