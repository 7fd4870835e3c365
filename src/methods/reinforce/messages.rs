//! The messages of a whole cover, renewed a diagonal of tiles at a time.

use std::array::from_fn;
use std::sync::Arc;

use rayon::prelude::*;

use super::block::{BlockState, Lines, Met, Scratch, UNCOVERED};
use super::graph::{Block, Graph};
use super::lanes::Lanes;
use super::schedule::Parameters;
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::rng::Rng;
use crate::engine::simd::Simd;
use crate::methods::side_by_side;

pub(super) struct Messages<const N: usize> {
    pub(super) graph: Arc<Graph>,
    tiles: Vec<Vec<BlockState<N>>>,
    /// For each group of bands, and each group of stacks.
    lines: [Vec<Lines<N>>; 2],
    scratches: Vec<Scratch<N>>,
    _memory: Reservation,
}

impl<const N: usize> Messages<N> {
    pub(super) fn new(graph: Arc<Graph>, seed: u64, budget: &Budget) -> Result<Self, Limit> {
        let blocks = || graph.tiles.iter().flatten();
        let scratch = 2 * blocks().map(Block::edge_count).max().unwrap_or(0) * size_of::<Lanes<N>>();
        let memory =
            budget.reserve(blocks().map(BlockState::<N>::bytes_needed).sum::<usize>() + graph.groups * scratch)?;
        let tile = |(tile, blocks): (usize, &Vec<Block>)| {
            let mut rng = Rng::stream(seed, tile as u64);
            blocks.iter().map(|block| budget.check().map(|()| BlockState::new(block, &mut rng))).collect()
        };
        let tiles = graph.tiles.par_iter().enumerate().map(tile).collect::<Result<_, Limit>>()?;
        let lines = |&size: &usize| {
            let sums = vec![Lanes::splat(UNCOVERED); size];
            Lines { next_sums: sums.clone(), sums, met: vec![Met::default(); size] }
        };
        let lines = graph.group_sizes.each_ref().map(|sizes| sizes.iter().map(lines).collect());
        let scratches = (0..graph.groups).map(|_| Scratch::default()).collect();
        Ok(Self { graph, tiles, lines, scratches, _memory: memory })
    }

    /// Makes the first sums.
    pub(super) fn start(&mut self, budget: &Budget) -> Result<(), Limit> {
        for diagonal in 0..self.graph.groups {
            self.visit(diagonal, budget, BlockState::tally)?;
        }
        self.end_round();
        Ok(())
    }

    /// Renews the messages of one diagonal, and in the last sweep of a round its beliefs too.
    pub(super) fn update(
        &mut self,
        diagonal: usize,
        parameters: Parameters<Lanes<N>>,
        is_last: bool,
        budget: &Budget,
    ) -> Result<(), Limit> {
        self.visit(diagonal, budget, |state, block, [rows, cols], scratch| {
            Simd::best().run(
                #[inline(always)]
                || {
                    state.exchange(block, [rows, cols], parameters.exclusion, scratch);
                    if is_last {
                        state.reinforce(block, parameters, scratch);
                        state.tally(block, [rows, cols], scratch);
                    }
                },
            );
        })
    }

    fn visit(
        &mut self,
        diagonal: usize,
        budget: &Budget,
        visit: impl Fn(&mut BlockState<N>, &Block, [&mut Lines<N>; 2], &mut Scratch<N>) + Sync,
    ) -> Result<(), Limit> {
        let (first, [rows, cols]) = (diagonal * self.graph.groups, &mut self.lines);
        let (wrapped, cols) = cols.split_at_mut(diagonal);
        let lines = rows.iter_mut().zip(cols.iter_mut().chain(wrapped)).zip(&mut self.scratches);
        let mut tiles: Vec<_> = self.tiles[first..].iter_mut().zip(&self.graph.tiles[first..]).zip(lines).collect();
        let ends = side_by_side(&mut tiles, |((states, blocks), ((rows, cols), scratch))| {
            for (place, (state, block)) in states.iter_mut().zip(*blocks).enumerate() {
                if place % 64 == 63 {
                    budget.check()?;
                }
                visit(state, block, [rows, cols], scratch);
            }
            Ok(())
        });
        ends.into_iter().collect()
    }

    /// Returns each lane's sum of squared beliefs, and the constraints that its choices do not meet exactly once.
    pub(super) fn end_round(&mut self) -> (Lanes<N>, [usize; N]) {
        let [rows, cols] = &mut self.lines;
        let renew = |lines: &mut Lines<N>| {
            let flaws = Met::flaws::<N>(&lines.met);
            std::mem::swap(&mut lines.sums, &mut lines.next_sums);
            lines.next_sums.fill(Lanes::splat(UNCOVERED));
            lines.met.fill(Met::default());
            flaws
        };
        let mut groups: Vec<_> = rows.iter_mut().zip(cols).collect();
        let of_lines = side_by_side(&mut groups, |(rows, cols)| [renew(rows), renew(cols)]);
        let of_extras = self.exchange_with_extras();
        let states = || self.tiles.iter().flatten();
        let flaws = states().map(|state| state.flaws).chain(of_lines.into_iter().flatten()).chain([of_extras]);
        (
            states().fold(Lanes::ZERO, |sum, state| sum + state.polarisation),
            flaws.fold([0; N], |sum, flaws| from_fn(|lane| sum[lane] + flaws[lane])),
        )
    }

    /// Returns each lane's flaws in the extra houses.
    fn exchange_with_extras(&mut self) -> [usize; N] {
        let extras = self.graph.extras;
        let (mut sums, mut met) = (vec![Lanes::splat(UNCOVERED); extras], vec![Met::default(); extras]);
        let blocks = || self.graph.tiles.iter().flatten().take_while(|_| extras > 0);
        blocks()
            .zip(self.tiles.iter().flatten())
            .for_each(|(block, state)| state.tell_extras(block, &mut sums, &mut met));
        blocks().zip(self.tiles.iter_mut().flatten()).for_each(|(block, state)| state.hear_extras(block, &sums));
        Met::flaws(&met)
    }

    /// The options that are more likely than not in one lane.
    pub(super) fn chosen(&self, lane: usize) -> impl Iterator<Item = u32> {
        self.graph.tiles.iter().flatten().zip(self.tiles.iter().flatten()).flat_map(move |(block, state)| {
            let chosen = state.chosen.iter().filter(move |(_, lanes)| lanes >> lane & 1 == 1);
            chosen.map(|&(place, _)| block.options[place as usize])
        })
    }

    pub(super) fn store(&self, bytes: &mut Vec<u8>) {
        self.graph.reading_order().into_iter().for_each(|(tile, place)| self.tiles[tile][place].store(bytes));
    }

    pub(super) fn restore(&mut self, bytes: &[u8], reinforcement: Lanes<N>) {
        let mut stored = bytes.as_chunks().0.iter().copied();
        for (tile, place) in self.graph.reading_order() {
            self.tiles[tile][place].restore(&mut stored, reinforcement);
        }
    }
}
