//! The rules of Sudoku, checked from the cells alone. Nothing here is shared with the solver, so a fault in its
//! bookkeeping cannot also hide a wrong answer.
//!
//! A house is tested by making a mark for each of its symbols and counting the marks, with no branch.
//! Only a house that comes up short is read again to name the cells.

use std::fmt;

use rayon::prelude::*;

use super::{CELLS_PER_TASK, Cell, Grid, House, Problem, Rules, Shape, count_blanks};
use crate::simd::prefetch;

/// Columns checked together, so that each cache line of the grid is read once.
const STRIP: usize = 32;
/// Rows of a strip that are fetched before their turn.
const AHEAD: usize = 12;

/// Two cells of one house that hold the same symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.in_words(.symbol))]
#[non_exhaustive]
pub struct Clash {
    /// The earlier cell in reading order.
    pub first: Cell,
    /// The later cell.
    pub second: Cell,
    /// The symbol that both hold. It is `0` only after a fault in this library, when the house failed its test and no
    /// two cells could be named.
    pub symbol: u16,
    /// The house that they share.
    pub house: House,
}

impl Clash {
    pub(crate) fn in_words(&self, symbol: &dyn fmt::Display) -> String {
        let (kind, ..) = self.house.spelling();
        if self.symbol == 0 {
            return format!("{kind} {} failed the check, though no repeated symbol can be named", self.house);
        }
        format!("{} and {} both hold {symbol} in {kind} {}", self.first, self.second, self.house)
    }
}

/// Why a grid is not an answer to a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message shows what its fields are")]
pub enum AnswerError {
    /// The two grids have different boxes.
    #[error("the answer has boxes of {answer} and the puzzle of {puzzle}")]
    OtherShape { answer: Shape, puzzle: Shape },
    /// A cell is not filled.
    #[error("{0} is blank")]
    Blank(Cell),
    /// A cell differs from the puzzle's given.
    #[error("{cell} holds {found}, but the puzzle gives {given}")]
    GivenChanged { cell: Cell, given: u16, found: u16 },
    /// A cell holds a candidate that the problem rules out.
    #[error("{cell} holds {symbol}, which is ruled out there")]
    Excluded { cell: Cell, symbol: u16 },
    /// A symbol is repeated in a house.
    #[error(transparent)]
    Clash(#[from] Clash),
}

impl Grid {
    /// Checks that no house repeats a symbol. Blanks are ignored, and the grid need not be solvable.
    ///
    /// The clash reported is the first in the rows, then the columns, then the boxes.
    pub fn check(&self) -> Result<(), Clash> {
        let broken = self.broken_block((1, self.shape.side())).map(House::Row);
        let broken = broken.or_else(|| self.broken_column().map(House::Col));
        let broken = broken.or_else(|| self.broken_block(self.shape.boxes()?).map(House::Box));
        broken.map_or(Ok(()), |house| Err(self.clash_in(house)))
    }

    /// Checks that this grid is full, keeps every given of `puzzle` and breaks no rule.
    pub fn check_answer_to(&self, puzzle: &Grid) -> Result<(), AnswerError> {
        if self.shape != puzzle.shape {
            return Err(AnswerError::OtherShape { answer: self.shape, puzzle: puzzle.shape });
        }
        if self.is_small_answer_to(puzzle) {
            return Ok(());
        }
        let wrong = first_hit(self.shape.area().div_ceil(CELLS_PER_TASK), CELLS_PER_TASK, 0, &|piece, _| {
            let (start, end) = (piece * CELLS_PER_TASK, self.shape.area().min((piece + 1) * CELLS_PER_TASK));
            let pairs = self.cells()[start..end].iter().zip(&puzzle.cells()[start..end]);
            let mut verdicts = pairs.map(|(&found, &given)| (found == 0) | ((given != 0) & (given != found)));
            let fails = verdicts.clone().fold(false, |any, wrong| any | wrong);
            fails.then(|| start + verdicts.position(|wrong| wrong).unwrap_or(0))
        });
        let Some(index) = wrong else { return Ok(self.check()?) };
        let (cell, found, given) = (self.shape.cell_at(index), self.cells()[index], puzzle.cells()[index]);
        Err(if found == 0 { AnswerError::Blank(cell) } else { AnswerError::GivenChanged { cell, given, found } })
    }

