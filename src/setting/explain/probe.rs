//! Testing one intersection of a line and a box, and saying why it does or does not remove anything.

use super::{Explainer, Step, Technique, listed, sorted_set};
use crate::model::{BOX, COL, Cell, House, ROW};

/// Why an intersection cannot be probed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ProbeError(String);

/// One symbol where a line crosses a box.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Intersection {
    /// The symbol.
    pub symbol: u16,
    /// The row or column.
    pub line: House,
    /// The box.
    pub in_box: House,
    /// The cells that the two share.
    pub shared_cells: Vec<Cell>,
    /// Those of them where the symbol is possible.
    pub in_shared: Vec<Cell>,
    /// Where it is possible in the rest of the line.
    pub in_rest_of_line: Vec<Cell>,
    /// Where it is possible in the rest of the box.
    pub in_rest_of_box: Vec<Cell>,
    /// What follows.
    pub verdict: Verdict,
}

/// What an intersection removes, or why it removes nothing.
#[derive(Clone, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    /// Pointing or claiming applies.
    Removes(Step),
    /// This cell, in the line or the box, holds the symbol.
    AlreadyPlaced(Cell),
    /// The symbol is possible in the rest of the line and in the rest of the box.
    PossibleOnBothSides,
    /// The symbol is possible only in the shared cells.
    NothingLeft,
    /// The symbol has no place in this house, so the puzzle has no solution.
    NoPlace(House),
}

impl Explainer {
    /// Tests one symbol where a row or column crosses a box, on the grid as it stands.
    pub fn probe(&self, symbol: u16, line: House, in_box: House) -> Result<Intersection, ProbeError> {
        let (shape, side) = (self.grid().shape(), self.grid().shape().side());
        let missing = |house| format!("there is no {house}: rows, columns and boxes run from 1 to {side}");
        let (kind, line_index, box_index) = match (line, in_box) {
            _ if !shape.has_boxes() => Err("a probe needs a box, and this grid has none".into()),
            _ if !(1..=side).contains(&symbol.into()) => Err(format!("symbols run from 1 to {side}, not {symbol}")),
            (House::Row(index) | House::Col(index), _) if index >= side => Err(missing(line)),
            (_, House::Box(index)) if index >= side => Err(missing(in_box)),
            (House::Row(row), House::Box(index)) => Ok((ROW, row, index)),
            (House::Col(col), House::Box(index)) => Ok((COL, col, index)),
            _ => Err("a probe needs a row or column, and then a box".into()),
        }
        .map_err(ProbeError)?;
        let shared_cells: Vec<_> = shape.cells_of(line).filter(|&cell| shape.box_of(cell) == box_index).collect();
        if shared_cells.is_empty() {
            let met = sorted_set(shape.cells_of(line).map(|cell| House::Box(shape.box_of(cell))));
            return Err(ProbeError(format!("{line} does not meet {in_box}; it meets {}", listed(&met))));
        }
        let key = |kind, house| shape.constraint_key(kind, house, usize::from(symbol) - 1);
        let (of_line, of_box) = (key(kind, line_index), key(BOX, box_index));
        let places = |key| self.position.candidates(key, usize::MAX).into_iter().map(|candidate| candidate.cell());
        let (in_shared, in_rest_of_line): (Vec<_>, Vec<_>) = places(of_line).partition(|it| shared_cells.contains(it));
        let in_rest_of_box: Vec<_> = places(of_box).filter(|cell| !shared_cells.contains(cell)).collect();
        let removes = |technique, houses, key, other| {
            self.position.removal(technique, houses, &[key], &[other]).map_or(Verdict::NothingLeft, Verdict::Removes)
        };
        let holder = shape.cells_of(line).chain(shape.cells_of(in_box)).find(|&cell| self.grid()[cell] == symbol);
        let verdict = match (&in_shared[..], &in_rest_of_line[..], &in_rest_of_box[..]) {
            _ if let Some(cell) = holder => Verdict::AlreadyPlaced(cell),
            ([], [], _) => Verdict::NoPlace(line),
            ([], _, []) => Verdict::NoPlace(in_box),
            (_, _, []) => removes(Technique::Pointing, vec![in_box, line], of_box, of_line),
            (_, [], _) => removes(Technique::Claiming, vec![line, in_box], of_line, of_box),
            _ => Verdict::PossibleOnBothSides,
        };
        Ok(Intersection { symbol, line, in_box, shared_cells, in_shared, in_rest_of_line, in_rest_of_box, verdict })
    }
}
