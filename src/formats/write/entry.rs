//! One grid on its way out.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::model::{Cell, Format, Grid, House, Placement, Puzzle, Rules, Shape, Symbols};

/// A puzzle to write, or a grid that answers it in full or in part.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub(super) grid: &'a Grid,
    pub(super) puzzle: Option<&'a Puzzle>,
    /// Present in an answer.
    pub(super) givens: Option<&'a Grid>,
    pub(super) symbols: Symbols,
    pub(super) name: Option<&'a str>,
    pub(super) note: Option<&'a str>,
    pub(super) is_last: bool,
    pub(super) is_bare: bool,
    pub(super) rules: &'a Rules,
    pub(super) place: Option<(&'a str, u64)>,
    /// Its status, whether it is unique, and the method.
    pub(super) outcome: (Option<&'a str>, Option<bool>, Option<&'a str>),
    pub(super) solution: Option<&'a Grid>,
    pub(super) rating: Option<f32>,
}

impl<'a> Entry<'a> {
    /// The puzzle itself, with all of its meaning.
    #[inline]
    pub fn of(puzzle: &'a Puzzle) -> Self {
        let entry = Self::new(&puzzle.grid).symbols(puzzle.symbols).rules(puzzle.rules());
        Self { puzzle: Some(puzzle), name: puzzle.name.as_deref(), ..entry }
    }

    /// A full or partial answer to a puzzle. In the puzzle's own format, it says only what the puzzle's input said.
    #[inline]
    pub fn answer(puzzle: &'a Puzzle, grid: &'a Grid) -> Self {
        Self { grid, ..Self::of(puzzle) }.givens(&puzzle.grid)
    }

    /// A grid in numbers from 1, under the rules that its shape implies.
    #[inline]
    pub fn new(grid: &'a Grid) -> Self {
        let (puzzle, givens, symbols, name, note, is_last, is_bare, place, outcome, solution, rating) =
            Default::default();
        let rules = if grid.shape().has_boxes() { &Rules::Classic } else { &Rules::Latin };
        Self { grid, puzzle, givens, symbols, name, note, is_last, is_bare, rules, place, outcome, solution, rating }
    }

    /// The rules, which must suit the grid's shape.
    pub fn rules(self, rules: &'a Rules) -> Self {
        Self { rules, ..self }
    }

    /// Makes it an answer to these givens, which drawings show apart from solved cells.
    pub fn givens(self, givens: &'a Grid) -> Self {
        Self { givens: Some(givens).filter(|givens| givens.shape() == self.grid.shape()), ..self }
    }

    /// The alphabet. Letters that are too few for the grid are ignored.
    #[inline]
    pub fn symbols(self, symbols: Symbols) -> Self {
        Self { symbols: symbols.reaching(self.grid.shape().side()), ..self }
    }

    /// What follows ` # ` in `line`, and the name in `pdf`.
    pub fn note(self, note: impl Into<Option<&'a str>>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// The input and the place in it from 1, for a record.
    pub fn source(self, source: &'a str, index: u64) -> Self {
        Self { place: Some((source, index)), ..self }
    }

    /// How solving it ended, for a record: the words of a report, and whether it has only one solution.
    pub fn outcome(self, status: &'a str, is_unique: Option<bool>, method: Option<&'a str>) -> Self {
        Self { outcome: (Some(status), is_unique, method), ..self }
    }

    /// A solution that goes with the puzzle, for a record and for the back of a book.
    pub fn solution(self, solution: &'a Grid) -> Self {
        Self { solution: Some(solution).filter(|solution| solution.shape() == self.shape()), ..self }
    }

    /// Its rating, for a book.
    pub fn rating(self, rating: impl Into<Option<f32>>) -> Self {
        Self { rating: rating.into(), ..self }
    }

    /// Promises that no grid follows, which spares `npy` and `json` a copy of their only one.
    pub(crate) fn last(self, is_last: bool) -> Self {
        Self { is_last, ..self }
    }

    /// The format to write it in if none is asked for.
    pub(crate) fn own_format(&self) -> Format {
        self.puzzle.map_or(Format::Csv, |puzzle| puzzle.format)
    }

    /// The cells alone, in numbers from 1.
    pub(super) fn stripped(&self) -> Self {
        Self { givens: self.givens, is_last: self.is_last, is_bare: true, ..Self::new(self.grid) }
    }

    /// The title that announces the rules, unless they are classic.
    #[inline]
    pub(super) fn variant(&self) -> Option<String> {
        (*self.rules != Rules::Classic).then(|| self.rules.title())
    }

    /// What the candidates in the puzzle's cells rule out.
    #[inline]
    pub(super) fn excluded(&self) -> &'a BTreeSet<Placement> {
        static NONE: BTreeSet<Placement> = BTreeSet::new();
        self.puzzle.and_then(|puzzle| puzzle.details.as_ref()).map_or(&NONE, |details| &details.conditions.excluded)
    }

