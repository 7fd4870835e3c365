//! Latin squares with many blanks, by a walk that treats rows, columns and symbols alike.
//!
//! A filled cell covers three *pairs*: its row and column, its row and symbol, its column and symbol. Two open pairs
//! that share a vertex name an option, which at worst evicts one other. Such steps leave as many holes as before, and
//! go in three directions where a Kempe chain has two, so givens seldom trap a hole before it meets another.

use super::stages::{Sets, Trial, pick_common};
use crate::engine::control::{Budget, Limit};
use crate::engine::rng::Rng;
use crate::model::Grid;

/// In place of the third vertex of a pair that a given covers.
const GIVEN: u16 = u16::MAX;

/// Steps in a walk before another hole has its turn.
const WALK: usize = 64;
/// One step in this many changes the direction of a walk.
const TURNS: usize = 8;
/// The steps allowed for any square, and for each of its cells.
const STEPS: usize = 16_000_000;
const STEPS_PER_CELL: usize = 200;
/// After this many cells' worth of steps with no hole filled, one is taken to be trapped.
const CELLS_PER_IDLE_STEP: usize = 16;

/// A row, a column and a symbol.
type Triple = [usize; 3];

/// A pair is named by the kind of vertex that it lacks.
struct Square {
    side: usize,
    /// For each kind of pair, the third vertex of those that are covered.
    third: [Vec<u16>; 3],
    /// For each kind of vertex, those of the next kind, and of the one after, with which it makes an open pair.
    open: [[Sets; 2]; 3],
    /// For each row.
    holes: Vec<u16>,
}

/// Takes a grid without boxes whose givens do not clash.
pub(crate) fn fill(puzzle: &Grid, seed: u64, budget: &Budget) -> Result<Grid, Limit> {
    let (side, area) = (puzzle.shape().side(), puzzle.shape().area());
    let _memory = budget.reserve(9 * area + 64 * side)?;
    let open = [(); 3].map(|()| [(); 2].map(|()| Sets::full(side, side)));
    let mut square = Square { side, third: [(); 3].map(|()| vec![0; area]), open, holes: vec![side as u16; side] };
    let mut trial = Trial::new(STEPS + STEPS_PER_CELL * area, Rng::new(seed), budget);
    for (row, cells) in puzzle.cells().chunks(side).enumerate() {
        budget.check()?;
        for (col, &value) in cells.iter().enumerate().filter(|(_, value)| **value != 0) {
            square.place([row, col, usize::from(value) - 1], |_| GIVEN);
        }
    }
    for (row, cells) in puzzle.cells().chunks(side).enumerate() {
        budget.check()?;
        for col in (0..side).filter(|&col| cells[col] == 0) {
            if let Some(symbol) = pick_common(square.open[0][1].of(row), square.open[1][0].of(col), &mut trial.rng) {
                square.place([row, col, symbol], |vertex| vertex as u16);
            }
        }
    }
    let (mut row, mut idle) = (0, 0);
    while let Some(next) = (row + 1..side).chain(0..=row).find(|&row| square.holes[row] > 0) {
        row = next;
        if idle > area / CELLS_PER_IDLE_STEP {
            square.evict_two(row, &mut trial.rng);
            idle = 0;
        }
        let steps = square.walk(row, &mut trial.rng);
        trial.spend(steps.unwrap_or(WALK))?;
        idle = if steps.is_some() { 0 } else { idle + WALK };
    }
    let value = |(&given, &symbol): (&u16, &u16)| if given == 0 { symbol + 1 } else { given };
    Ok(Grid::from_valid_cells(puzzle.shape(), puzzle.cells().iter().zip(&square.third[2]).map(value).collect()))
}

impl Square {
    /// A blank cell of a row that has one.
    fn hole(&self, row: usize, rng: &mut Rng) -> Triple {
        let blanks = self.open[0][0].of(row);
        [row, pick_common(blanks, blanks, rng).unwrap_or(0), 0]
    }

    /// Moves a hole about, if the row has one. Returns the steps that it took to fill, unless that failed.
    fn walk(&mut self, row: usize, rng: &mut Rng) -> Option<usize> {
        // The pair of `triple` that lacks the kind `lacking` is open.
        let (mut triple, mut lacking) = ((self.holes[row] > 0).then(|| self.hole(row, rng))?, 2);
        let mut end = rng.below(2);
        for step in 1..=WALK {
            let ends = [(lacking + 1) % 3, (lacking + 2) % 3];
            let choices = [self.open[ends[0]][1].of(triple[ends[0]]), self.open[ends[1]][0].of(triple[ends[1]])];
            if let Some(vertex) = pick_common(choices[0], choices[1], rng) {
                triple[lacking] = vertex;
                self.place(triple, |vertex| vertex as u16);
                return Some(step);
            }
            // Turning back is likely to undo the last step.
            end ^= usize::from(rng.below(TURNS) == 0);
            triple[lacking] = pick_common(choices[end], choices[end], rng)?;
            if let Some(rival) = self.rival(triple, ends[end]) {
                self.evict(rival);
                self.place(triple, |vertex| vertex as u16);
                triple = rival;
            }
            lacking = ends[1 - end];
        }
        None
    }

    /// Frees a trapped hole, at the price of one more: it takes a symbol from both its row and its column.
    fn evict_two(&mut self, row: usize, rng: &mut Rng) {
        let ([_, col, _], first) = (self.hole(row, rng), rng.below(self.side));
        for triple @ [.., symbol] in (first..self.side).chain(0..first).map(|symbol| [row, col, symbol]) {
            if !self.open[0][1].contains(row, symbol)
                && !self.open[1][0].contains(col, symbol)
                && let [Some(a), Some(b)] = [0, 1].map(|kind| self.rival(triple, kind))
            {
                self.evict(a);
                self.evict(b);
                return self.place(triple, |vertex| vertex as u16);
            }
        }
    }

    /// What covers one pair of a triple, unless it is a given.
    #[inline(always)]
    fn rival(&self, mut triple: Triple, kind: usize) -> Option<Triple> {
        let holder = self.third[kind][triple[(kind + 1) % 3] * self.side + triple[(kind + 2) % 3]];
        triple[kind] = holder.into();
        (holder != GIVEN).then_some(triple)
    }

    #[inline(always)]
    fn place(&mut self, triple: Triple, mark: impl Fn(usize) -> u16) {
        self.holes[triple[0]] -= 1;
        for [kind, next, last] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            self.third[kind][triple[next] * self.side + triple[last]] = mark(triple[kind]);
            self.open[kind][0].remove(triple[kind], triple[next]);
            self.open[kind][1].remove(triple[kind], triple[last]);
        }
    }

    #[inline(always)]
    fn evict(&mut self, triple: Triple) {
        self.holes[triple[0]] += 1;
        for [kind, next, last] in [[0, 1, 2], [1, 2, 0], [2, 0, 1]] {
            self.open[kind][0].insert(triple[kind], triple[next]);
            self.open[kind][1].insert(triple[kind], triple[last]);
        }
    }
}
