//! Scoring every option of a constraint at once, sixteen to a vector and with no gathers.
//!
//! Each constraint is stored twice, so that whichever is asked about, the other three of its options lie
//! side by side or are the same across a block. A constraint that the givens have closed weighs so little that no
//! option through it can win, which is why no option is ever listed and a step costs `side / 16` however many there are.
//!
//! ```text
//! asked about     lanes run over   side by side                      same across a block
//! cell (r, c)     symbols          row r, column c, box b, by house
//! row (r, s)      columns          cells of r, columns of s          box
//! column (c, s)   rows             cells of c, rows of s             box
//! ```
//!
//! Boxes are never asked about: their holes close with the others'.

use fearless_simd::{Simd, i16x16, prelude::*};

use crate::engine::cover::{BOX, CELL, COL, ROW};
use crate::model::{Placement, Shape};

pub(super) const LANES: usize = 16;
pub(super) const TABLES: usize = 8;

/// Sixteen constraints in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Block {
    weight: [i16; LANES],
    /// The total weight of the option that meets the constraint, or 0 while it is uncovered.
    held: [i16; LANES],
}

/// The rows or the columns, with each box padded to whole blocks.
struct Axis {
    blocks: usize,
    /// For each line, its lane and its band or stack.
    lines: Vec<(u32, u32)>,
    line_of_lane: Vec<u16>,
    group_of_block: Vec<u32>,
}

impl Axis {
    fn new(groups: usize, per_group: usize) -> Self {
        let blocks_per_group = per_group.div_ceil(LANES);
        let blocks = groups * blocks_per_group;
        let place = |line: usize| {
            ((line / per_group * blocks_per_group * LANES + line % per_group) as u32, (line / per_group) as u32)
        };
        let lines: Vec<_> = (0..groups * per_group).map(place).collect();
        let mut line_of_lane = vec![0; blocks * LANES];
        lines.iter().zip(0..).for_each(|(&(lane, _), line)| line_of_lane[lane as usize] = line);
        let group_of_block = (0..blocks).map(|block| (block / blocks_per_group) as u32).collect();
        Self { blocks, lines, line_of_lane, group_of_block }
    }

    #[inline(always)]
    fn lane_and_group(&self, line: u16) -> (usize, usize) {
        let (lane, group) = self.lines[usize::from(line)];
        (lane as usize, group as usize)
    }
}

pub(super) struct Scores {
    blocks: Vec<Block>,
    rows: Axis,
    cols: Axis,
    symbol_blocks: usize,
    stacks: usize,
    side: usize,
    /// The blocks of each set. Each kind has a table of sets by house (for cells, by row), and one by symbol (by column).
    width: usize,
}

impl Scores {
    /// The most blocks that one constraint is scored over.
    pub(super) fn width(shape: Shape) -> usize {
        let (height, width) = (shape.box_rows(), shape.box_cols());
        (width * height.div_ceil(LANES)).max(height * width.div_ceil(LANES))
    }

    /// Every constraint starts closed.
    pub(super) fn new(shape: Shape) -> Self {
        let (side, stacks, width) = (shape.side(), shape.box_rows(), Self::width(shape));
        let blocks = vec![Block { weight: [i16::MIN; LANES], held: [0; LANES] }; TABLES * side * width];
        let (rows, cols) = (Axis::new(side / stacks, stacks), Axis::new(stacks, side / stacks));
        Self { blocks, rows, cols, symbol_blocks: side.div_ceil(LANES), stacks, side, width }
    }

    #[inline(always)]
    fn first_block(&self, kind: usize, copy: usize, set: usize) -> usize {
        ((2 * kind + copy) * self.side + set) * self.width
    }

    /// The two slots of each of the four constraints that an option meets.
    #[inline(always)]
    pub(super) fn slots(&self, option: Placement) -> [[usize; 2]; 4] {
        let (row, col, symbol) = (usize::from(option.row), usize::from(option.col), usize::from(option.symbol));
        let ((row_lane, band), (col_lane, stack)) =
            (self.rows.lane_and_group(option.row), self.cols.lane_and_group(option.col));
        let in_box = band * self.stacks + stack;
        let slot = |kind: usize, copy: usize, set: usize, lane: usize| self.first_block(kind, copy, set) * LANES + lane;
        [
            [slot(CELL, 0, row, col_lane), slot(CELL, 1, col, row_lane)],
            [slot(ROW, 0, row, symbol), slot(ROW, 1, symbol, row_lane)],
            [slot(COL, 0, col, symbol), slot(COL, 1, symbol, col_lane)],
            [slot(BOX, 0, in_box, symbol), slot(BOX, 1, symbol, in_box)],
        ]
    }

    #[inline(always)]
    pub(super) fn weight(&self, slot: usize) -> i16 {
        self.blocks[slot / LANES].weight[slot % LANES]
    }

    #[inline(always)]
    pub(super) fn set_weight(&mut self, slots: [usize; 2], weight: i16) {
        slots.into_iter().for_each(|slot| self.blocks[slot / LANES].weight[slot % LANES] = weight);
    }

