//! What one house shows by itself. Sets of symbols are bitsets, and every scan of them stops as early as it can.

use crate::engine::singles::Ones;
use crate::methods::stages::{FREE, Paths, members};
use crate::model::{Cell, House, Shape};

/// An open cell, whose candidates are the symbols in all three sets.
#[derive(Clone, Copy)]
pub(super) struct Blank<'a> {
    pub(super) cell: Cell,
    pub(super) sets: [&'a [u64]; 3],
}

impl Blank<'_> {
    /// Its candidates, from a word on.
    #[inline]
    pub(super) fn words(&self, from: usize) -> impl Iterator<Item = u64> {
        let [a, b, c] = self.sets.map(|set| &set[from..]);
        a.iter().zip(b).zip(c).map(|((a, b), c)| a & b & c)
    }

    /// The lowest candidate among these symbols, from a word on.
    #[inline]
    pub(super) fn first_among(&self, symbols: &[u64], from: usize) -> Option<usize> {
        first(self.words(from).zip(&symbols[from..]).map(|(own, symbols)| own & symbols)).map(|at| 64 * from + at)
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
    pub(super) fn of(
        shape: Shape,
        house: House,
        mut blanks: Vec<Blank>,
        missing: &[u64],
        allowed: u64,
    ) -> Option<Self> {
        let mut survey = Self { removals: Vec::new(), work: (2 * shape.side() + 20 * blanks.len()) as u64, allowed };
        let holders = survey.matching(&blanks, missing)?;
        if survey.spend(0) {
            survey.filter(|symbol| &blanks[usize::from(holders[symbol])], missing);
        }
        if let House::Box(_) = house {
            survey.intersect(house, &blanks, missing, |cell| House::Row(cell.row));
            blanks.sort_by_key(|blank| blank.cell.col);
            survey.intersect(house, &blanks, missing, |cell| House::Col(cell.col));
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

    /// For each missing symbol, its blank in a perfect matching, unless the work runs out.
    fn matching(&mut self, blanks: &[Blank], missing: &[u64]) -> Option<Vec<u16>> {
        let mut partners = [vec![FREE; blanks.len()], vec![FREE; 64 * missing.len()]];
        let (mut free, mut lowest, mut paths) = (missing.to_vec(), 0, Paths::default());
        for (root, blank) in blanks.iter().enumerate() {
            lowest += free[lowest..].iter().take_while(|&&word| word == 0).count();
            if let Some(symbol) = blank.first_among(&free, lowest) {
                (partners[0][root], partners[1][symbol]) = (symbol as u16, root as u16);
                toggle(&mut free, symbol);
            } else if self.spend(0) {
                // A free candidate ends the search, and is far quicker found than all are listed.
                let candidates = |at: usize| {
                    let all =
                        blanks[at].words(0).enumerate().flat_map(|(i, word)| Ones(word).map(move |bit| 64 * i + bit));
                    blanks[at].first_among(&free, lowest).into_iter().chain(all)
                };
                let symbol = paths.search(root, &partners[1], candidates)?;
                paths.flip(symbol, &mut partners);
                toggle(&mut free, symbol);
                self.spend(paths.followed * (8 + 4 * missing.len()) + 4 * paths.reached.len());
            }
        }
        partners.into_iter().nth(1)
    }

    /// All-different filtering. A symbol leads to the candidates of the blank that holds it, and a blank can only take
    /// symbols of the same strongly connected component: those that a pivot reaches, and that reach it.
    fn filter<'a>(&mut self, holder_of: impl Fn(usize) -> &'a Blank<'a>, missing: &[u64]) {
        let (words, mut left) = (missing.len(), missing.to_vec());
        while let Some(pivot) = first(left.iter().copied()) {
            let mut component = vec![0; words];
            toggle(&mut component, pivot);
            let (mut reached, mut followed) = (component.clone(), vec![0; words]);
            while let Some(symbol) = first(without(&reached, &followed)).filter(|_| reached != left) {
                toggle(&mut followed, symbol);
                let further = holder_of(symbol).words(0).zip(&left).map(|(own, left)| own & left);
                reached.iter_mut().zip(further).for_each(|(reached, further)| *reached |= further);
                self.spend(10 + 2 * words);
            }
            let (mut unsure, mut before): (Vec<usize>, _) = (members(&reached).skip(1).collect(), usize::MAX);
            while unsure.len() < before {
                before = unsure.len();
                unsure.retain(|&symbol| {
                    let returns = holder_of(symbol).first_among(&component, pivot / 64).is_some();
                    component[symbol / 64] |= u64::from(returns) << (symbol % 64);
                    !returns
                });
                if !self.spend(100 + 4 * before + 2 * words * unsure.len()) {
                    return;
                }
            }
            let others: Vec<u64> = without(missing, &component).collect();
            for blank in members(&component).take_while(|_| component != missing).map(&holder_of) {
                self.spend(2 * words);
                if blank.first_among(&others, 0).is_some() {
                    self.spend(8 * words);
                    self.removals.push((Scope::Cell(blank.cell), others.clone()));
                }
            }
            left = without(&left, &component).collect();
        }
    }

    /// Pointing and claiming: a symbol whose places all lie in one crossing house has no other place in that house.
    /// The blanks of each crossing house come together.
    fn intersect(&mut self, spared: House, blanks: &[Blank], missing: &[u64], crossing: impl Fn(Cell) -> House) {
        let (mut once, mut twice, mut segments) = (vec![0; missing.len()], vec![0; missing.len()], Vec::new());
        for segment in blanks.chunk_by(|a, b| crossing(a.cell) == crossing(b.cell)) {
            let mut symbols = vec![0; missing.len()];
            segment.iter().for_each(|blank| symbols.iter_mut().zip(blank.words(0)).for_each(|(all, own)| *all |= own));
            self.spend(segment.len() * (8 + missing.len()));
            for ((once, twice), symbols) in once.iter_mut().zip(&mut twice).zip(&symbols) {
                (*once, *twice) = (*once | symbols, *twice | *once & symbols);
            }
            if twice == missing {
                return;
            }
            segments.push((crossing(segment[0].cell), symbols));
        }
        for (house, symbols) in segments.into_iter().filter(|(_, symbols)| first(without(symbols, &twice)).is_some()) {
            self.removals.push((Scope::Outside { house, spared }, without(&symbols, &twice).collect()));
        }
    }
}

fn toggle(symbols: &mut [u64], symbol: usize) {
    symbols[symbol / 64] ^= 1 << (symbol % 64);
}

fn without(symbols: &[u64], others: &[u64]) -> impl Iterator<Item = u64> {
    symbols.iter().zip(others).map(|(symbols, others)| symbols & !others)
}

fn first(symbols: impl Iterator<Item = u64>) -> Option<usize> {
    symbols.enumerate().find_map(|(word, bits)| Some(64 * word + Ones(bits).next()?))
}
