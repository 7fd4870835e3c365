//! A cover regrouped by box, as the messages travel.
//!
//! A *factor* is a symbol that a box lacks. It has an edge to the cell of each of its options, and one to each row and
//! column that its options lie in. Options that share a line and a box thus share an edge, where separate edges would
//! form the short loops that mislead belief propagation most.
//!
//! The bands are dealt into *groups*, and so are the stacks. A *tile* is the boxes where two groups cross, and tiles on
//! one diagonal share no constraint, so each can have a thread.

use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::{BOX, CELL, COL, Cover, NONE, ROW};
use crate::engine::rng::Rng;

pub(super) struct Graph {
    pub(super) cover: Arc<Cover>,
    pub(super) groups: usize,
    /// The boxes that have open cells, diagonal by diagonal. Tile `t` of diagonal `d` lies in group `t` of the bands
    /// and group `t + d` of the stacks.
    pub(super) tiles: Vec<Vec<Block>>,
    /// The row constraints in each group of bands, and the column constraints in each group of stacks.
    pub(super) group_sizes: [Vec<usize>; 2],
    pub(super) edge_count: usize,
    /// The constraints of extra houses.
    pub(super) extras: usize,
    _memory: Reservation,
}

/// What is open in one box.
pub(super) struct Block {
    /// A bound on the numbers of its factors and of its cells.
    pub(super) size: usize,
    pub(super) options: Vec<u32>,
    /// To cells, in the order of `options`, to rows and to columns.
    pub(super) edges: [Vec<Edge>; 3],
    /// The row edge and the column edge of each option.
    pub(super) crossings: Vec<[u32; 2]>,
    /// The place of an option, and a constraint of an extra house that it meets, counted from the first of those.
    pub(super) ties: Vec<(u32, u32)>,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// Numbered within the box or group.
    pub(super) constraint: u32,
    pub(super) factor: u32,
}

impl Graph {
    pub(super) fn new(cover: &Arc<Cover>, threads: usize, budget: &Budget) -> Result<Arc<Self>, Limit> {
        let memory = budget.reserve(36 * cover.options().len())?;
        let (height, width) = (cover.shape().box_rows(), cover.shape().box_cols());
        let groups = threads.min(height).min(width);
        let mut group_sizes = [vec![0; groups], vec![0; groups]];
        // For each band and stack, what turns the number of a constraint into its number within the group.
        let offsets = [(ROW, height, width), (COL, width, height)].map(|(kind, lines, count)| {
            let offset = |number: usize| {
                let [first, end] = [number, number + 1].map(|number| cover.first_constraint(kind, number * lines));
                let size = &mut group_sizes[kind - ROW][number % groups];
                *size += end - first;
                (end - *size) as u32
            };
            (0..count).map(offset).collect::<Vec<_>>()
        });
        let tile = |tile: usize| {
            let stacks = ((tile + tile / groups) % groups..height).step_by(groups);
            let bands = (tile % groups..width).step_by(groups);
            let boxes = bands.flat_map(|band| stacks.clone().map(move |stack| (band, stack)));
            let block = |(band, stack): (usize, usize)| {
                let block = Block::new(cover, band, stack, [offsets[0][band], offsets[1][stack]])?;
                Some(budget.check().map(|()| block))
            };
            boxes.filter_map(block).collect()
        };
        let tiles: Vec<Vec<Block>> = (0..groups * groups).into_par_iter().map(tile).collect::<Result<_, Limit>>()?;
        let edge_count = tiles.iter().flatten().map(Block::edge_count).sum();
        let extras = cover.constraints().len() - 4 * cover.cells();
        Ok(Arc::new(Self { cover: Arc::clone(cover), groups, tiles, group_sizes, edge_count, extras, _memory: memory }))
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> + Clone {
        self.tiles.iter().flatten()
    }

    /// The tile and place of each block, in an order that does not depend on the groups.
    pub(super) fn reading_order(&self) -> Vec<(usize, usize)> {
        let places = |(tile, blocks): (usize, &Vec<Block>)| (0..blocks.len()).map(move |place| (tile, place));
        let mut order: Vec<_> = self.tiles.iter().enumerate().flat_map(places).collect();
        order.sort_by_key(|&(tile, place)| self.tiles[tile][place].options.first());
        order
    }
}

impl Block {
    fn new(cover: &Cover, band: usize, stack: usize, offsets: [u32; 2]) -> Option<Self> {
        let shape = cover.shape();
        let (height, width) = (shape.box_rows(), shape.box_cols());
        let (number, top, left) = (band * height + stack, band * height, stack * width);
        let factors = cover.first_constraint(BOX, number) as u32..cover.first_constraint(BOX, number + 1) as u32;
        let size = Some(factors.len()).filter(|&size| size > 0)?;
        let mut options: Vec<u32> = factors.clone().flat_map(|factor| cover.members(factor)).copied().collect();
        options.shrink_to_fit();
        // Neighbours that added to the same sum would wait for each other.
        Rng::new(number as u64).shuffle(&mut options);

        let (mut edges, mut crossings) = ([(); 3].map(|()| Vec::new()), Vec::with_capacity(options.len()));
        let (mut cells, mut next_cell) = (vec![NONE; shape.side()], 0);
        let mut lines = [height, width].map(|lines| vec![NONE; lines * size]);
        for &option in &options {
            let constraints = cover.options()[option as usize];
            let at = shape.cell_at(cover.keys()[constraints[CELL] as usize] as usize);
            let (within, factor) = ([at.row - top, at.col - left], constraints[BOX] - factors.start);
            let cell = &mut cells[within[0] * width + within[1]];
            if *cell == NONE {
                (*cell, next_cell) = (next_cell, next_cell + 1);
            }
            edges[CELL].push(Edge { constraint: *cell, factor });
            crossings.push([ROW, COL].map(|kind| {
                let edge = &mut lines[kind - ROW][within[kind - ROW] * size + factor as usize];
                if *edge == NONE {
                    *edge = edges[kind].len() as u32;
                    edges[kind].push(Edge { constraint: constraints[kind] - offsets[kind - ROW], factor });
                }
                *edge
            }));
        }
        let first_extra = 4 * cover.cells() as u32;
        let ties_of = |(place, &option)| cover.extras_of(option).map(move |extra| (place, extra - first_extra));
        let ties = (0..).zip(&options).flat_map(ties_of).collect();
        // A copy has no spare capacity.
        Some(Self { size: size.max(next_cell as usize), options, edges: edges.clone(), crossings, ties })
    }

    pub(super) fn edge_count(&self) -> usize {
        self.edges.iter().map(Vec::len).sum()
    }
}