    #[inline(always)]
    pub(super) fn set_held(&mut self, slots: [usize; 2], held: i16) {
        for slot in slots {
            self.blocks[slot / LANES].held[slot % LANES] = held;
        }
    }

    /// The best option of the uncovered constraint of this kind that `option` meets, if it scores above `floor`. A score
    /// is the weight of the option's other three constraints, less that of the rivals it would evict, plus `noise`.
    #[inline(always)]
    pub(super) fn best_option<S: Simd, const KIND: usize>(
        &self,
        simd: S,
        option: Placement,
        noise: &[[i16; LANES]],
        floor: i16,
    ) -> Option<Placement> {
        let (row, col, symbol) = (usize::from(option.row), usize::from(option.col), usize::from(option.symbol));
        let (band, stack) = (self.rows.lane_and_group(option.row).1, self.cols.lane_and_group(option.col).1);
        let mut best = Best { simd, score: i16x16::splat(simd, floor), label: i16x16::splat(simd, 0) };
        if KIND == CELL {
            let rows = self.set(ROW, 0, row, self.symbol_blocks);
            let cols = self.set(COL, 0, col, self.symbol_blocks);
            let boxes = self.set(BOX, 0, band * self.stacks + stack, self.symbol_blocks);
            for (block, noise) in noise[..self.symbol_blocks].iter().enumerate() {
                best.consider(&rows[block], &cols[block], boxes[block].load(simd), noise, block);
            }
            let (block, lane) = best.winner(floor)?;
            return Some(Placement { symbol: (block * LANES + lane) as u16, ..option });
        }
        let (axis, cells, crossing, first_box, stride) = match KIND {
            ROW => (&self.cols, self.set(CELL, 0, row, self.cols.blocks), COL, band * self.stacks, 1),
            _ => (&self.rows, self.set(CELL, 1, col, self.rows.blocks), ROW, stack, self.stacks),
        };
        let (lines, boxes) = (self.set(crossing, 1, symbol, axis.blocks), self.set(BOX, 1, symbol, self.symbol_blocks));
        let groups = &axis.group_of_block[..axis.blocks];
        for (block, noise) in noise[..axis.blocks].iter().enumerate() {
            let in_box = spread(simd, boxes, first_box + groups[block] as usize * stride);
            best.consider(&cells[block], &lines[block], in_box, noise, block);
        }
        let (block, lane) = best.winner(floor)?;
        let line = axis.line_of_lane[block * LANES + lane];
        Some(if KIND == ROW { Placement { col: line, ..option } } else { Placement { row: line, ..option } })
    }

    #[inline(always)]
    fn set(&self, kind: usize, copy: usize, set: usize, width: usize) -> &[Block] {
        &self.blocks[self.first_block(kind, copy, set)..][..width]
    }
}

impl Block {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> [i16x16<S>; 2] {
        [i16x16::load_array_ref(simd, &self.weight), i16x16::load_array_ref(simd, &self.held)]
    }
}

/// One constraint in every lane.
#[inline(always)]
fn spread<S: Simd>(simd: S, set: &[Block], lane: usize) -> [i16x16<S>; 2] {
    let block = &set[lane / LANES];
    [i16x16::splat(simd, block.weight[lane % LANES]), i16x16::splat(simd, block.held[lane % LANES])]
}

/// The best score so far in each lane, and the label of the block that it came from.
struct Best<S: Simd> {
    simd: S,
    score: i16x16<S>,
    label: i16x16<S>,
}

impl<S: Simd> Best<S> {
    #[inline(always)]
    fn consider(&mut self, a: &Block, b: &Block, c: [i16x16<S>; 2], noise: &[i16; LANES], label: usize) {
        let [[a_weight, a_held], [b_weight, b_held], [c_weight, c_held]] = [a.load(self.simd), b.load(self.simd), c];
        // A rival in the same box and line holds two of the constraints and must count once. Equal weights stand in
        // for "the same rival": a chance tie only misjudges one move.
        let shared = c_held.simd_eq(a_held) | c_held.simd_eq(b_held);
        let lost = a_held + b_held + shared.select(i16x16::splat(self.simd, 0), c_held);
        let gained = a_weight.saturating_add(b_weight).saturating_add(c_weight);
        let score = gained.saturating_add(i16x16::load_array_ref(self.simd, noise) - lost);
        self.label = score.simd_gt(self.score).select(i16x16::splat(self.simd, label as i16), self.label);
        self.score = self.score.max(score);
    }

    /// The label and lane of the best score, if that is above `floor`.
    #[inline(always)]
    fn winner(&self, floor: i16) -> Option<(usize, usize)> {
        if !self.score.simd_gt(floor).any_true() {
            return None;
        }
        let lane = self.score.simd_eq(self.score.reduce_max()).to_bitmask().trailing_zeros() as usize % LANES;
        Some((self.label[lane] as usize, lane))
    }
}
