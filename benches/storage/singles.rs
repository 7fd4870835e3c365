//! The singles loop that every way of storing candidates runs.

use monster_sudoku::{Grid, Shape};

/// A way of storing candidates.
pub(super) trait Storage {
    fn new(puzzle: &Grid) -> Self;

    /// Appends the candidates of a blank to `found`.
    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>);

    fn place(&mut self, blank: Place, symbol: u16);

    /// Roughly what [`Self::new`] will allocate, so that a size can be skipped beforehand.
    fn bytes_needed(shape: Shape) -> usize {
        shape.area() * size_of::<u16>()
    }
}

/// A cell with its row, column and box, numbered through all three kinds of house.
#[derive(Clone, Copy)]
pub(super) struct Place([u16; 3]);

impl Place {
    /// Every cell of a grid with what it holds, in reading order.
    pub(super) fn all(grid: &Grid) -> impl Iterator<Item = (Self, u16)> {
        let shape = grid.shape();
        let (side, height, width) = (shape.side() as u16, shape.box_rows() as u16, shape.box_cols() as u16);
        grid.cells().chunks(shape.side()).zip(0..).flat_map(move |(cells, row)| {
            let place = move |col: u16| Self([row, side + col, 2 * side + row / height * height + col / width]);
            cells.iter().zip(0..).map(move |(&symbol, col)| (place(col), symbol))
        })
    }

    pub(super) fn houses(self) -> [usize; 3] {
        self.0.map(usize::from)
    }

    pub(super) fn row_and_col(self, shape: Shape) -> (usize, usize) {
        (usize::from(self.0[0]), usize::from(self.0[1]) - shape.side())
    }

    pub(super) fn index(self, shape: Shape) -> usize {
        let (row, col) = self.row_and_col(shape);
        row * shape.side() + col
    }
}

/// Places naked and hidden singles until there are none, and returns the cells.
///
/// It sweeps the rows, the columns and the boxes in turn, and asks for the candidates of each blank once a sweep.
/// Before each house, `go_on` hears how many blanks the sweep began with. If it declines, the result is `None`.
pub(super) fn place_singles<S: Storage>(puzzle: &Grid, mut go_on: impl FnMut(usize) -> bool) -> Option<Vec<u16>> {
    let (shape, mut storage, mut cells) = (puzzle.shape(), S::new(puzzle), puzzle.cells().to_vec());
    let mut blanks: Vec<Place> = Place::all(puzzle).filter(|&(_, symbol)| symbol == 0).map(|(at, _)| at).collect();
    let (mut found, mut spots) = (Vec::new(), vec![Spots::None; shape.side() + 1]);
    let (mut kind, mut dry_sweeps) = (0, 0);
    while dry_sweeps < 3 && !blanks.is_empty() {
        blanks.sort_by_key(|blank| blank.0[kind]);
        for house in blanks.chunk_by(|a, b| a.0[kind] == b.0[kind]) {
            if !go_on(blanks.len()) {
                return None;
            }
            for &blank in house {
                found.clear();
                storage.candidates(blank, &mut found);
                if let [symbol] = found[..] {
                    storage.place(blank, symbol);
                    cells[blank.index(shape)] = symbol;
                    spots[usize::from(symbol)] = Spots::NotSingle;
                } else {
                    found.iter().for_each(|&symbol| spots[usize::from(symbol)].add(blank));
                }
            }
            for (spot, symbol) in spots.iter_mut().zip(0..) {
                if let Spots::One(blank) = std::mem::replace(spot, Spots::None) {
                    storage.place(blank, symbol);
                    cells[blank.index(shape)] = symbol;
                }
            }
        }
        let before = blanks.len();
        blanks.retain(|blank| cells[blank.index(shape)] == 0);
        dry_sweeps = if blanks.len() == before { dry_sweeps + 1 } else { 0 };
        kind = (kind + 1) % 3;
    }
    Some(cells)
}

/// Where a symbol can go in the house at hand.
#[derive(Clone, Copy)]
enum Spots {
    None,
    One(Place),
    /// It has several places, or has just been placed.
    NotSingle,
}

impl Spots {
    fn add(&mut self, blank: Place) {
        *self = if matches!(self, Self::None) { Self::One(blank) } else { Self::NotSingle };
    }
}
