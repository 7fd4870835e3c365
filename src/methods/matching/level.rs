//! Stage one when bands are only partly blank.
//!
//! A symbol may pair the boxes and the columns that lack it in any way, but each *slot*, the part of a column in a
//! box, must get as many symbols as it has blanks. From any pairing, symbols in crowded slots trade columns between
//! two of their boxes.

use std::ops::Range;

use ndarray::{ArrayViewMut2, Axis};

use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;

/// Trades to consider, for each blank of the stack.
const STEPS_PER_BLANK: usize = 4000;
/// The chance of a trade that makes things worse by one.
const UPHILL: f32 = 0.01;

/// A symbol that a box lacks.
struct Entry {
    value: u16,
    band: u16,
    col: u16,
    /// All the entries of this symbol.
    siblings: Range<u32>,
}

/// Writes into the blanks of each slot the symbols that it gets, in any order. False if the search is stuck.
pub(super) fn choose_columns(
    mut stack: ArrayViewMut2<u16>,
    height: usize,
    rng: &mut Rng,
    budget: &Budget,
) -> Result<bool, Limit> {
    let (side, width) = stack.dim();
    let (mut in_band, mut in_col) = (vec![false; (side + 1) * width], vec![false; (side + 1) * width]);
    let mut excess = vec![0_i32; width * width];
    for ((row, col), &value) in stack.indexed_iter() {
        in_band[usize::from(value) * width + row / height] = true;
        in_col[usize::from(value) * width + col] = true;
        excess[row / height * width + col] -= i32::from(value == 0);
    }
    let mut entries = Vec::new();
    for value in 1..=side {
        let lacking = |has: &[bool]| (0..width as u16).filter(|&at| !has[value * width + usize::from(at)]).collect();
        let (bands, mut cols): (Vec<u16>, Vec<u16>) = (lacking(&in_band), lacking(&in_col));
        rng.shuffle(&mut cols);
        let siblings = entries.len() as u32..(entries.len() + bands.len()) as u32;
        let entry = |(band, col)| Entry { value: value as u16, band, col, siblings: siblings.clone() };
        entries.extend(bands.into_iter().zip(cols).map(entry));
    }
    let Some(members) = level(&mut entries, excess, width, rng, budget)? else { return Ok(false) };
    for (mut cells, slots) in stack.axis_chunks_iter_mut(Axis(0), height).zip(members.chunks(width)) {
        for (cells, members) in cells.columns_mut().into_iter().zip(slots) {
            let blanks = cells.into_iter().filter(|cell| **cell == 0);
            blanks.zip(members).for_each(|(cell, &entry)| *cell = entries[entry as usize].value);
        }
    }
    Ok(true)
}

/// The entries of each slot, once none has too many. `excess` starts as that of the empty slots.
fn level(
    entries: &mut [Entry],
    mut excess: Vec<i32>,
    width: usize,
    rng: &mut Rng,
    budget: &Budget,
) -> Result<Option<Vec<Vec<u32>>>, Limit> {
    let slot = |band: u16, col: u16| usize::from(band) * width + usize::from(col);
    let mut members = vec![Vec::new(); excess.len()];
    for (number, entry) in (0..).zip(&*entries) {
        members[slot(entry.band, entry.col)].push(number);
        excess[slot(entry.band, entry.col)] += 1;
    }
    let mut is_listed: Vec<bool> = excess.iter().map(|&excess| excess > 0).collect();
    let mut crowded: Vec<usize> = (0..excess.len()).filter(|&slot| is_listed[slot]).collect();
    for step in 0..=STEPS_PER_BLANK * entries.len() + excess.len() {
        if crowded.is_empty() {
            return Ok(Some(members));
        }
        if step % (1 << 16) == 0 {
            budget.check()?;
        }
        let at = rng.below(crowded.len());
        let from = crowded[at];
        if excess[from] <= 0 {
            is_listed[crowded.swap_remove(at)] = false;
            continue;
        }
        let first = members[from][rng.below(members[from].len())];
        let a = &entries[first as usize];
        let second = a.siblings.start + rng.below(a.siblings.len()) as u32;
        let b = &entries[second as usize];
        let moves = [(first, from, slot(a.band, b.col)), (second, slot(b.band, b.col), slot(b.band, a.col))];
        // Half the rise in the sum of the squared excesses.
        let rise: i32 = moves.iter().map(|&(_, from, to)| excess[to] - excess[from] + 1).sum();
        if first == second || rise > 0 && rng.unit() >= UPHILL.powi(rise) {
            continue;
        }
        (entries[first as usize].col, entries[second as usize].col) = (b.col, a.col);
        for (entry, from, to) in moves {
            members[from].retain(|&member| member != entry);
            members[to].push(entry);
            (excess[from], excess[to]) = (excess[from] - 1, excess[to] + 1);
            if excess[to] > 0 && !std::mem::replace(&mut is_listed[to], true) {
                crowded.push(to);
            }
        }
    }
    Ok(None)
}
