mod limits;
#[cfg(feature = "sat")]
mod race;
mod schedule;
mod verdicts;

use super::*;
use crate::engine::control::{Limit, Monitor, Share};
use crate::engine::rng::Rng;
use crate::model::{Rules, Shape};
use crate::setting::generate::{Difficulty, Generator};
use crate::testing::{dig, full_grid, small_puzzles, with_threads};

fn empty(rows: usize, cols: usize) -> Grid {
    Grid::empty(Shape::new(rows, cols).unwrap())
}

/// A puzzle with random holes.
fn planted(rows: usize, cols: usize, blanks: f32, seed: u64) -> Grid {
    let mut rng = Rng::new(seed);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

fn dug(size: usize, level: Difficulty) -> Grid {
    Generator::unique(Shape::new(size, size).unwrap(), level).unwrap().generate(1, 0).puzzle
}

/// Every method but these.
fn all_but(kept: &[Method]) -> Vec<Method> {
    Method::ALL.iter().copied().filter(|method| !kept.contains(method)).collect()
}
