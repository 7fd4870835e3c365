//! Finds how the symbols multiply.
//!
//! In the table of a group, two columns define a *translation*: the map from each symbol in the one to the symbol
//! beside it in the other. Two translations that agree on one symbol are equal. So a known pair of symbols, seen in
//! any row, names two more columns with the same translation, and those show more pairs. In any other grid the pairs
//! soon contradict each other.

use rayon::prelude::*;

use super::{Miss, UNKNOWN, givens};
use crate::engine::control::{Budget, Reservation};
use crate::engine::rng::Rng;
use crate::model::Grid;

/// Pairs of columns to look at. Each new translation at least doubles the known part of the group.
const SEEDS: usize = 64;
/// Translations that may stay incomplete before the givens count as too few.
const INCOMPLETE: usize = 4;

/// Its elements are the symbols, from 0, and the identity is 0.
pub(super) struct Group {
    products: Vec<u16>,
    inverses: Vec<u16>,
    _memory: Reservation,
}

impl Group {
    pub(super) fn find(puzzle: &Grid, budget: &Budget) -> Result<Self, Miss> {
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
        let (mut generators, mut incomplete) = (Vec::new(), 0);
        for [from, to] in seeds.take(SEEDS) {
            if rows.iter().filter(|row| row[from] != 0 && row[to] != 0).take(fewest_pairs).count() < fewest_pairs {
                continue;
            }
            let [symbols, cols] = translation(&rows, from as u16, to as u16, budget)?;
            if symbols.unknown == 0 {
                generators.push(symbols.image);
                let steps = spanning_tree(&generators);
                if steps.len() + 1 == side {
                    return Self::tabulate(&steps, budget);
                }
            } else {
                incomplete += 1;
                if incomplete == INCOMPLETE {
                    return Err(if cols.unknown == 0 { Miss::RareSymbols } else { Miss::NoPattern });
                }
            }
        }
        Err(Miss::NoPattern)
    }

    fn tabulate(steps: &[(u16, &[u16])], budget: &Budget) -> Result<Self, Miss> {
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
        let inverses = inverses.collect::<Option<_>>().ok_or(Miss::NoPattern)?;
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

/// What the givens show of the translation between two columns: on the symbols, and on the columns.
fn translation(rows: &[&[u16]], from: u16, to: u16, budget: &Budget) -> Result<[Permutation; 2], Miss> {
    let (mut symbols, mut cols) = (Permutation::new(rows.len()), Permutation::new(rows.len()));
    cols.insert(from, to)?;
    let (mut column_of, mut in_row, mut idle_rows) = (vec![UNKNOWN; rows.len()], Vec::new(), 0);
    for (visits, row) in rows.iter().cycle().enumerate() {
        if symbols.unknown == 0 || idle_rows == rows.len() {
            break;
        }
        if visits % 64 == 0 {
            budget.check()?;
        }
        let unknown = symbols.unknown + cols.unknown;
        in_row.extend(givens(row));
        in_row.iter().for_each(|&(col, symbol)| column_of[usize::from(symbol)] = col);
        for &(col, symbol) in &in_row {
            if let Some(&value) = row.get(usize::from(cols.image[usize::from(col)])).filter(|&&value| value != 0) {
                symbols.insert(symbol, value - 1)?;
            }
            let image = symbols.image[usize::from(symbol)];
            if let Some(&other) = column_of.get(usize::from(image)).filter(|&&other| other != UNKNOWN) {
                cols.insert(col, other)?;
            }
        }
        in_row.drain(..).for_each(|(_, symbol)| column_of[usize::from(symbol)] = UNKNOWN);
        idle_rows = if symbols.unknown + cols.unknown == unknown { idle_rows + 1 } else { 0 };
    }
    Ok([symbols, cols])
}

/// A permutation that is partly known.
struct Permutation {
    image: Vec<u16>,
    is_image: Vec<bool>,
    unknown: usize,
}

impl Permutation {
    fn new(size: usize) -> Self {
        Self { image: vec![UNKNOWN; size], is_image: vec![false; size], unknown: size }
    }

    #[inline]
    fn insert(&mut self, from: u16, to: u16) -> Result<(), Miss> {
        let image = &mut self.image[usize::from(from)];
        if *image != to {
            if *image != UNKNOWN || std::mem::replace(&mut self.is_image[usize::from(to)], true) {
                return Err(Miss::NoPattern);
            }
            (*image, self.unknown) = (to, self.unknown - 1);
        }
        Ok(())
    }
}
