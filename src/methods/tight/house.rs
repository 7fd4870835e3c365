//! What one house shows by itself. Sets of symbols are bitsets, and every scan of them stops as early as it can.

use crate::engine::singles::Ones;
use crate::model::{Cell, House, Shape};

/// In place of a blank.
const NOBODY: u16 = u16::MAX;

/// An open cell, whose candidates are the symbols in all three sets.
#[derive(Clone, Copy)]
pub(super) struct Blank<'a> {
    pub(super) cell: Cell,
    pub(super) sets: [&'a [u64]; 3],
}

impl Blank<'_> {
    #[inline]
    pub(super) fn word(&self, word: usize) -> u64 {
        self.sets[0][word] & self.sets[1][word] & self.sets[2][word]
    }

    /// The lowest candidate among these symbols, from a word on.
    #[inline]
    pub(super) fn first_among(&self, symbols: &[u64], from: usize) -> Option<usize> {
        (from..symbols.len()).find_map(|word| Some(64 * word + Ones(symbols[word] & self.word(word)).next()?))
    }

    #[inline]
    fn add_to(&self, symbols: &mut [u64]) {
        let [a, b, c] = self.sets;
        symbols.iter_mut().zip(a).zip(b).zip(c).for_each(|(((word, a), b), c)| *word |= a & b & c);
    }
}

/// The cells that lose some symbols.
pub(super) enum Scope {
    Cell(Cell),
    Outside { house: House, spared: House },
}

pub(super) struct Survey {
    pub(super) removals: Vec<(Scope, Vec<u64>)>,
    pub(super) work: u64,
    allowed: u64,
}

impl Survey {
    /// `None` if the blanks cannot take the missing symbols. Findings are incomplete if the allowed work runs out.
    pub(super) fn of(shape: Shape, house: House, blanks: Vec<Blank>, missing: &[u64], allowed: u64) -> Option<Self> {
        let mut survey = Self { removals: Vec::new(), work: (2 * shape.side() + 20 * blanks.len()) as u64, allowed };
        if let Some(holders) = survey.matching(&blanks, missing)? {
            survey.filter(|symbol| &blanks[usize::from(holders[symbol])], missing);
        }
        if let House::Box(_) = house {
            survey.intersect(house, &blanks, missing, |cell| House::Row(cell.row));
            let mut by_column = blanks;
            by_column.sort_by_key(|blank| blank.cell.col);
            survey.intersect(house, &by_column, missing, |cell| House::Col(cell.col));
        } else {
            survey.intersect(house, &blanks, missing, |cell| House::Box(shape.box_of(cell)));
        }
        Some(survey)
    }

    /// Counts work, and says whether there is any left.
    fn spend(&mut self, words: usize) -> bool {
        self.work += words as u64;
        self.work < self.allowed
    }

