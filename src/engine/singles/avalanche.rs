//! Finishing whole symbols one after another, the nearest to done first.
//!
//! The cells that one fills are no longer options for the next, so what would take many sweeps can take one.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::Halt;
use super::board::{Board, ROWS};
use super::peel::Peeler;
use crate::engine::control::Budget;
use crate::simd::vectorised;

/// The symbols are taken in about this many batches, each with at least so many for a thread.
const BATCHES: usize = 64;
const SYMBOLS_PER_THREAD: usize = 4;
/// Blanks that make another thread worth while.
const BLANKS_PER_THREAD: usize = 1 << 14;
/// It pays while it fills one in this many of the blanks that it looks at...
const BLANKS_PER_SINGLE: usize = 4;
/// ...where a symbol that it does not finish counts as this many more...
const STALLED_SYMBOL: usize = 48;
/// ...and it may first look at this share of all of them for nothing.
const TRIAL_SHARE: usize = 64;

impl Board {
    /// Goes on for as long as it pays.
    pub(super) fn run_avalanche(&mut self, cells: &mut [u16], budget: &Budget) -> Result<(), Halt> {
        let symbols = (0..self.shape.side()).map(|symbol| (self.rows_lacking(symbol), symbol));
        let mut symbols: Vec<_> = symbols.filter(|&(rows, _)| rows > 0).collect();
        symbols.sort_unstable();
        let threads = rayon::current_num_threads().min(1 + self.blanks / BLANKS_PER_THREAD);
        let mut peelers: Vec<_> = (0..threads).map(|_| Peeler::default()).collect();
        let batch = (symbols.len() / BATCHES).max(SYMBOLS_PER_THREAD * threads);
        let (mut swept, mut revisits, mut left_behind, mut fresh) = (0, 0, 0, 0);
        let (mut spent, mut earned) = (0, self.blanks / TRIAL_SHARE);
        while swept < symbols.len() && spent <= earned {
            let (batch, next) = (swept..symbols.len().min(swept + batch), AtomicUsize::new(0));
            budget.check()?;
            let peel = |peeler: &mut Peeler| {
                let mut singles = Vec::new();
                while let Some(&(_, symbol)) = symbols[batch.clone()].get(next.fetch_add(1, Relaxed)) {
                    vectorised!(_ => peeler.peel(self, symbol, &mut singles));
                }
                singles
            };
            let placed = self.place(&peelers.par_iter_mut().map(peel).collect::<Vec<_>>(), cells)?;
            let mut open = 0;
            for (rows, symbol) in &mut symbols[batch.clone()] {
                open += std::mem::replace(rows, self.rows_lacking(*symbol));
                left_behind += *rows;
                spent += if *rows > 0 { STALLED_SYMBOL } else { 0 };
            }
            (swept, fresh, spent, earned) =
                (batch.end, fresh + placed, spent + open, earned + BLANKS_PER_SINGLE * placed);
            // Symbols that stalled hold the others up, and are tried again as often as the placements pay for.
            if 8 * placed < 7 * open && fresh >= left_behind && swept > revisits {
                let unswept = symbols.len() - swept;
                symbols.retain(|&(rows, _)| rows > 0);
                (swept, revisits, left_behind, fresh) = (0, symbols.len() - unswept, 0, 0);
            }
        }
        Ok(())
    }

    fn rows_lacking(&self, symbol: usize) -> usize {
        self.lines[ROWS].lacking.set(symbol).iter().map(|word| word.count_ones() as usize).sum()
    }
}
