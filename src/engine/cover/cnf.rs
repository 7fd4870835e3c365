//! A cover as clauses: each option is a variable, and each constraint says exactly one.
//!
//! A symbol's places in a *segment*, where a line crosses a box, get a variable too. Unit propagation then finds
//! pointing and claiming, and the solver can learn and branch on "somewhere in this segment".

use std::ops::Range;

use super::{BOX, CELL, Cover, ROW};
use crate::model::EXTRA;

/// Up to this many literals, "at most one" is a clause for each pair. Beyond it, a chain of helpers is smaller.
const MOST_PAIRWISE: usize = 16;

/// Where the clauses go: a solver or a file. The variables of the options exist already.
pub(crate) trait Formula {
    fn new_variable(&mut self) -> i32;
    fn add_clause(&mut self, literals: &[i32]);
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
    pub(crate) fn add_next(&mut self, cover: &Cover, formula: &mut impl Formula) -> Option<usize> {
        let constraint = self.remaining.next()?;
        let members = cover.members(constraint);
        let variables = |options: &[u32]| options.iter().map(|&option| variable(option)).collect::<Vec<_>>();
        match cover.kind(constraint) {
            CELL | EXTRA.. => exactly_one(formula, &variables(members)),
            BOX if !cover.shape().has_boxes() => (),
            _ if !cover.shape().has_boxes() => exactly_one(formula, &variables(members)),
            BOX => {
                for direction in 0..2 {
                    let mut segments: Vec<i32> =
                        members.iter().map(|&option| self.segments[option as usize][direction]).collect();
                    segments.sort_unstable();
                    segments.dedup();
                    exactly_one(formula, &segments);
                }
            }
            line => {
                let box_of = |option: u32| cover.options()[option as usize][BOX];
                let mut segments = Vec::new();
                for options in members.chunk_by(|&a, &b| box_of(a) == box_of(b)) {
                    let mut segment = variable(options[0]);
                    if options.len() > 1 {
                        segment = formula.new_variable();
                        exactly_one(formula, &[variables(options), vec![-segment]].concat());
                    }
                    options.iter().for_each(|&option| self.segments[option as usize][line - ROW] = segment);
                    segments.push(segment);
                }
                exactly_one(formula, &segments);
            }
        }
        Some(clauses_for(members))
    }
}

fn exactly_one(formula: &mut impl Formula, literals: &[i32]) {
    formula.add_clause(literals);
    if literals.len() <= MOST_PAIRWISE {
        for (index, &a) in literals.iter().enumerate() {
            literals[..index].iter().for_each(|&b| formula.add_clause(&[-a, -b]));
        }
        return;
    }
    // `earlier` is true when a literal before this one is.
    let mut earlier = literals[0];
    for &literal in &literals[1..] {
        let so_far = formula.new_variable();
        formula.add_clause(&[-earlier, -literal]);
        formula.add_clause(&[-earlier, so_far]);
        formula.add_clause(&[-literal, so_far]);
        earlier = so_far;
    }
}