    /// For each missing symbol, its blank in a perfect matching. The inner `None` is for work that ran out.
    fn matching(&mut self, blanks: &[Blank], missing: &[u64]) -> Option<Option<Vec<u16>>> {
        let (mut holders, mut free, mut lowest) = (vec![NOBODY; 64 * missing.len()], missing.to_vec(), 0);
        for (root, blank) in blanks.iter().enumerate() {
            while free[lowest] == 0 {
                lowest += 1;
            }
            if let Some(symbol) = blank.first_among(&free, lowest) {
                holders[symbol] = root as u16;
                toggle(&mut free, symbol);
                continue;
            }
            // Breadth first: each blank reached, the symbol that it would give up, and to which earlier entry.
            let (mut reached, mut unreached, mut next) = (vec![(root, 0, 0)], missing.to_vec(), 0);
            let mut symbol = 'search: loop {
                let from = &blanks[reached.get(next)?.0];
                for (word, unreached) in unreached.iter_mut().enumerate() {
                    let fresh = from.word(word) & *unreached;
                    *unreached ^= fresh;
                    for symbol in Ones(fresh).map(|bit| 64 * word + bit) {
                        let holder = usize::from(holders[symbol]);
                        reached.push((holder, symbol, next));
                        if !self.spend(8 + 2 * missing.len()) {
                            return Some(None);
                        }
                        if let Some(symbol) = blanks[holder].first_among(&free, lowest) {
                            break 'search symbol;
                        }
                    }
                }
                next += 1;
            };
            toggle(&mut free, symbol);
            let mut entry = reached.len() - 1;
            while entry != 0 {
                holders[symbol] = reached[entry].0 as u16;
                (_, symbol, entry) = reached[entry];
            }
            holders[symbol] = root as u16;
        }
        Some(Some(holders))
    }

    /// All-different filtering. A symbol leads to the candidates of the blank that holds it, and a blank can only take
    /// symbols of the same strongly connected component: those that a pivot reaches, and that reach it.
    fn filter<'a>(&mut self, holder_of: impl Fn(usize) -> &'a Blank<'a>, missing: &[u64]) {
        let (words, mut left) = (missing.len(), missing.to_vec());
        while let Some(pivot) = { members(&left).next() } {
            let mut component = vec![0; words];
            toggle(&mut component, pivot);
            let (mut reached, mut followed) = (component.clone(), vec![0; words]);
            while let Some(symbol) = first_of_difference(&reached, &followed).filter(|_| reached != left) {
                toggle(&mut followed, symbol);
                holder_of(symbol).add_to(&mut reached);
                reached.iter_mut().zip(&left).for_each(|(reached, left)| *reached &= left);
                self.spend(10 + 2 * words);
            }
            let mut unsure: Vec<usize> = members(&reached).skip(1).collect();
            loop {
                let before = unsure.len();
                unsure.retain(|&symbol| {
                    let returns = holder_of(symbol).first_among(&component, pivot / 64).is_some();
                    component[symbol / 64] |= u64::from(returns) << (symbol % 64);
                    !returns
                });
                if !self.spend(100 + 4 * before + 2 * words * unsure.len()) {
                    return;
                }
                if unsure.len() == before {
                    break;
                }
            }
            let others: Vec<u64> = missing.iter().zip(&component).map(|(all, own)| all & !own).collect();
            if component != missing {
                for blank in members(&component).map(&holder_of) {
                    self.spend(2 * words);
                    if blank.first_among(&others, 0).is_some() {
                        self.spend(8 * words);
                        self.removals.push((Scope::Cell(blank.cell), others.clone()));
                    }
                }
            }
            left.iter_mut().zip(others).for_each(|(left, others)| *left &= others);
        }
    }

    /// Pointing and claiming: a symbol whose places all lie in one crossing house has no other place in that house.
    /// The blanks of each crossing house come together.
    fn intersect(&mut self, spared: House, blanks: &[Blank], missing: &[u64], crossing: impl Fn(Cell) -> House) {
        let (mut once, mut twice, mut segments) = (vec![0; missing.len()], vec![0; missing.len()], Vec::new());
        for segment in blanks.chunk_by(|a, b| crossing(a.cell) == crossing(b.cell)) {
            let mut symbols = vec![0; missing.len()];
            segment.iter().for_each(|blank| blank.add_to(&mut symbols));
            self.spend(segment.len() * (8 + missing.len()));
            for ((once, twice), symbols) in once.iter_mut().zip(&mut twice).zip(&symbols) {
                (*once, *twice) = (*once | symbols, *twice | *once & symbols);
            }
            if twice == missing {
                return;
            }
            segments.push((crossing(segment[0].cell), symbols));
        }
        for (house, mut symbols) in segments {
            symbols.iter_mut().zip(&twice).for_each(|(symbols, twice)| *symbols &= !twice);
            if members(&symbols).next().is_some() {
                self.removals.push((Scope::Outside { house, spared }, symbols));
            }
        }
    }
}

pub(super) fn contains(shape: Shape, house: House, cell: Cell) -> bool {
    [House::Row(cell.row), House::Col(cell.col), House::Box(shape.box_of(cell))].contains(&house)
}

#[inline]
fn toggle(symbols: &mut [u64], symbol: usize) {
    symbols[symbol / 64] ^= 1 << (symbol % 64);
}

#[inline]
fn members(symbols: &[u64]) -> impl Iterator<Item = usize> {
    symbols.iter().enumerate().flat_map(|(word, &bits)| Ones(bits).map(move |bit| 64 * word + bit))
}

#[inline]
fn first_of_difference(symbols: &[u64], without: &[u64]) -> Option<usize> {
    symbols.iter().zip(without).enumerate().find_map(|(word, (a, b))| Some(64 * word + Ones(a & !b).next()?))
}