    /// Lists hold millions of small grids, so those are first tested without threads or tables.
    #[inline]
    fn is_small_answer_to(&self, puzzle: &Grid) -> bool {
        match (self.shape.box_rows(), self.shape.box_cols()) {
            (3, 3) => is_answer::<9>(3, 3, self.cells(), puzzle.cells()),
            (4, 4) => is_answer::<16>(4, 4, self.cells(), puzzle.cells()),
            (height, width) => height * width <= 25 && is_answer::<25>(height, width, self.cells(), puzzle.cells()),
        }
    }

    fn broken_column(&self) -> Option<usize> {
        let (side, cells) = (self.shape.side(), self.cells());
        first_hit(side.div_ceil(STRIP), side * STRIP, 0, &|strip, _| {
            let (left, width) = (strip * STRIP, STRIP.min(side - strip * STRIP));
            // For each symbol, the columns that have it.
            let (mut columns, mut blanks) = (vec![0_u32; side + 1], 0);
            for start in (left..cells.len()).step_by(side) {
                prefetch(cells.get(start + AHEAD * side..start + AHEAD * side + 2 * STRIP).unwrap_or_default());
                let (row, columns) = (&cells[start..][..width], &mut columns[..]);
                let mut mark = |row: &[u16]| (0..row.len()).for_each(|col| columns[usize::from(row[col])] |= 1 << col);
                // The loop is unrolled for a whole strip.
                match row.as_array::<STRIP>() {
                    Some(whole) => mark(whole),
                    None => mark(row),
                }
                blanks += count_blanks(row);
            }
            let marked: u32 = columns[1..].iter().map(|columns| columns.count_ones()).sum();
            let clashes =
                |&col: &usize| self.clashes_in(House::Col(col), self.shape.cells_of(House::Col(col))).count() > 0;
            (marked as usize + blanks < side * width).then(|| (left..left + width).find(clashes).unwrap_or(left))
        })
    }

    /// The first among the rows or the boxes, which are so many cells high and wide.
    fn broken_block(&self, (height, width): (usize, usize)) -> Option<usize> {
        let side = self.shape.side();
        first_hit(side, side, side + 1, &|index, marks| {
            let corner = index / height * height * side + index % height * width;
            let mut blanks = 0;
            for row in 0..height {
                let cells = &self.cells()[corner + row * side..][..width];
                let (fours, rest) = cells.as_chunks::<4>();
                let mut mark = |&symbol: &u16| marks[usize::from(symbol)] = 1;
                fours.iter().for_each(|four| four.iter().for_each(&mut mark));
                rest.iter().for_each(mark);
                blanks += count_blanks(cells);
            }
            (take_marks(marks) + blanks < side).then_some(index)
        })
    }

    /// Each cell that repeats a symbol, with the one that held it last.
    fn clashes_in(&self, house: House, cells: impl IntoIterator<Item = Cell>) -> impl Iterator<Item = Clash> {
        let mut holder = vec![None; self.shape.side() + 1];
        cells.into_iter().filter_map(move |second| {
            let symbol = self[second];
            let first = holder[usize::from(symbol)].replace(second).filter(|_| symbol != 0)?;
            Some(Clash { first, second, symbol, house })
        })
    }

    /// Always a clash, so that a house that failed its test is never passed for want of a name.
    fn clash_in(&self, house: House) -> Clash {
        let (cells, corner) = (self.shape.cells_of(house), Cell { row: 0, col: 0 });
        self.clashes_in(house, cells).next().unwrap_or(Clash { first: corner, second: corner, symbol: 0, house })
    }

