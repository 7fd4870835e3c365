//! DIMACS formulas for outside SAT solvers.
//!
//! A variable puts one candidate in one blank. Each blank, and each symbol that a house lacks, takes exactly one of
//! its variables. "At most one" is a clause for each pair in a small group and a sequential counter in a large one.

use std::io::{self, Write};

use super::WriteError;
use crate::grid::{Cell, Grid, House, Shape};

/// Candidates in a formula, which then takes about 5 GB of text.
const MAX_CANDIDATES: usize = 20_000_000;
/// The largest group for which pairs take no more clauses than a counter would, give or take a few.
const PAIRWISE: usize = 8;

pub(super) fn write(out: &mut impl Write, puzzle: &Grid) -> Result<(), WriteError> {
    let shape = puzzle.shape();
    let title = format!("c Sudoku of side {} with boxes of {shape}", shape.side());
    if let Err(clash) = puzzle.check() {
        return Ok(write!(out, "{title}\nc The puzzle is invalid: {clash}\np cnf 1 2\n1 0\n-1 0\n")?);
    }
    let formula = Formula::new(puzzle)?;
    let (mut variables, mut clauses) = (formula.symbols.len(), 0);
    formula.for_each_group(|group| {
        let (helpers, exclusions) = match group.len() {
            size @ ..=PAIRWISE => (0, size * size.saturating_sub(1) / 2),
            size => (size - 1, 3 * size - 4),
        };
        (variables, clauses) = (variables + helpers, clauses + 1 + exclusions);
        Ok(())
    })?;
    writeln!(out, "{title}\nc A line `c var V ROW COLUMN SYMBOL` says what V places when true; all count from 1.")?;
    writeln!(out, "c Givens have no variable. Variables above {} are auxiliary.", formula.symbols.len())?;
    for index in 0..shape.area() {
        let Cell { row, col } = shape.cell_at(index);
        for (variable, symbol) in formula.candidates(index) {
            writeln!(out, "c var {variable} {} {} {symbol}", row + 1, col + 1)?;
        }
    }
    writeln!(out, "p cnf {variables} {clauses}")?;
    let mut last_variable = formula.symbols.len();
    Ok(formula.for_each_group(|group| exactly_one(out, group, &mut last_variable))?)
}

struct Formula<'a> {
    puzzle: &'a Grid,
    /// The symbol of each variable, cell after cell.
    symbols: Vec<u16>,
    /// Where each cell's run begins in `symbols`.
    starts: Vec<u32>,
}

impl<'a> Formula<'a> {
    fn new(puzzle: &'a Grid) -> Result<Self, WriteError> {
        let shape = puzzle.shape();
        let (side, words) = (shape.side(), shape.side().div_ceil(64));
        let sets_of = |index: usize| {
            let cell = shape.cell_at(index);
            [cell.row, side + cell.col, 2 * side + shape.box_of(cell)].map(|house| house * words)
        };
        let mut missing = vec![u64::MAX; 3 * side * words];
        missing.chunks_mut(words).for_each(|set| set[words - 1] >>= words * 64 - side);
        for (index, &symbol) in puzzle.cells().iter().enumerate().filter(|&(_, &symbol)| symbol != 0) {
            let bit = usize::from(symbol) - 1;
            sets_of(index).into_iter().for_each(|set| missing[set + bit / 64] &= !(1 << (bit % 64)));
        }
        let (mut symbols, mut starts) = (Vec::new(), vec![0]);
        for (index, &given) in puzzle.cells().iter().enumerate() {
            if given == 0 {
                let [row, col, area] = sets_of(index);
                for word in 0..words {
                    let mut bits = missing[row + word] & missing[col + word] & missing[area + word];
                    while bits != 0 {
                        symbols.push((word * 64) as u16 + bits.trailing_zeros() as u16 + 1);
                        bits &= bits - 1;
                    }
                }
            }
            if symbols.len() > MAX_CANDIDATES {
                let reason = format!("`cnf` takes at most {MAX_CANDIDATES} candidates, and this puzzle has more");
                return Err(WriteError::DoesNotFit(reason));
            }
            starts.push(symbols.len() as u32);
        }
        Ok(Self { puzzle, symbols, starts })
    }

    /// The variables of a cell, each with its symbol.
    fn candidates(&self, index: usize) -> impl Iterator<Item = (usize, u16)> {
        (self.starts[index] as usize..self.starts[index + 1] as usize).map(|at| (at + 1, self.symbols[at]))
    }

    /// Visits each set of variables of which exactly one is true. An empty set means that there is no solution.
    fn for_each_group(&self, mut visit: impl FnMut(&[usize]) -> io::Result<()>) -> io::Result<()> {
        let (shape, cells) = (self.puzzle.shape(), self.puzzle.cells());
        for index in (0..shape.area()).filter(|&index| cells[index] == 0) {
            visit(&self.candidates(index).map(|(variable, _)| variable).collect::<Vec<_>>())?;
        }
        let mut places = vec![Vec::new(); shape.side() + 1];
        for house in houses(shape) {
            let mut given = vec![false; shape.side() + 1];
            for index in shape.cells_of(house).map(|cell| shape.index_of(cell)) {
                given[usize::from(cells[index])] = true;
                self.candidates(index).for_each(|(variable, symbol)| places[usize::from(symbol)].push(variable));
            }
            for symbol in (1..=shape.side()).filter(|&symbol| !given[symbol]) {
                visit(&places[symbol])?;
                places[symbol].clear();
            }
        }
        Ok(())
    }
}

fn houses(shape: Shape) -> impl Iterator<Item = House> {
    [House::Row, House::Col, House::Box].into_iter().flat_map(move |kind| (0..shape.side()).map(kind))
}

fn exactly_one(out: &mut impl Write, group: &[usize], last_variable: &mut usize) -> io::Result<()> {
    group.iter().try_for_each(|variable| write!(out, "{variable} "))?;
    out.write_all(b"0\n")?;
    for (position, variable) in group.iter().enumerate() {
        if group.len() <= PAIRWISE {
            group[..position].iter().try_for_each(|earlier| writeln!(out, "-{earlier} -{variable} 0"))?;
            continue;
        }
        // Each auxiliary variable says that one of the group so far is true.
        let (before, so_far) = (*last_variable, *last_variable + 1);
        if position > 0 {
            writeln!(out, "-{before} -{variable} 0")?;
        }
        if position + 1 < group.len() {
            *last_variable = so_far;
            writeln!(out, "-{variable} {so_far} 0")?;
            if position > 0 {
                writeln!(out, "-{before} {so_far} 0")?;
            }
        }
    }
    Ok(())
}
