//! The geometry of a grid: box shape, cells and houses.

use std::fmt;
use std::num::NonZeroU16;
use std::str::FromStr;

/// The largest side accepted, which is a box of 128×128.
pub const MAX_SIDE: usize = 16_384;

/// Why a box shape was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShapeError {
    /// A box has fewer than two rows or columns.
    #[error("a box needs at least 2 rows and 2 columns")]
    TooSmall,
    /// The side is above [`MAX_SIDE`].
    #[error("a side of {0} is above the largest supported, {MAX_SIDE}")]
    TooLarge(usize),
    /// The text is neither `B` nor `RxC`.
    #[error("`{0}` is not a box shape: write 60, or 3x4 for 3 rows by 4 columns")]
    Unreadable(String),
}

/// The side of a grid, which is also its number of symbols, and its boxes if it has any.
///
/// ```
/// let shape: monster_sudoku::Shape = "3x4".parse()?;
/// assert_eq!(shape.side(), 12);
/// # Ok::<(), monster_sudoku::ShapeError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    side: usize,
    /// The rows and columns of one.
    boxes: Option<(NonZeroU16, NonZeroU16)>,
}

impl Shape {
    /// Boxes of `box_rows` by `box_cols` cells.
    pub fn new(box_rows: usize, box_cols: usize) -> Result<Self, ShapeError> {
        match box_rows.saturating_mul(box_cols) {
            _ if box_rows < 2 || box_cols < 2 => Err(ShapeError::TooSmall),
            side if side > MAX_SIDE => Err(ShapeError::TooLarge(side)),
            side => Ok(Self { side, boxes: NonZeroU16::new(box_rows as u16).zip(NonZeroU16::new(box_cols as u16)) }),
        }
    }

    /// A grid of any side without boxes, as of a Latin square or a jigsaw.
    pub fn without_boxes(side: usize) -> Result<Self, ShapeError> {
        match side {
            0..2 => Err(ShapeError::TooSmall),
            2..=MAX_SIDE => Ok(Self { side, boxes: None }),
            _ => Err(ShapeError::TooLarge(side)),
        }
    }

    /// Every shape with this side. The squarest come first, and wide boxes before tall ones.
    pub(crate) fn with_side(side: usize) -> impl Iterator<Item = Self> {
        let heights = (2..=side.isqrt()).rev().filter(move |&rows| side.is_multiple_of(rows));
        let both_ways = move |rows| [rows, side / rows].into_iter().take(if rows * rows == side { 1 } else { 2 });
        heights.flat_map(both_ways).filter_map(move |rows| Self::new(rows, side / rows).ok())
    }

    pub(crate) fn boxless(self) -> Self {
        Self { boxes: None, ..self }
    }

    /// The inverse of [`Self::box_rows`] and [`Self::box_cols`], with or without boxes.
    pub(crate) fn from_stored(box_rows: usize, box_cols: usize) -> Result<Self, ShapeError> {
        if box_rows == 1 { Self::without_boxes(box_cols) } else { Self::new(box_rows, box_cols) }
    }

    /// The rows and columns of a box, if there are boxes.
    #[inline]
    pub fn boxes(self) -> Option<(usize, usize)> {
        self.boxes.map(|(rows, cols)| (rows.get().into(), cols.get().into()))
    }

    /// False for a shape from [`Self::without_boxes`].
    #[inline]
    pub fn has_boxes(self) -> bool {
        self.boxes.is_some()
    }

    /// Rows in a box, which is also the number of boxes across the grid. Without boxes it is 1: a row
    /// then stands in for a box and asks nothing new, which lets bitsets treat every shape alike.
    #[inline]
    pub fn box_rows(self) -> usize {
        self.boxes().map_or(1, |(rows, _)| rows)
    }

    /// Columns in a box, which is also the number of boxes down the grid. Without boxes it is the side.
    #[inline]
    pub fn box_cols(self) -> usize {
        self.boxes().map_or(self.side, |(_, cols)| cols)
    }

    /// Cells in a row, column or box.
    #[inline]
    pub fn side(self) -> usize {
        self.side
    }

