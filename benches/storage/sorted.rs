//! A sorted array of the missing symbols of each house. A question intersects three of them.

use monster_sudoku::Grid;

use super::singles::{Place, Storage};

pub(super) struct SortedHouses {
    missing: Vec<Vec<u16>>,
}

impl Storage for SortedHouses {
    fn new(puzzle: &Grid) -> Self {
        let (shape, cells) = (puzzle.shape(), puzzle.view());
        let (side, boxes) = (shape.side(), cells.exact_chunks((shape.box_rows(), shape.box_cols())));
        let houses = cells.exact_chunks((1, side)).into_iter().chain(cells.exact_chunks((side, 1))).chain(boxes);
        let missing = houses.map(|house| {
            let mut seen = vec![false; side + 1];
            house.for_each(|&symbol| seen[usize::from(symbol)] = true);
            (1..=side as u16).filter(|&symbol| !seen[usize::from(symbol)]).collect()
        });
        Self { missing: missing.collect() }
    }

    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>) {
        let [row, col, area] = blank.houses().map(|house| &self.missing[house]);
        let (mut in_row, mut in_col) = (0, 0);
        while let (Some(&a), Some(&b)) = (row.get(in_row), col.get(in_col)) {
            // Few symbols are in both, so a search of the third array beats a second merge.
            if a == b && area.binary_search(&a).is_ok() {
                found.push(a);
            }
            in_row += usize::from(a <= b);
            in_col += usize::from(b <= a);
        }
    }

    fn place(&mut self, blank: Place, symbol: u16) {
        for house in blank.houses() {
            if let Ok(position) = self.missing[house].binary_search(&symbol) {
                self.missing[house].remove(position);
            }
        }
    }
}