    #[inline]
    pub(super) fn check_extra_houses(&self, rules: &Rules) -> Result<(), Clash> {
        let mut houses = extra_houses(rules, self.shape).into_iter();
        houses.find_map(|(house, cells)| self.clashes_in(house, cells).next()).map_or(Ok(()), Err)
    }
}

impl Problem<'_> {
    /// Checks that no two givens clash under the rules.
    pub fn check(&self) -> Result<(), Clash> {
        self.givens().check().and_then(|()| self.givens().check_extra_houses(self.rules()))
    }

    /// Every clash: those of the rows, the columns, the boxes and then any other houses.
    pub fn clashes(&self) -> impl Iterator<Item = Clash> {
        let shape = self.shape();
        let kinds = [House::Row, House::Col, House::Box].into_iter().take(2 + usize::from(shape.has_boxes()));
        let usual = kinds.flat_map(move |kind| (0..shape.side()).map(kind));
        let houses = usual.map(move |house| (house, shape.cells_of(house).collect()));
        let houses = houses.chain(extra_houses(self.rules(), shape));
        houses.flat_map(|(house, cells)| self.givens().clashes_in(house, cells))
    }
}

/// A test of one piece of a grid, which gets spare bytes. It leaves them clear unless it has a hit.
type Test<'a> = dyn Fn(usize, &mut [u8]) -> Option<usize> + Sync + 'a;

/// The first hit among so many pieces of so many cells each.
fn first_hit(pieces: usize, cells_each: usize, spare_bytes: usize, test: &Test<'_>) -> Option<usize> {
    let tasks = (0..pieces).into_par_iter().with_min_len(CELLS_PER_TASK.div_ceil(cells_each));
    tasks.map_init(|| vec![0; spare_bytes], |marks, piece| test(piece, marks)).flatten_iter().min()
}

/// The cells of each house that rules add. The solver goes the other way, from a cell to its houses.
#[inline]
fn extra_houses(rules: &Rules, shape: Shape) -> Vec<(House, Vec<Cell>)> {
    let mut houses = Vec::new();
    if rules.has_diagonals() {
        houses.extend((0..2).map(House::Diagonal));
    }
    if rules.has_windows() {
        houses.extend((0..(shape.side().isqrt() - 1).pow(2)).map(House::Window));
    }
    let mut houses: Vec<_> = houses.into_iter().map(|house| (house, shape.cells_of(house).collect())).collect();
    if let Some(regions) = rules.regions() {
        let first = houses.len();
        houses.extend((0..shape.side()).map(|index| (House::Region(index), Vec::new())));
        for (index, &region) in regions.cells().iter().enumerate() {
            houses[first + usize::from(region)].1.push(shape.cell_at(index));
        }
    }
    houses
}

/// Whether the givens are kept and every house has every symbol, on a grid whose side is at most `MOST`.
#[inline(always)]
fn is_answer<const MOST: usize>(height: usize, width: usize, cells: &[u16], givens: &[u16]) -> bool {
    let side = height * width;
    let (cells, all) = (&cells[..side * side], (2_u32 << side) - 2);
    let (mut columns, mut lacking) = ([0; MOST], 0);
    for band in 0..width {
        let mut boxes = [0; MOST];
        for row in band * height..(band + 1) * height {
            let mut in_row = 0;
            for (stack, in_box) in boxes[..height].iter_mut().enumerate() {
                for col in stack * width..(stack + 1) * width {
                    let symbol = 1 << (cells[row * side + col] % 32);
                    (in_row, columns[col], *in_box) = (in_row | symbol, columns[col] | symbol, *in_box | symbol);
                }
            }
            lacking |= in_row ^ all;
        }
        lacking = boxes[..height].iter().fold(lacking, |lacking, symbols| lacking | symbols ^ all);
    }
    let is_changed =
        cells.iter().zip(givens).fold(false, |any, (&found, &given)| any | (given != 0) & (given != found));
    !is_changed && lacking == 0 && columns[..side].iter().all(|&symbols| symbols == all)
}