    /// The symbols that the marks of a cell leave it.
    pub(super) fn unmarked(&self, cell: Cell) -> impl Iterator<Item = u16> {
        (1..=self.shape().side() as u16).filter(move |&it| !self.excluded().contains(&Placement::new(cell, it)))
    }

    /// The same for a blank, and otherwise its symbol.
    pub(super) fn candidates(&self, index: usize) -> impl Iterator<Item = u16> {
        self.unmarked(self.shape().cell_at(index)).filter(move |&it| [0, it].contains(&self.grid.cells()[index]))
    }

    /// The candidates to draw small, each with its column and row of three in its cell.
    pub(super) fn pencil_marks(&self) -> impl Iterator<Item = (Cell, u16, [usize; 2])> {
        let cells = self.marked_cells().filter(|&cell| self.shape().side() <= 9 && self.grid[cell] == 0);
        let place = |symbol: u16| [usize::from(symbol - 1) % 3, usize::from(symbol - 1) / 3];
        cells.flat_map(move |cell| self.unmarked(cell).map(move |symbol| (cell, symbol, place(symbol))))
    }

    /// Whether the top, bottom, left and right edges of a cell are those of a box, a region or the grid.
    pub(super) fn thick_edges(&self, Cell { row, col }: Cell) -> [bool; 4] {
        let (shape, side) = (self.shape(), self.shape().side());
        let area = |(row, col): (usize, usize)| match self.rules.regions() {
            _ if row >= side || col >= side => None,
            Some(regions) => Some(regions.cells()[row * side + col].into()),
            None => Some(if self.rules.has_boxes() { shape.box_of(Cell { row, col }) } else { 0 }),
        };
        let beside = [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)];
        beside.map(|other| area(other) != area((row, col)))
    }

    /// The same edges as lines between corners, each of which is the top left one of a cell.
    pub(super) fn thick_lines(&self, cell @ Cell { row, col }: Cell) -> impl Iterator<Item = [Cell; 2]> + use<> {
        let [right, below, far] = [(0, 1), (1, 0), (1, 1)].map(|(down, on)| Cell { row: row + down, col: col + on });
        let edges = [[cell, right], [below, far], [cell, below], [right, far]];
        edges.into_iter().zip(self.thick_edges(cell)).filter_map(|(edge, is_thick)| is_thick.then_some(edge))
    }

    /// Whether a cell is on a diagonal or in a window.
    pub(super) fn is_tinted(&self, cell: Cell) -> bool {
        self.rules.houses_of(self.shape(), cell).any(|house| matches!(house, House::Diagonal(_) | House::Window(_)))
    }

    pub(crate) fn shape(&self) -> Shape {
        self.grid.shape()
    }

    pub(super) fn origin(&self, cell: Cell) -> Origin {
        match (self.grid[cell], self.givens.unwrap_or(self.grid)[cell]) {
            (0, _) => Origin::Open,
            (_, 0) => Origin::Solved,
            _ => Origin::Given,
        }
    }
}

pub(super) fn cells(rows: Range<usize>, cols: Range<usize>) -> impl Iterator<Item = Cell> + Clone {
    rows.flat_map(move |row| cols.clone().map(move |col| Cell { row, col }))
}

/// Where the content of a cell came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Open,
    Given,
    Solved,
}
