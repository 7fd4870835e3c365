//! The rules besides "once in each row and column".
//!
//! A grid's [`Shape`] gives its boxes, or says that it has none. Rules may add *extra houses* to those.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;
use std::ops::Range;
use std::str::FromStr;
use std::sync::Arc;

use super::{Cell, House, Shape};

/// The kinds of constraint after the usual four belong to extra houses. A cell is in at most one house of each kind.
pub(crate) const EXTRA: usize = 4;
pub(crate) const KINDS: usize = 6;

/// Which houses must hold each symbol once, besides the rows and columns. It prints as its name in a report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// The boxes.
    #[default]
    Classic,
    /// The boxes and both long diagonals.
    X,
    /// The boxes, and windows of their size that stand one cell apart from each other and from the edge.
    Windoku,
    /// No others.
    Latin,
    /// Regions of any form, in place of the boxes.
    Jigsaw(Regions),
}

/// The regions of a jigsaw. Clones share their cells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions(Arc<[u16]>);

/// Why rules cannot be had, or do not suit a grid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RulesError {
    /// The word names no rules.
    #[error("`{0}` is not one of classic, x, windoku, latin; a jigsaw is given by its regions")]
    Unknown(String),
    /// A map of regions is not a square, or its regions are not all as large as its side.
    #[error("the map does not divide a square into regions that each have as many cells as its side")]
    UnevenRegions,
    /// The map of regions is for a grid of this other side.
    #[error("the regions are those of a {0}×{0} grid")]
    OtherSide(usize),
    /// The rules need boxes, and the grid has none.
    #[error("{0} needs boxes")]
    NoBoxes(&'static str),
    /// Windows are defined only for square boxes.
    #[error("Windoku needs square boxes")]
    OblongBoxes,
}

impl Regions {
    /// From any label for each cell, in reading order. The cells of a region need not touch.
    pub fn new(labels: impl IntoIterator<Item = impl Eq + Hash>) -> Result<Self, RulesError> {
        let (mut numbers, mut sizes) = (HashMap::new(), Vec::new());
        let number = |label| {
            let number = *numbers.entry(label).or_insert(sizes.len());
            sizes.resize(numbers.len(), 0);
            sizes[number] += 1;
            number as u16
        };
        let regions = labels.into_iter().map(number).collect();
        let is_even = Shape::without_boxes(sizes.len()).is_ok() && sizes.iter().all(|&size| size == sizes.len());
        if is_even { Ok(Self(regions)) } else { Err(RulesError::UnevenRegions) }
    }

    /// The region of each cell in reading order, numbered from 0 as they first appear.
    pub fn cells(&self) -> &[u16] {
        &self.0
    }

    /// The side of the grid.
    pub fn side(&self) -> usize {
        self.0.len().isqrt()
    }
}

impl Rules {
    /// The words that announce these rules in a file.
    pub fn title(&self) -> &'static str {
        match self {
            Self::Classic => "Classic Sudoku",
            Self::X => "Sudoku X",
            Self::Windoku => "Windoku",
            Self::Latin => "Latin square",
            Self::Jigsaw(_) => "Jigsaw Sudoku",
        }
    }

    /// The houses of a cell: its row, its column, its box if there are boxes, and then the extra ones.
    pub fn houses_of(&self, shape: Shape, cell: Cell) -> impl Iterator<Item = House> {
        let houses = self.houses_by_kind(shape, cell).into_iter().enumerate().skip(1);
        houses.filter_map(|(kind, index)| Some(self.house(kind, index?)))
    }

    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::X => "x",
            Self::Windoku => "windoku",
            Self::Latin => "latin",
            Self::Jigsaw(_) => "jigsaw",
        }
    }

    pub(crate) fn has_boxes(&self) -> bool {
        !matches!(self, Self::Latin | Self::Jigsaw(_))
    }

    /// The shape that a grid of this one has under these rules.
    pub(crate) fn fit(&self, shape: Shape) -> Result<Shape, RulesError> {
        match self {
            Self::Jigsaw(regions) if regions.side() != shape.side() => Err(RulesError::OtherSide(regions.side())),
            Self::Latin | Self::Jigsaw(_) => Ok(shape.boxless()),
            _ if !shape.has_boxes() => Err(RulesError::NoBoxes(self.title())),
            Self::Windoku if shape.box_rows() != shape.box_cols() => Err(RulesError::OblongBoxes),
            _ => Ok(shape),
        }
    }

    #[inline]
    pub(crate) fn extra_kinds(&self) -> Range<usize> {
        match self {
            Self::Classic | Self::Latin => EXTRA..EXTRA,
            Self::Windoku | Self::Jigsaw(_) => EXTRA..EXTRA + 1,
            Self::X => EXTRA..EXTRA + 2,
        }
    }

    /// The extra house of one of [`Self::extra_kinds`] that holds a cell.
    #[inline]
    pub(crate) fn extra_house_at(&self, shape: Shape, kind: usize, cell @ Cell { row, col }: Cell) -> Option<usize> {
        match self {
            Self::Classic | Self::Latin => None,
            Self::X => (col == if kind == EXTRA { row } else { shape.side() - 1 - row }).then_some(0),
            Self::Windoku => {
                let pitch = shape.box_rows() + 1;
                (row % pitch != 0 && col % pitch != 0).then(|| row / pitch * (pitch - 2) + col / pitch)
            }
            Self::Jigsaw(regions) => Some(regions.0[shape.index_of(cell)].into()),
        }
    }

    /// The house of each kind that holds a cell. For the cell's own kind, that is its row.
    pub(crate) fn houses_by_kind(&self, shape: Shape, cell: Cell) -> [Option<usize>; KINDS] {
        let extra = |kind| self.extra_kinds().contains(&kind).then(|| self.extra_house_at(shape, kind, cell))?;
        let in_box = shape.has_boxes().then(|| shape.box_of(cell));
        [Some(cell.row), Some(cell.row), Some(cell.col), in_box, extra(EXTRA), extra(EXTRA + 1)]
    }

    /// The public name of a house.
    pub(crate) fn house(&self, kind: usize, index: usize) -> House {
        match (kind, self) {
            (super::ROW, _) => House::Row(index),
            (super::COL, _) => House::Col(index),
            (super::BOX, _) => House::Box(index),
            (_, Self::X) => House::diagonal(kind - EXTRA),
            (_, Self::Windoku) => House::window(index),
            _ => House::region(index),
        }
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(word: &str) -> Result<Self, RulesError> {
        let mut named = [Self::Classic, Self::X, Self::Windoku, Self::Latin].into_iter();
        named.find(|rules| rules.name().eq_ignore_ascii_case(word)).ok_or_else(|| RulesError::Unknown(word.to_owned()))
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