/// The number of different symbols marked. Clears the marks for the next house.
#[inline]
fn take_marks(marks: &mut [u8]) -> usize {
    let count: u16 = marks[1..].iter().map(|&mark| u16::from(mark)).sum();
    marks.fill(0);
    count.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::rng::Rng;
    use crate::testing::ruled::{share_a_house, small_rules, solutions_under};
    use crate::testing::{dig, full_grid};

    #[test]
    fn a_changed_cell_clashes_exactly_when_a_peer_holds_its_symbol() {
        let mut rng = Rng::new(1);
        let classic = [(2, 2), (2, 3), (3, 2), (3, 3), (7, 9), (13, 5), (3, 70)];
        let classic = classic.map(|(rows, cols)| (Shape::new(rows, cols).unwrap(), Rules::Classic));
        for (shape, rules) in small_rules().into_iter().chain(classic) {
            let full = (rules == Rules::Classic).then(|| full_grid(shape, &mut rng));
            let full = full.unwrap_or_else(|| solutions_under(&rules, &Grid::empty(shape), 1).remove(0));
            for _ in 0..if shape.side() <= 9 { 300 } else { 40 } {
                let mut grid = dig(&full, 0.7, &mut rng);
                let (cell, symbol) = (shape.cell_at(rng.below(shape.area())), rng.below(shape.side()) as u16 + 1);
                grid.set(cell, symbol).unwrap();
                let is_peer = |other| other != cell && share_a_house(shape, &rules, cell, other);
                let clashes = (0..shape.area()).any(|at| grid.cells()[at] == symbol && is_peer(shape.cell_at(at)));
                let clash = Problem::from(&grid).with_rules(rules.clone()).unwrap().check().err();
                let named = clash.map(|clash| (clash.symbol, [clash.first, clash.second].contains(&cell)));
                assert_eq!(named, clashes.then_some((symbol, true)), "{rules}\n{grid}");
                let changed = AnswerError::GivenChanged { cell, given: symbol, found: full[cell] };
                assert_eq!(full.check_answer_to(&grid).err(), (symbol != full[cell]).then_some(changed));
            }
        }
    }

    #[test]
    fn the_test_for_small_answers_agrees_with_the_general_one() {
        let mut rng = Rng::new(2);
        for (rows, cols) in [(2, 2), (2, 3), (3, 2), (3, 3), (4, 4), (3, 7), (5, 5)] {
            let shape = Shape::new(rows, cols).unwrap();
            for _ in 0..100 {
                let mut grid = full_grid(shape, &mut rng);
                let puzzle = dig(&grid, 0.99, &mut rng);
                assert!(grid.is_small_answer_to(&puzzle));
                // Two cells of a row or a column, or two whole rows, break only some kinds of house.
                let (side, [a, b]) = (shape.side(), [(); 2].map(|()| rng.below(shape.side())));
                match rng.below(3) {
                    0 => grid.cells_mut().swap(a, b),
                    1 => grid.cells_mut().swap(a * side, b * side),
                    _ => (0..side).for_each(|col| grid.cells_mut().swap(a * side + col, b * side + col)),
                }
                let keeps = grid.cells().iter().zip(puzzle.cells()).all(|(found, given)| [0, *found].contains(given));
                assert_eq!(grid.is_small_answer_to(&puzzle), keeps && grid.check().is_ok());
            }
        }
    }

    #[test]
    fn a_clash_in_an_answer_names_its_house() {
        let problem = Problem::from(Grid::empty(Shape::new(2, 2).unwrap())).with_rules(Rules::X).unwrap();
        let fault = |text: &str| problem.verify(&text.parse().unwrap()).unwrap_err().to_string();
        assert_eq!(fault("1234234134124123"), "r1c2 and r2c1 both hold 2 in box b1");
        assert_eq!(fault("1234341212343412"), "r1c1 and r3c1 both hold 1 in column c1");
        assert_eq!(fault("1234341221434321"), "r2c2 and r3c3 both hold 4 in diagonal d1");
        let unnamed = problem.givens().clash_in(House::Box(1)).to_string();
        assert_eq!(unnamed, "box b2 failed the check, though no repeated symbol can be named");
    }
}
