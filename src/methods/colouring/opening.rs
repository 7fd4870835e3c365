//! What the givens leave open in a stack, and so whether colouring suits a grid, and which way round.

use std::ops::Range;

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

use super::band::MOST_ROWS;
use super::recipe::{Density, Recipe};
use super::sets::ColourSets;
use crate::model::Grid;

/// Lists must be this much longer in the transpose to be worth the copy.
const TURNING_GAIN: f64 = 1.05;

/// The vertices of a stack are its rows, and then its symbols.
pub(super) struct Opening {
    /// A row's blank columns, and the columns that lack a symbol.
    pub(super) allowed: ColourSets,
    /// The colours that would make good spares, which mostly given columns would not.
    pub(super) deck: Vec<usize>,
    pub(super) recipe: Recipe,
}

impl Opening {
    pub(super) fn of(stack: ArrayView2<u16>) -> Self {
        let (side, colours) = stack.dim();
        let mut allowed = ColourSets::full(2 * side, colours);
        let mut blanks_in = vec![side; colours];
        for (row, cells) in stack.rows().into_iter().enumerate() {
            for (colour, &given) in cells.iter().enumerate().filter(|cell| *cell.1 != 0) {
                allowed.remove(row, colour);
                allowed.remove(side + usize::from(given) - 1, colour);
                blanks_in[colour] -= 1;
            }
        }
        let most_blanks = blanks_in.iter().copied().max().unwrap_or(0);
        let deck: Vec<usize> = (0..colours).filter(|&colour| 2 * blanks_in[colour] >= most_blanks).collect();
        let [rows, symbols] = [0..side, side..2 * side].map(|vertices| density(&allowed, vertices, deck.len()));
        let recipe = Recipe::new(side / colours, deck.len(), Density { rows, symbols });
        Self { allowed, deck, recipe }
    }
}

/// The share of the colours that one of these vertices allows, if it is the end of a random edge.
fn density(allowed: &ColourSets, vertices: Range<usize>, colours: usize) -> f64 {
    let degrees = vertices.map(|vertex| allowed.len(vertex));
    let (edges, squares) = degrees.fold((0, 0), |(edges, squares), degree| (edges + degree, squares + degree * degree));
    if edges == 0 { 1.0 } else { (squares as f64 / (edges * colours) as f64).min(1.0) }
}

/// Whether to colour the transpose, or `None` if either way round some stack is unlikely to be finished.
pub(super) fn should_transpose(puzzle: &Grid) -> Option<bool> {
    let upright = shortest_lists(puzzle.view(), puzzle.shape().box_cols());
    let turned = shortest_lists(puzzle.view().reversed_axes(), puzzle.shape().box_rows());
    upright.or(turned).map(|_| turned > upright.map(|length| length * TURNING_GAIN))
}

/// The colours in the list of an edge, in the stack where they are fewest. `None` unless every stack is promising.
fn shortest_lists(cells: ArrayView2<u16>, width: usize) -> Option<f64> {
    if cells.nrows() / width > MOST_ROWS {
        return None;
    }
    let stacks: Vec<_> = cells.axis_chunks_iter(Axis(1), width).collect();
    let recipes = stacks.into_par_iter().map(|stack| Opening::of(stack).recipe);
    let lengths = recipes.map(|recipe| recipe.is_promising().then_some(recipe.list_length));
    lengths.try_reduce(|| f64::INFINITY, |a, b| Some(a.min(b)))
}
