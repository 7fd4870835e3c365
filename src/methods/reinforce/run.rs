//! `N` independent runs on one cover, one to a vector lane. Messages are renewed a diagonal of tiles at a time.

use std::array::from_fn;
use std::cmp::max_by_key;
use std::sync::Arc;

use bitvec::vec::BitVec;
use rayon::prelude::*;

use super::block::{BlockState, Lines, Met, Scratch};
use super::can_mend;
use super::graph::{Block, Graph};
use super::lanes::Lanes;
use super::mend::mend;
use super::schedule::{Annealing, Parameters, Schedule};
use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::rng::Rng;
use crate::methods::{Headway, Search, Step, Turn, side_by_side};
use crate::model::Placement;
use crate::simd::vectorised;

/// Sweeps over all the blocks between two looks at the beliefs.
const SWEEPS_PER_ROUND: usize = 8;
/// The first lane cools at its slowest up to one density and at its fastest from the other.
const SLOW_DENSITY: f32 = 9.0;
const FAST_DENSITY: f32 = 17.0;
/// Each further lane acts as on a grid this much denser.
const DENSITY_PER_LANE: f32 = 0.8;
/// Mending is tried at the end of a round with less than one flaw for so many cells.
const CELLS_PER_FLAW: usize = 4;

pub(super) struct Run<const N: usize> {
    graph: Arc<Graph>,
    tiles: Vec<Vec<BlockState<N>>>,
    /// For each group of bands, and each group of stacks.
    lines: [Vec<Lines<N>>; 2],
    scratches: Vec<Scratch<N>>,
    schedules: [Schedule; N],
    /// Diagonals updated so far in this round.
    updates: usize,
    rounds: u64,
    /// Options that do not conflict, and the flaws of the choices that they were picked from.
    best: Vec<u32>,
    best_flaws: usize,
    _memory: Reservation,
}

impl<const N: usize> Run<N> {
    const EDGE_COST: usize = if N == 1 { 3 } else { 6 };

    /// Goes on from the first of `saved` that fits.
    pub(super) fn new(graph: Arc<Graph>, seed: u64, saved: &[Vec<u8>], budget: &Budget) -> Result<Self, Limit> {
        let scratch = 2 * graph.blocks().map(Block::edge_count).max().unwrap_or(0) * size_of::<Lanes<N>>();
        let states: usize = graph.blocks().map(BlockState::<N>::bytes_needed).sum();
        let _memory = budget.reserve(states + graph.groups * scratch)?;
        let tile = |(tile, blocks): (usize, &Vec<Block>)| {
            let mut rng = Rng::stream(seed, tile as u64);
            blocks.iter().map(|block| budget.check().map(|()| BlockState::new(block, &mut rng))).collect()
        };
        let tiles = graph.tiles.par_iter().enumerate().map(tile).collect::<Result<_, Limit>>()?;
        let lines = graph.group_sizes.each_ref().map(|sizes| sizes.iter().map(|&size| Lines::new(size)).collect());
        let scratches = (0..graph.groups).map(|_| Scratch::default()).collect();
        let schedules = [if can_mend(&graph.cover) { Schedule::COOL } else { Schedule::WARM }; N];
        let (updates, rounds, best, best_flaws) = (0, 0, Vec::new(), usize::MAX);
        let mut run = Self { graph, tiles, lines, scratches, schedules, updates, rounds, best, best_flaws, _memory };
        saved.iter().find_map(|bytes| run.restore(bytes));
        (0..run.graph.groups).try_for_each(|diagonal| run.visit(diagonal, budget, BlockState::tally))?;
        run.renew_sums();
        Ok(run)
    }

    fn restore(&mut self, bytes: &[u8]) -> Option<()> {
        let ((rounds, schedules), messages): ((u64, Vec<Schedule>), _) = postcard::take_from_bytes(bytes).ok()?;
        let fits = messages.len() == N * (self.graph.edge_count + self.graph.cover.options().len());
        self.schedules = schedules.try_into().ok().filter(|all: &[_; N]| fits && all.iter().all(Schedule::is_valid))?;
        let (mut stored, reinforcement) = (messages.as_chunks().0.iter().copied(), self.parameters().reinforcement);
        for (tile, place) in self.graph.reading_order() {
            self.tiles[tile][place].restore(&mut stored, reinforcement);
        }
        self.rounds = rounds;
        Some(())
    }

