//! DIMACS formulas for outside SAT solvers, in the encoding that the embedded one gets.

use std::io::{self, Write};

use super::{Entry, WriteError};
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::Cover;
use crate::engine::cover::cnf::{Encoder, Formula, variable};
use crate::engine::singles::Board;
use crate::model::{Conditions, Grid};

/// Candidates in a formula, which then takes several gigabytes of text.
const MAX_CANDIDATES: usize = 20_000_000;

pub(super) fn write(out: &mut impl Write, entry: &Entry<'_>) -> Result<(), WriteError> {
    let (puzzle, shape, name) = (entry.grid, entry.shape(), entry.variant().unwrap_or("Sudoku".to_owned()));
    let excluded = entry.marks.map(|marks| marks.excluded.clone()).unwrap_or_default();
    let conditions = Conditions { rules: entry.rules.clone(), excluded };
    let boxes = if shape.has_boxes() { format!(" with boxes of {shape}") } else { String::new() };
    let title = format!("c {name} of side {}{boxes}", shape.side());
    if let Err(clash) = puzzle.check().map_err(Into::into).and_then(|()| conditions.check(puzzle)) {
        return Ok(write!(out, "{title}\nc The puzzle is invalid: {clash}\np cnf 1 2\n1 0\n-1 0\n")?);
    }
    let cover = list_candidates(puzzle, &conditions).map_err(|limit| match limit {
        Limit::TooLarge => format!("`cnf` takes at most {MAX_CANDIDATES} candidates, and this puzzle has more"),
        _ => "there is not enough memory to list the candidates for `cnf`".to_owned(),
    });
    let cover = cover.map_err(WriteError::DoesNotFit)?;
    let (variables, clauses) = encode(&cover, |_| Ok(()))?;
    writeln!(out, "{title}\nc A line `c var V ROW COLUMN SYMBOL` says what V places when true; all count from 1.")?;
    writeln!(out, "c Givens have no variable. Variables above {} are auxiliary.", cover.options().len())?;
    for option in 0..cover.options().len() as u32 {
        let placed = cover.placement(option);
        writeln!(out, "c var {} {} {} {}", variable(option), placed.row + 1, placed.col + 1, placed.value())?;
    }
    writeln!(out, "p cnf {variables} {clauses}")?;
    encode(&cover, |literals| {
        literals.iter().try_for_each(|literal| write!(out, "{literal} "))?;
        out.write_all(b"0\n")
    })?;
    Ok(())
}

fn list_candidates(puzzle: &Grid, conditions: &Conditions) -> Result<Cover, Limit> {
    let budget = Budget::unlimited();
    let board = Board::new(puzzle, &budget)?.ok_or(Limit::Memory)?;
    let mut candidates = 0;
    for row in 0..puzzle.shape().side() {
        candidates += board.blank_columns(row).map(|col| board.count_candidates(row, col)).sum::<usize>();
        if candidates > MAX_CANDIDATES {
            return Err(Limit::TooLarge);
        }
    }
    Cover::new(puzzle, &board, conditions, &budget)
}

/// Passes on each clause, and returns the numbers of variables and clauses.
fn encode(cover: &Cover, write: impl FnMut(&[i32]) -> io::Result<()>) -> io::Result<(i32, usize)> {
    let mut text = Text { variables: cover.options().len() as i32, clauses: 0, write, written: Ok(()) };
    let mut encoder = Encoder::new(cover);
    while text.written.is_ok() && encoder.add_next(cover, &mut text).is_some() {}
    text.written.map(|()| (text.variables, text.clauses))
}

struct Text<W> {
    variables: i32,
    clauses: usize,
    write: W,
    written: io::Result<()>,
}

impl<W: FnMut(&[i32]) -> io::Result<()>> Formula for Text<W> {
    fn new_variable(&mut self) -> i32 {
        self.variables += 1;
        self.variables
    }

    fn add_clause(&mut self, literals: &[i32]) {
        self.clauses += 1;
        if self.written.is_ok() {
            self.written = (self.write)(literals);
        }
    }
}
