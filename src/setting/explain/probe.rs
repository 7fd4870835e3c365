//! Testing one intersection of a line and a box, and saying why it does or does not remove anything.

use std::iter;

use super::{Candidate, Explainer, Step, Technique};
use crate::model::{Cell, House, Shape};

/// Why an intersection cannot be probed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProbeError {
    /// The houses are not a row or column, and then a box.
    #[error("a probe needs a row or column, and then a box")]
    NotLineAndBox,
    /// The symbol is not one of the grid's.
    #[error("there is no symbol {symbol}: they run from 1 to {side}")]
    NoSuchSymbol {
        /// The symbol asked for.
        symbol: u16,
        /// The largest symbol.
        side: usize,
    },
    /// A house is not in the grid.
    #[error("there is no {house}: rows, columns and boxes run from 1 to {side}")]
    NoSuchHouse {
        /// The house asked for.
        house: House,
        /// How many there are of each kind.
        side: usize,
    },
    /// The line does not pass through the box.
    #[error("{line} does not meet {in_box}; it meets {}", meets.iter().map(House::to_string).collect::<Vec<_>>().join(", "))]
    Apart {
        /// The line.
        line: House,
        /// The box asked for.
        in_box: House,
        /// The boxes that the line does meet.
        meets: Vec<House>,
    },
    /// The grid is a Latin square or a jigsaw.
    #[error("a probe needs a box, and this grid has none")]
    NoBoxes,
}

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
#[derive(Clone, Debug, PartialEq, Eq)]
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
        let shape = self.grid().shape();
        if !shape.has_boxes() {
            return Err(ProbeError::NoBoxes);
        }
        let shared_cells = shared_cells(shape, line, in_box)?;
        if !(1..=shape.side()).contains(&symbol.into()) {
            return Err(ProbeError::NoSuchSymbol { symbol, side: shape.side() });
        }
        let places = |house| shape.cells_of(house).filter(|&cell| self.candidates(cell).contains(&symbol));
        let (in_shared, in_rest_of_line): (Vec<_>, Vec<_>) = places(line).partition(|cell| shared_cells.contains(cell));
        let in_rest_of_box: Vec<_> = places(in_box).filter(|cell| !shared_cells.contains(cell)).collect();

        let mut cells = iter::chain(shape.cells_of(line), shape.cells_of(in_box));
        let verdict = if let Some(cell) = cells.find(|&cell| self.grid()[cell] == symbol) {
            Verdict::AlreadyPlaced(cell)
        } else if let Some(house) = [line, in_box].into_iter().find(|&house| places(house).next().is_none()) {
            Verdict::NoPlace(house)
        } else {
            let removes = |technique, houses: [House; 2], cells: &[Cell]| {
                let [deciding, removed] =
                    [&in_shared[..], cells].map(|cells| cells.iter().map(|&cell| Candidate { cell, symbol }));
                let step = Step::basic(technique, houses.into(), deciding).removing(removed);
                if cells.is_empty() { Verdict::NothingLeft } else { Verdict::Removes(step) }
            };
            match (&in_rest_of_line[..], &in_rest_of_box[..]) {
                (cells, []) => removes(Technique::Pointing, [in_box, line], cells),
                ([], cells) => removes(Technique::Claiming, [line, in_box], cells),
                _ => Verdict::PossibleOnBothSides,
            }
        };
        Ok(Intersection { symbol, line, in_box, shared_cells, in_shared, in_rest_of_line, in_rest_of_box, verdict })
    }
}

fn shared_cells(shape: Shape, line: House, in_box: House) -> Result<Vec<Cell>, ProbeError> {
    let (House::Row(line_index) | House::Col(line_index), House::Box(box_index)) = (line, in_box) else {
        return Err(ProbeError::NotLineAndBox);
    };
    if line_index.max(box_index) >= shape.side() {
        let house = if line_index >= shape.side() { line } else { in_box };
        return Err(ProbeError::NoSuchHouse { house, side: shape.side() });
    }
    let shared: Vec<_> = shape.cells_of(line).filter(|&cell| shape.box_of(cell) == box_index).collect();
    if shared.is_empty() {
        let mut meets: Vec<_> = shape.cells_of(line).map(|cell| House::Box(shape.box_of(cell))).collect();
        meets.dedup();
        return Err(ProbeError::Apart { line, in_box, meets });
    }
    Ok(shared)
}
