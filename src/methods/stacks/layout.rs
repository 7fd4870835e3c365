//! What a grid leaves open, stack by stack. The grid is read transposed if that makes its stacks wider, since an edge
//! has options in proportion to the width.

use crate::engine::singles::Ones;
use crate::model::{Grid, Placement, Shape};

/// In place of a row: the box is given the symbol.
pub(super) const GIVEN: u8 = u8::MAX;
/// The most rows in a band, which is the shorter side of a box.
pub(super) const TALLEST: usize = 128;

/// For each symbol, and then each box, the row of the band in which the box gets it, or [`GIVEN`].
pub(super) type Plan = Vec<u8>;

pub(super) struct Layout {
    /// Rows in a band, and stacks in the grid.
    pub(super) height: usize,
    /// Columns in a stack, and bands in the grid.
    pub(super) width: usize,
    pub(super) side: usize,
    transposed: bool,
    words: usize,
    /// For each stack, the blank columns of each row and then the columns that lack each symbol.
    columns: Vec<u64>,
}

/// A symbol that a box lacks, in the row that the plan gives it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge {
    pub(super) row: u16,
    pub(super) symbol: u16,
}

/// Visits the columns that are in both sets.
#[inline(always)]
pub(super) fn for_common(a: &[u64], b: &[u64], mut visit: impl FnMut(usize)) {
    for (word, (a, b)) in a.iter().zip(b).enumerate() {
        for bit in Ones(a & b) {
            visit(64 * word + bit);
        }
    }
}

#[inline(always)]
pub(super) fn count_common(a: &[u64], b: &[u64]) -> usize {
    a.iter().zip(b).map(|(a, b)| (a & b).count_ones() as usize).sum()
}

#[inline(always)]
pub(super) fn has(set: &[u64], column: usize) -> bool {
    set.get(column / 64).is_some_and(|word| word >> (column % 64) & 1 == 1)
}

impl Layout {
    /// The height and the width.
    pub(super) fn box_size(shape: Shape) -> (usize, usize) {
        (shape.box_rows().min(shape.box_cols()), shape.box_rows().max(shape.box_cols()))
    }

    /// Takes givens that do not clash. The plan pairs rows and boxes in order, and so leaves slots overfull.
    pub(super) fn new(grid: &Grid) -> (Self, Plan) {
        let (shape, side) = (grid.shape(), grid.shape().side());
        let (height, width) = Self::box_size(shape);
        let (transposed, words) = (height != shape.box_rows(), width.div_ceil(64));
        let all: Vec<u64> = (0..words).map(|word| u64::MAX >> (64 * (word + 1)).saturating_sub(width)).collect();
        let (mut columns, mut plan) = (all.repeat(2 * height * side), vec![GIVEN; shape.area()]);
        for top in (0..side).step_by(height) {
            // For each symbol, the rows and the boxes that have it.
            let mut given = vec![[0_u128; 2]; side];
            for (row, col) in (top..top + height).flat_map(|row| (0..side).map(move |col| (row, col))) {
                let value = grid.cells()[if transposed { col * side + row } else { row * side + col }];
                let Some(symbol) = usize::from(value).checked_sub(1) else { continue };
                let (stack, col) = (col / width, col % width);
                given[symbol][0] |= 1 << (row - top);
                given[symbol][1] |= 1 << stack;
                for vertex in [row, side + symbol] {
                    columns[(2 * stack * side + vertex) * words + col / 64] &= !(1 << (col % 64));
                }
            }
            for (plan, given) in plan.chunks_mut(side).zip(given) {
                let [rows, stacks] = given.map(|set| (0..height).filter(move |line| set >> line & 1 == 0));
                rows.zip(stacks).for_each(|(row, stack)| plan[top + stack] = row as u8);
            }
        }
        (Self { height, width, side, transposed, words, columns }, plan)
    }

    /// The blank columns of a *slot*, the part of a row in a stack.
    #[inline(always)]
    pub(super) fn blanks(&self, stack: usize, row: usize) -> &[u64] {
        &self.columns[(2 * stack * self.side + row) * self.words..][..self.words]
    }

    pub(super) fn capacity(&self, stack: usize, row: usize) -> usize {
        self.blanks(stack, row).iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub(super) fn lacking(&self, stack: usize, symbol: usize) -> &[u64] {
        self.blanks(stack, self.side + symbol)
    }

    /// The open cells of a stack, which are as many as its edges.
    pub(super) fn cells(&self, stack: usize) -> usize {
        (0..self.side).map(|row| self.capacity(stack, row)).sum()
    }

    pub(super) fn allows(&self, stack: usize, edge: Edge, column: usize) -> bool {
        has(self.blanks(stack, edge.row.into()), column) && has(self.lacking(stack, edge.symbol.into()), column)
    }

    /// By symbol, and then by band, so that every plan lists them in the same order.
    pub(super) fn edges(&self, plan: &Plan, stack: usize) -> Vec<Edge> {
        let mut edges = Vec::new();
        for (boxes, symbol) in plan.chunks(self.side).zip(0..) {
            let rows = boxes.chunks(self.height).map(|band| band[stack]).zip((0..).step_by(self.height));
            let open = rows.filter(|&(row, _)| row != GIVEN);
            edges.extend(open.map(|(row, top): (u8, usize)| Edge { row: top as u16 + u16::from(row), symbol }));
        }
        edges
    }

    /// Whether `plan` hands out the same rows to the same boxes as `other`, in an order that fills each slot exactly.
    pub(super) fn is_level(&self, plan: &Plan, other: &Plan) -> bool {
        let sorted = |band: &[u8]| {
            let mut rows = band.to_vec();
            rows.sort_unstable();
            rows
        };
        let fills_slots = |stack| {
            let mut loads = vec![0; self.side];
            self.edges(plan, stack).iter().for_each(|edge| loads[usize::from(edge.row)] += 1);
            loads.into_iter().enumerate().all(|(row, load)| load == self.capacity(stack, row))
        };
        plan.len() == other.len()
            && plan.iter().zip(other).all(|(&a, &b)| (a == GIVEN) == (b == GIVEN))
            && plan.chunks(self.height).zip(other.chunks(self.height)).all(|(a, b)| a == b || sorted(a) == sorted(b))
            && (0..self.height).all(fills_slots)
    }

    pub(super) fn placement(&self, stack: usize, edge: Edge, column: u16) -> Placement {
        let col = (stack * self.width) as u16 + column;
        let (row, col) = if self.transposed { (col, edge.row) } else { (edge.row, col) };
        Placement { symbol: edge.symbol, row, col }
    }
}
