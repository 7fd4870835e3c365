//! A bit for every cell and symbol, in bitvec. A question is a look-up, and a placement visits the blank peers.

use bitvec::prelude::*;
use monster_sudoku::{Grid, Shape};

use super::bitsets::HouseBitsets;
use super::singles::{Place, Storage};

pub(super) struct Cube {
    shape: Shape,
    bits: BitVec,
    /// The cells of each house that began blank.
    blanks: Vec<Vec<u32>>,
}

impl Storage for Cube {
    fn new(puzzle: &Grid) -> Self {
        let (shape, side) = (puzzle.shape(), puzzle.shape().side());
        let mut cube = Self { shape, bits: bitvec![0; shape.area() * side], blanks: vec![Vec::new(); 3 * side] };
        // Striking each given from its peers would take side³ steps.
        let (mut houses, mut found) = (HouseBitsets::new(puzzle), Vec::new());
        for (blank, _) in Place::all(puzzle).filter(|&(_, symbol)| symbol == 0) {
            let cell = blank.index(shape);
            houses.candidates(blank, &mut found);
            found.drain(..).for_each(|symbol| cube.bits.set(cell * side + usize::from(symbol) - 1, true));
            blank.houses().into_iter().for_each(|house| cube.blanks[house].push(cell as u32));
        }
        cube
    }

    fn candidates(&mut self, blank: Place, found: &mut Vec<u16>) {
        let side = self.shape.side();
        found.extend(self.bits[blank.index(self.shape) * side..][..side].iter_ones().map(|bit| bit as u16 + 1));
    }

    fn place(&mut self, blank: Place, symbol: u16) {
        for house in blank.houses() {
            for &peer in &self.blanks[house] {
                self.bits.set(peer as usize * self.shape.side() + usize::from(symbol) - 1, false);
            }
        }
    }

    fn bytes_needed(shape: Shape) -> usize {
        shape.area() * shape.side() / 8
    }
}
