//! Patterns that the clues of a puzzle may keep.

use crate::model::Shape;

/// A way of turning the grid that maps clues to clues. It prints as and parses from its name in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Symmetry {
    /// The clues may lie anywhere.
    #[default]
    None,
    /// A half turn.
    Rotate180,
    /// A quarter turn.
    Rotate90,
    /// Left and right change places.
    Mirror,
    /// Rows and columns change places.
    Diagonal,
}

impl Symmetry {
    /// Whether whole orbits can add up to this many cells.
    pub(super) fn allows(self, shape: Shape, clues: usize) -> bool {
        let centre = shape.side() % 2;
        match self {
            Self::Rotate90 => clues % 4 <= centre,
            Self::Rotate180 | Self::Mirror => clues % 2 <= centre,
            Self::None | Self::Diagonal => true,
        }
    }

    /// The cells that are dug together with one, starting with itself.
    #[inline]
    pub(super) fn orbit(self, shape: Shape, index: usize) -> impl Iterator<Item = usize> + Clone {
        let image = move |&at: &usize| {
            let (side, last) = (shape.side(), shape.side() - 1);
            let next = match self {
                Self::None => at,
                Self::Rotate180 => shape.area() - 1 - at,
                Self::Rotate90 => at % side * side + last - at / side,
                Self::Mirror => at / side * side + last - at % side,
                Self::Diagonal => at % side * side + at / side,
            };
            (next != index).then_some(next)
        };
        std::iter::successors(Some(index), image)
    }
}
