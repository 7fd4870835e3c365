//! Finds how the symbols multiply.
//!
//! In the table of a group, two columns define a *translation*: the map from each symbol in the one to the symbol
//! beside it in the other. Two translations that agree on one symbol are equal. So a known pair of symbols, seen in
//! any row, names two more columns with the same translation, and those show more pairs. Rows vote on both maps
//! in turn. In any other grid the votes scatter at once.

use rayon::prelude::*;

use super::votes::{Ballot, MOST_VOTES};
use super::{UNKNOWN, givens};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::rng::Rng;
use crate::model::Grid;

/// Pairs of columns to look at. Each new translation at least doubles the known part of the group.
const SEEDS: usize = 64;
/// Rounds of votes that may come to nothing, at first and for each translation that is found.
const PATIENCE: usize = 8;
/// The rows that vote in the first round. Each round has twice as many.
const FIRST_VOTERS: usize = 16;
/// An image that leads by this many votes is settled.
const CLEAR_LEAD: usize = 3;
/// With fewer votes than this on each pair from all the rows, a wrong one could not be outvoted.
const FEWEST_VOTES: usize = 3;
/// Votes that agree this often in the end are no accident.
const SIGN_OF_PATTERN: f32 = 0.35;

/// Its elements are the symbols, from 0, and the identity is 0.
pub(super) struct Group {
    products: Vec<u16>,
    inverses: Vec<u16>,
    _memory: Reservation,
}

impl Group {
    /// `has_signs` is set if there is a pattern, even if some symbols are too rare or too mixed to show their part in it.
    pub(super) fn find(puzzle: &Grid, has_signs: &mut bool, budget: &Budget) -> Result<Self, Limit> {
        let (side, mut rng) = (puzzle.shape().side(), Rng::new(0));
        let mut rows: Vec<&[u16]> = puzzle.cells().chunks(side).collect();
        rng.shuffle(&mut rows);
        let seeds = rows.iter().filter_map(|row| {
            let cols: Vec<usize> = givens(row).map(|(col, _)| col.into()).collect();
            let (from, step) = (rng.below(cols.len()), 1 + rng.below(cols.len().checked_sub(2)? + 1));
            Some([cols[from], cols[(from + step) % cols.len()]])
        });
        // With fewer pairs than this from two columns, some symbols are all but sure to be in no pair at all.
        let fewest_pairs = side.ilog2() as usize / 2;
        let (mut generators, mut patience) = (Vec::new(), PATIENCE);
        for [from, to] in seeds.take(SEEDS) {
            let mut pairs = vec![UNKNOWN; side];
            for row in rows.iter().filter(|row| row[from] != 0 && row[to] != 0) {
                pairs[usize::from(row[from]) - 1] = row[to] - 1;
            }
            if known(&pairs) < fewest_pairs {
                continue;
            }
            match translation(&rows, pairs, has_signs, budget)? {
                Ok(generator) => {
                    generators.push(generator);
                    let steps = spanning_tree(&generators);
                    if steps.len() + 1 == side {
                        return Self::tabulate(&steps, budget);
                    }
                    patience += PATIENCE;
                }
                Err(rounds) if rounds < patience => patience -= rounds,
                Err(_) => break,
            }
        }
        Err(Limit::NoMethod)
    }

    fn tabulate(steps: &[(u16, &[u16])], budget: &Budget) -> Result<Self, Limit> {
        let side = steps.len() + 1;
        let _memory = budget.reserve(2 * side * side)?;
        let mut products = vec![0; side * side];
        let inverses = products.par_chunks_mut(side).enumerate().map(|(element, products)| {
            products[0] = element as u16;
            for &(from, generator) in steps {
                let from = usize::from(from);
                products[usize::from(generator[from])] = generator[usize::from(products[from])];
            }
            products.iter().position(|&product| product == 0).map(|inverse| inverse as u16)
        });
        let inverses = inverses.collect::<Option<_>>().ok_or(Limit::NoMethod)?;
        Ok(Self { products, inverses, _memory })
    }

