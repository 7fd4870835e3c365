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
pub(crate) const KINDS: usize = 8;

/// Which houses must hold each symbol once, besides the rows and columns.
///
/// It prints as, and parses from, a list of names such as `x,windoku`.
///
/// ```
/// use monster_sudoku::Rules;
///
/// assert_eq!("windoku,x".parse(), Ok(Rules::X.and(Rules::Windoku)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    boxes: bool,
    diagonals: bool,
    windows: bool,
    regions: Option<Regions>,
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
    NoBoxes(String),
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

#[expect(non_upper_case_globals, reason = "they are the kinds of Sudoku, and read as variants do")]
impl Rules {
    /// The boxes.
    pub const Classic: Self = Self { boxes: true, diagonals: false, windows: false, regions: None };
    /// The boxes and both long diagonals.
    pub const X: Self = Self { boxes: true, diagonals: true, windows: false, regions: None };
    /// The boxes, and windows of their size that stand one cell apart from each other and from the edge.
    pub const Windoku: Self = Self { boxes: true, diagonals: false, windows: true, regions: None };
    /// No others.
    pub const Latin: Self = Self { boxes: false, diagonals: false, windows: false, regions: None };

    /// Regions of any form, in place of the boxes.
    pub fn jigsaw(regions: Regions) -> Self {
        Self { regions: Some(regions), ..Self::Latin }
    }

    /// The further houses of both. There are boxes only if both have them, and the regions of `other` come first.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            boxes: self.boxes && other.boxes,
            diagonals: self.diagonals || other.diagonals,
            windows: self.windows || other.windows,
            regions: other.regions.or(self.regions),
        }
    }

    /// False for a Latin square and a jigsaw.
    pub fn has_boxes(&self) -> bool {
        self.boxes
    }

    /// Whether the two long diagonals are houses.
    pub fn has_diagonals(&self) -> bool {
        self.diagonals
    }

    /// Whether the windows of a Windoku are houses.
    pub fn has_windows(&self) -> bool {
        self.windows
    }

    /// Those of a jigsaw.
    #[inline]
    pub fn regions(&self) -> Option<&Regions> {
        self.regions.as_ref()
    }

    /// The name of each combination. Checkpoints store its position.
    pub(crate) const NAMES: [&str; 12] = [
        "classic",
        "x",
        "windoku",
        "latin",
        "jigsaw",
        "x,windoku",
        "x,latin",
        "windoku,latin",
        "x,windoku,latin",
        "x,jigsaw",
        "windoku,jigsaw",
        "x,windoku,jigsaw",
    ];

    #[inline]
    pub(crate) fn name(&self) -> &'static str {
        let positions = match self.regions {
            _ if self.boxes => [0, 1, 2, 5],
            None => [3, 6, 7, 8],
            Some(_) => [4, 9, 10, 11],
        };
        Self::NAMES[positions[usize::from(self.diagonals) + 2 * usize::from(self.windows)]]
    }

    /// The words that announce these rules in a file.
    pub fn title(&self) -> String {
        let title = |name| match name {
            "x" => "Sudoku X",
            "windoku" => "Windoku",
            "latin" => "Latin square",
            "jigsaw" => "Jigsaw Sudoku",
            _ => "Classic Sudoku",
        };
        Vec::from_iter(self.name().split(',').map(title)).join(" + ")
    }

    /// The houses of a cell: its row, its column, its box if there are boxes, and then the extra ones.
    pub fn houses_of(&self, shape: Shape, cell: Cell) -> impl Iterator<Item = House> {
        let usual = [House::Row(cell.row), House::Col(cell.col), House::Box(shape.box_of(cell))];
        let extra = move |kind| Some(self.house(kind, self.extra_house_at(shape, kind, cell)?));
        usual.into_iter().take(2 + usize::from(shape.has_boxes())).chain(self.extra_kinds().filter_map(extra))
    }

    /// The shape that a grid of this one has under these rules: without its boxes, if they have none.
    pub fn fit(&self, shape: Shape) -> Result<Shape, RulesError> {
        let (side, size) = (shape.side(), shape.side().isqrt());
        let is_square = if self.boxes { shape.boxes() == Some((size, size)) } else { size * size == side };
        match self.regions() {
            Some(regions) if regions.side() != side => Err(RulesError::OtherSide(regions.side())),
            _ if self.boxes && !shape.has_boxes() => Err(RulesError::NoBoxes(self.title())),
            _ if self.windows && !is_square => Err(RulesError::OblongBoxes),
            _ => Ok(if self.boxes { shape } else { shape.boxless() }),
        }
    }

    /// The diagonals, the windows and the regions, as far as there are any. Checkpoints store these numbers.
    #[inline]
    pub(crate) fn extra_kinds(&self) -> Range<usize> {
        EXTRA..EXTRA + 2 * usize::from(self.diagonals) + usize::from(self.windows) + usize::from(self.regions.is_some())
    }

    /// The extra house of one of [`Self::extra_kinds`] that holds a cell.
    #[inline]
    pub(crate) fn extra_house_at(&self, shape: Shape, kind: usize, cell @ Cell { row, col }: Cell) -> Option<usize> {
        match self.house(kind, 0) {
            House::Diagonal(which) => (col == if which == 0 { row } else { shape.side() - 1 - row }).then_some(0),
            House::Window(_) => {
                let pitch = 1 + if self.boxes { shape.box_rows() } else { shape.side().isqrt() };
                (row % pitch != 0 && col % pitch != 0).then(|| row / pitch * (pitch - 2) + col / pitch)
            }
            _ => Some(self.regions()?.0[shape.index_of(cell)].into()),
        }
    }

    /// The public name of a house.
    #[inline]
    pub(crate) fn house(&self, kind: usize, index: usize) -> House {
        match kind {
            super::ROW => House::Row(index),
            super::COL => House::Col(index),
            super::BOX => House::Box(index),
            _ if self.diagonals && kind < EXTRA + 2 => House::Diagonal(kind - EXTRA),
            _ if self.regions.is_some() && kind + 1 == self.extra_kinds().end => House::Region(index),
            _ => House::Window(index),
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Self::Classic
    }
}

impl FromStr for Rules {
    type Err = RulesError;

    fn from_str(list: &str) -> Result<Self, RulesError> {
        list.split([',', '+']).map(str::trim).try_fold(Self::Classic, |so_far, word| {
            let mut named = [Self::Classic, Self::X, Self::Windoku, Self::Latin].into_iter();
            let rules = named.find(|rules| rules.name().eq_ignore_ascii_case(word));
            Ok(so_far.and(rules.ok_or_else(|| RulesError::Unknown(word.to_owned()))?))
        })
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
