//! A cover as clauses: each option is a variable, and each constraint says exactly one.
//!
//! A symbol's places in a *segment*, where a line crosses a box, get a variable too. Unit propagation then finds
//! pointing and claiming, and the solver can learn and branch on "somewhere in this segment".

#![cfg(feature = "sat")]

use std::ops::Range;

use cadical_sys::CaDiCal;

use super::{BOX, CELL, Cover, ROW};
use crate::model::EXTRA;

/// Up to this many literals, "at most one" is a clause for each pair. Beyond it, a chain of helpers is smaller.
const MOST_PAIRWISE: usize = 16;

pub(crate) fn add_clause(solver: &mut CaDiCal, literals: &[i32]) {
    literals.iter().for_each(|&literal| solver.add(literal));
    solver.add(0);
}

pub(crate) fn variable(option: u32) -> i32 {
    option as i32 + 1
}

/// Roughly the clauses of a cover.
pub(crate) fn rough_clauses(cover: &Cover) -> usize {
    cover.constraints().map(|constraint| clauses_for(cover.members(constraint))).sum()
}

fn clauses_for(options: &[u32]) -> usize {
    1 + options.len() * options.len().min(MOST_PAIRWISE) / 2
}

/// Clauses go in one constraint at a time, so that a large cover does not overrun its turn.
pub(crate) struct Encoder {
    remaining: Range<u32>,
    /// For each option, the variables of its segments in its row and its column. Lines come before the boxes that
    /// reuse them.
    segments: Vec<[i32; 2]>,
}

impl Encoder {
    pub(crate) fn new(cover: &Cover) -> Self {
        Self { remaining: cover.constraints(), segments: vec![[0; 2]; cover.options().len()] }
    }

    /// Adds the next constraint, if there is one, and returns roughly how many clauses it took.
    pub(crate) fn add_next(&mut self, cover: &Cover, solver: &mut CaDiCal) -> Option<usize> {
        let constraint = self.remaining.next()?;
        let members = cover.members(constraint);
        let variables = |options: &[u32]| options.iter().map(|&option| variable(option)).collect::<Vec<_>>();
        match cover.kind(constraint) {
            CELL | EXTRA.. => exactly_one(solver, &variables(members)),
            BOX if !cover.shape().has_boxes() => (),
            _ if !cover.shape().has_boxes() => exactly_one(solver, &variables(members)),
            BOX => {
                for direction in 0..2 {
                    let mut segments: Vec<i32> =
                        members.iter().map(|&option| self.segments[option as usize][direction]).collect();
                    segments.sort_unstable();
                    segments.dedup();
                    exactly_one(solver, &segments);
                }
            }
            line => {
                let box_of = |option: u32| cover.options()[option as usize][BOX];
                let mut segments = Vec::new();
                for options in members.chunk_by(|&a, &b| box_of(a) == box_of(b)) {
                    let mut segment = variable(options[0]);
                    if options.len() > 1 {
                        segment = solver.declare_one_more_variable();
                        exactly_one(solver, &[variables(options), vec![-segment]].concat());
                    }
                    options.iter().for_each(|&option| self.segments[option as usize][line - ROW] = segment);
                    segments.push(segment);
                }
                exactly_one(solver, &segments);
            }
        }
        Some(clauses_for(members))
    }
}

fn exactly_one(solver: &mut CaDiCal, literals: &[i32]) {
    add_clause(solver, literals);
    if literals.len() <= MOST_PAIRWISE {
        for (index, &a) in literals.iter().enumerate() {
            literals[..index].iter().for_each(|&b| add_clause(solver, &[-a, -b]));
        }
        return;
    }
    // `earlier` is true when a literal before this one is.
    let mut earlier = literals[0];
    for &literal in &literals[1..] {
        let so_far = solver.declare_one_more_variable();
        add_clause(solver, &[-earlier, -literal]);
        add_clause(solver, &[-earlier, so_far]);
        add_clause(solver, &[-literal, so_far]);
        earlier = so_far;
    }
}