    /// Cells in the grid.
    #[inline]
    pub fn area(self) -> usize {
        self.side() * self.side()
    }

    /// The cell at a row-major index.
    #[inline]
    pub(crate) fn cell_at(self, index: usize) -> Cell {
        Cell { row: index / self.side(), col: index % self.side() }
    }

    /// The row-major index of a cell.
    #[inline]
    pub(crate) fn index_of(self, cell: Cell) -> usize {
        cell.row * self.side() + cell.col
    }

    /// The box that holds a cell. Boxes are numbered in reading order.
    #[inline]
    pub(crate) fn box_of(self, cell: Cell) -> usize {
        cell.row / self.box_rows() * self.box_rows() + cell.col / self.box_cols()
    }

    /// The cells of a house in reading order. Those of a region are for its [`Rules`](super::Rules) to say.
    pub(crate) fn cells_of(self, house: House) -> impl Iterator<Item = Cell> + Clone {
        let (side, rows, cols) = (self.side, self.box_rows(), self.box_cols());
        let (top, left, width) = match house {
            House::Row(row) => (row, 0, side),
            House::Col(col) => (0, col, 1),
            House::Box(at) => (at / rows * rows, at % rows * cols, cols),
            House::Window(at) => {
                let size = side.isqrt();
                (1 + at / (size - 1) * (size + 1), 1 + at % (size - 1) * (size + 1), size)
            }
            House::Diagonal(_) | House::Region(_) => (0, 0, 1),
        };
        (0..if let House::Region(_) = house { 0 } else { side }).map(move |step| match house {
            House::Diagonal(which) => Cell { row: step, col: if which == 0 { step } else { side - 1 - step } },
            _ => Cell { row: top + step / width, col: left + step % width },
        })
    }
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Self, ShapeError> {
        let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
        let number = |part: &str| part.trim().parse().map_err(|_| ShapeError::Unreadable(text.to_owned()));
        Self::new(number(rows)?, number(cols)?)
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.box_rows(), self.box_cols())
    }
}

/// A position in a grid. The fields count from 0; it prints from 1, as `r3c7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell {
    /// The row, from the top.
    pub row: usize,
    /// The column, from the left.
    pub col: usize,
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}c{}", self.row + 1, self.col + 1)
    }
}

/// Cells that hold each symbol once. The index counts from 0; it prints from 1, as `r3`, `c7` or `b8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum House {
    /// A row, from the top.
    Row(usize),
    /// A column, from the left.
    Col(usize),
    /// A box, in reading order.
    Box(usize),
    /// `d1`, which starts at the top left, or `d2`.
    Diagonal(usize),
    /// A window of a Windoku, in reading order: `w3`.
    Window(usize),
    /// A region of a jigsaw: `j5`.
    Region(usize),
}

impl House {
    /// Its noun, its letter and its index among its like.
    pub(crate) fn spelling(self) -> (&'static str, char, usize) {
        match self {
            Self::Row(index) => ("row", 'r', index),
            Self::Col(index) => ("column", 'c', index),
            Self::Box(index) => ("box", 'b', index),
            Self::Diagonal(index) => ("diagonal", 'd', index),
            Self::Window(index) => ("window", 'w', index),
            Self::Region(index) => ("region", 'j', index),
        }
    }
}

impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (_, letter, index) = self.spelling();
        write!(f, "{letter}{}", index + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_parse_and_refuse() {
        assert_eq!("3X4".parse(), Shape::new(3, 4));
        assert_eq!("128".parse::<Shape>().unwrap().side(), MAX_SIDE);
        assert_eq!("129".parse::<Shape>(), Err(ShapeError::TooLarge(16_641)));
        assert_eq!("1x9".parse::<Shape>(), Err(ShapeError::TooSmall));
        assert_eq!("3x".parse::<Shape>(), Err(ShapeError::Unreadable("3x".into())));
        assert!(matches!(Shape::new(usize::MAX, 2), Err(ShapeError::TooLarge(_))));
    }
}
