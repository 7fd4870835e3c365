//! One grid on its way out.

use crate::formats::{Format, Puzzle, Symbols};
use crate::model::{Cell, Conditions, Grid, House, Placement, Rules, Shape};

/// A grid to write, with what some formats show beside it.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub(super) grid: &'a Grid,
    pub(super) givens: Option<&'a Grid>,
    pub(super) symbols: Symbols,
    pub(super) name: Option<&'a str>,
    pub(super) note: Option<&'a str>,
    pub(super) is_last: bool,
    pub(super) rules: &'a Rules,
    /// Those of a puzzle with candidates in its cells.
    pub(super) marks: Option<&'a Conditions>,
}

impl<'a> Entry<'a> {
    /// A grid in numbers from 1, all of whose filled cells are givens.
    pub fn new(grid: &'a Grid) -> Self {
        let (givens, symbols, name, note, is_last, marks) = Default::default();
        let rules = if grid.shape().has_boxes() { &Rules::Classic } else { &Rules::Latin };
        Self { grid, givens, symbols, name, note, is_last, rules, marks }
    }

    /// A puzzle as it was read, with its symbols, name, rules and candidates.
    pub fn of(puzzle: &'a Puzzle) -> Self {
        let marks = Some(&puzzle.conditions).filter(|conditions| !conditions.excluded.is_empty());
        Self {
            marks,
            ..Self::new(&puzzle.grid).symbols(puzzle.symbols).name(puzzle.name.as_deref()).rules(puzzle.rules())
        }
    }

    /// The rules, which must suit the grid's shape. Every format but `csv` and `npy` shows them.
    pub fn rules(self, rules: &'a Rules) -> Self {
        Self { rules, ..self }
    }

    /// The puzzle that the grid answers, so that `xlsx` and `png` can show solved cells apart.
    pub fn givens(self, puzzle: &'a Grid) -> Self {
        Self { givens: Some(puzzle).filter(|puzzle| puzzle.shape() == self.grid.shape()), ..self }
    }

    /// The alphabet for `grid`, `line`, `json`, `xlsx` and `png`. Letters that are too few for the grid are ignored.
    pub fn symbols(self, symbols: Symbols) -> Self {
        Self { symbols: symbols.reaching(self.grid.shape().side()), ..self }
    }

    /// The name of the sheet in `xlsx`.
    pub fn name(self, name: impl Into<Option<&'a str>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// What follows ` # ` in `line`.
    pub fn note(self, note: impl Into<Option<&'a str>>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// Promises that no grid follows, which spares `npy` and `json` a copy of their only one.
    pub(crate) fn last(self, is_last: bool) -> Self {
        Self { is_last, ..self }
    }

    /// What reading it back from this format would miss, and what to do about that.
    pub(crate) fn loss(&self, format: Format) -> Option<String> {
        match (self.rules, format) {
            (_, Format::Cnf) => None,
            _ if self.marks.is_some() && !self.shows_marks(format) => {
                Some("the candidates in the cells; --to grid keeps them".to_owned())
            }
            (rules, Format::Csv | Format::Npy | Format::Line | Format::Xlsx) if rules.regions().is_some() => {
                Some("the regions; read it with --regions, or write --to grid or json".to_owned())
            }
            (&Rules::Classic, _) => None,
            (rules, Format::Csv | Format::Npy) => Some(format!("the rules; read it with --rules {rules}")),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn shows_marks(&self, format: Format) -> bool {
        self.marks.is_some() && (format == Format::Grid || format == Format::Line && self.shape().side() == 9)
    }

    /// The title that announces the rules, unless they are classic.
    #[inline]
    pub(super) fn variant(&self) -> Option<String> {
        (*self.rules != Rules::Classic).then(|| self.rules.title())
    }

    /// A jigsaw's regions as a grid.
    pub(super) fn map(&self) -> Option<Grid> {
        let regions = self.rules.regions()?;
        Some(Grid::from_valid_cells(self.shape(), regions.cells().iter().map(|region| region + 1).collect()))
    }

    /// The symbols that a cell holds, or that its pencil marks leave it.
    pub(super) fn candidates(&self, cell: Cell) -> impl Iterator<Item = u16> {
        let is_marked = move |symbol| self.marks.is_none_or(|it| !it.excluded.contains(&Placement::new(cell, symbol)));
        let is_left = move |&symbol: &u16| self.grid[cell] == symbol || self.grid[cell] == 0 && is_marked(symbol);
        (1..=self.shape().side() as u16).filter(is_left)
    }

    /// Whether the top, bottom, left and right edges of a cell are those of a box, a region or the grid.
    pub(super) fn thick_edges(&self, Cell { row, col }: Cell) -> [bool; 4] {
        let (shape, side) = (self.shape(), self.shape().side());
        let area = |(row, col): (usize, usize)| {
            (row < side && col < side).then(|| match self.rules.regions() {
                Some(regions) => regions.cells()[row * side + col].into(),
                _ if !self.rules.has_boxes() => 0,
                _ => shape.box_of(Cell { row, col }),
            })
        };
        let beside = [(row.wrapping_sub(1), col), (row + 1, col), (row, col.wrapping_sub(1)), (row, col + 1)];
        beside.map(|other| area(other) != area((row, col)))
    }

    /// Whether a cell is on a diagonal or in a window.
    pub(super) fn is_tinted(&self, cell: Cell) -> bool {
        self.rules.houses_of(self.shape(), cell).any(|house| matches!(house, House::Diagonal(_) | House::Window(_)))
    }

    pub(crate) fn shape(&self) -> Shape {
        self.grid.shape()
    }

    pub(super) fn origin(&self, index: usize) -> Origin {
        match (self.grid.cells()[index], self.givens.unwrap_or(self.grid).cells()[index]) {
            (0, _) => Origin::Open,
            (_, 0) => Origin::Solved,
            _ => Origin::Given,
        }
    }
}

/// Where the content of a cell came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Open,
    Given,
    Solved,
}