    #[inline]
    pub(super) fn product(&self, left: u16, right: u16) -> u16 {
        self.products[usize::from(left) * self.inverses.len() + usize::from(right)]
    }

    #[inline]
    pub(super) fn inverse(&self, element: u16) -> u16 {
        self.inverses[usize::from(element)]
    }
}

/// For each element that the generators reach from the identity, an earlier one and the generator that leads on.
fn spanning_tree(generators: &[Vec<u16>]) -> Vec<(u16, &[u16])> {
    let mut is_reached = vec![false; generators[0].len()];
    is_reached[0] = true;
    let (mut reached, mut steps, mut next) = (vec![0], Vec::new(), 0);
    while let Some(&from) = reached.get(next) {
        next += 1;
        for generator in generators {
            let to = generator[usize::from(from)];
            if !std::mem::replace(&mut is_reached[usize::from(to)], true) {
                reached.push(to);
                steps.push((from, generator.as_slice()));
            }
        }
    }
    steps
}

fn known(map: &[u16]) -> usize {
    map.iter().filter(|&&image| image != UNKNOWN).count()
}

/// The translation of which `symbols` has a few pairs, or else the rounds that were spent on it.
fn translation(
    rows: &[&[u16]],
    mut symbols: Vec<u16>,
    has_signs: &mut bool,
    budget: &Budget,
) -> Result<Result<Vec<u16>, usize>, Limit> {
    let (side, mut in_row) = (rows.len(), Vec::new());
    let (mut cols, mut column_of, mut ballot) = (vec![UNKNOWN; side], vec![UNKNOWN; side], Ballot::new(side));
    let can_outvote = known(&symbols).pow(2) >= FEWEST_VOTES * side;
    let mut round = 0;
    loop {
        budget.check()?;
        let (voters, before) = (&rows[..side.min(FIRST_VOTERS << round.min(16))], known(&symbols));
        for row in voters {
            in_row.extend(givens(row));
            in_row.iter().for_each(|&(col, symbol)| column_of[usize::from(symbol)] = col);
            for &(col, symbol) in &in_row {
                let other = column_of.get(usize::from(symbols[usize::from(symbol)]));
                other.filter(|&&other| other != UNKNOWN).inspect(|&&other| ballot.cast(col, other));
            }
            in_row.drain(..).for_each(|(_, symbol)| column_of[usize::from(symbol)] = UNKNOWN);
        }
        let poll = ballot.elect(&mut cols);
        // Each round weeds out wrong pairs, so the votes must agree more and more.
        let expected =
            if can_outvote { (4.0 / side as f32).max(0.03 * 2_f32.powi(round as i32)).min(0.25) } else { 1.0 };
        round += 1;
        if ((poll.agreeing + usize::from(can_outvote)) as f32) < expected * poll.repeats as f32 {
            return Ok(Err(if can_outvote { round } else { PATIENCE }));
        }
        for row in voters {
            for (col, symbol) in givens(row) {
                let value = row.get(usize::from(cols[usize::from(col)]));
                value.filter(|&&value| value != 0).inspect(|&value| ballot.cast(symbol, value - 1));
            }
        }
        let is_clear = ballot.elect(&mut symbols).least_lead >= CLEAR_LEAD;
        let has_all_votes = voters.len() == side || 2 * poll.repeats > MOST_VOTES * side;
        if is_clear || has_all_votes && round > 3 && known(&symbols) == before {
            *has_signs |= poll.agreeing as f32 > SIGN_OF_PATTERN * poll.repeats.max(side) as f32;
            let mut images = symbols.clone();
            images.sort_unstable();
            return Ok(if images.into_iter().eq(0..side as u16) { Ok(symbols) } else { Err(round) });
        }
    }
}
