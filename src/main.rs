//! The `monster-sudoku` command.

fn main() {}