    fn parameters(&self) -> Parameters<Lanes<N>> {
        let lanes = |get: fn(Parameters<f32>) -> f32| Lanes(self.schedules.map(|schedule| get(schedule.parameters())));
        Parameters { exclusion: lanes(|lane| lane.exclusion), reinforcement: lanes(|lane| lane.reinforcement) }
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

    /// Returns the constraints that each lane's choices do not meet exactly once.
    fn renew_sums(&mut self) -> [usize; N] {
        let mut flaws = self.lines.each_mut().map(|lines| side_by_side(lines, Lines::renew)).concat();
        if self.graph.cover.has_extras() {
            let Lines { mut sums, mut met, .. } = Lines::new(self.graph.extras);
            let mut blocks: Vec<_> = self.graph.blocks().zip(self.tiles.iter_mut().flatten()).collect();
            blocks.iter().for_each(|(block, state)| state.tell_extras(block, &mut sums, &mut met));
            blocks.iter_mut().for_each(|(block, state)| state.hear_extras(block, &sums));
            flaws.push(Met::flaws(&met));
        }
        flaws.extend(self.tiles.iter().flatten().map(|state| state.flaws));
        from_fn(|lane| flaws.iter().map(|flaws| flaws[lane]).sum())
    }

    fn end_round(&mut self, budget: &Budget) -> Result<(), Limit> {
        let (flaws, cover) = (self.renew_sums(), &self.graph.cover);
        let squares = self.tiles.iter().flatten().fold(Lanes::ZERO, |sum, state| sum + state.polarisation);
        for (lane, schedule) in self.schedules.iter_mut().enumerate() {
            let quench =
                (cover.density() + DENSITY_PER_LANE * lane as f32 - SLOW_DENSITY) / (FAST_DENSITY - SLOW_DENSITY);
            let polarisation = squares.0[lane] / cover.cells() as f32;
            schedule.adjust(Annealing::with_quench(quench), polarisation, cover.density(), flaws[lane]);
        }
        (self.updates, self.rounds) = (0, self.rounds.wrapping_add(1));
        let (flaws, lane) = flaws.into_iter().zip(0..).min().unwrap_or_default();
        // The options that are more likely than not.
        let chosen = self.graph.blocks().zip(self.tiles.iter().flatten()).flat_map(|(block, state)| {
            let chosen = state.chosen.iter().filter(move |(_, lanes)| lanes >> lane & 1 == 1);
            chosen.map(|&(place, _)| block.options[place as usize])
        });
        // While flaws are many, only a large gain is worth a pass on one thread.
        if flaws + (flaws / 3).saturating_sub(100) < self.best_flaws {
            let mut met: BitVec = BitVec::repeat(false, cover.constraints().len());
            let is_free = |&option: &u32| {
                let mut constraints = cover.constraints_of(option).map(|constraint| constraint as usize);
                constraints.clone().all(|at| !met[at]) && constraints.all(|at| !met.replace(at, true))
            };
            let picked = chosen.clone().filter(is_free).collect();
            (self.best, self.best_flaws) = (max_by_key(picked, std::mem::take(&mut self.best), Vec::len), flaws);
        }
        if flaws < cover.cells() / CELLS_PER_FLAW
            && self.best.len() < cover.cells()
            && can_mend(cover)
            && let Some(solution) = mend(cover, chosen, self.rounds, budget)?
        {
            self.best = solution;
        }
        Ok(())
    }
}

impl<const N: usize> Search for Run<N> {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let (groups, cells) = (self.graph.groups, self.graph.cover.cells());
        let work = (200 + Self::EDGE_COST * self.graph.edge_count / groups / turn.threads.min(groups)) as u64;
        while self.best.len() < cells {
            let (parameters, is_last_sweep) = (self.parameters(), self.updates / groups + 1 == SWEEPS_PER_ROUND);
            self.visit(self.updates % groups, turn.budget, |state, block, [rows, cols], scratch| {
                vectorised!(_ => {
                    state.exchange(block, [rows, cols], parameters.exclusion, scratch);
                    if is_last_sweep {
                        state.reinforce(block, parameters, scratch);
                        state.tally(block, [rows, cols], scratch);
                    }
                });
            })?;
            self.updates += 1;
            if self.updates == SWEEPS_PER_ROUND * groups {
                self.end_round(turn.budget)?;
            }
            if !turn.spend(work) && self.best.len() < cells {
                return Ok(Step::Paused);
            }
        }
        turn.found(|| self.graph.cover.fills(self.best.iter().copied()));
        Ok(Step::Retired)
    }

    fn width(&self) -> usize {
        self.graph.groups
    }

    fn headway(&self) -> Headway {
        Headway { pieces: None, holes: Some(self.graph.cover.cells() - self.best.len()) }
    }

    fn best(&self) -> Vec<Placement> {
        self.best.iter().map(|&option| self.graph.cover.placement(option)).collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        let mut bytes = postcard::to_allocvec(&(self.rounds, self.schedules.as_slice())).ok()?;
        self.graph.reading_order().into_iter().for_each(|(tile, place)| self.tiles[tile][place].store(&mut bytes));
        Some(bytes)
    }
}

#[test]
fn one_run_is_shared_by_any_number_of_threads_and_goes_on_from_its_save() {
    use crate::testing::{take_turns, with_threads};
    let (cover, budget) =
        (crate::engine::cover::Cover::of(&crate::methods::tests::planted(7, 7, 0.62)), Budget::unlimited());
    let (mut saved, mut runs) = (Vec::new(), 0);
    // Each run is too short to finish from the start.
    let answer = [3, 1, 2, 16].into_iter().cycle().take(300).find_map(|threads| {
        let graph = Graph::new(&cover, threads, &budget).unwrap();
        let work = 3 * 8 * 4 * graph.edge_count / threads.min(graph.groups);
        let mut run = Run::<1>::new(graph, runs, &saved, &budget).unwrap();
        let (step, mut found) = with_threads(threads, || take_turns(&mut run, 1, work as u64));
        (saved, runs) = (run.save().into_iter().collect(), runs + 1);
        found.pop().filter(|_| step == Step::Retired)
    });
    assert!(runs > 2 && cover.is_solved_by(&answer.unwrap()), "{runs}");
}
