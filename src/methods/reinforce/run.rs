//! `N` independent runs on one cover, one to a vector lane.

use std::array::from_fn;
use std::sync::Arc;

use bitvec::vec::BitVec;

use super::can_mend;
use super::graph::Graph;
use super::lanes::Lanes;
use super::mend::mend;
use super::messages::Messages;
use super::schedule::{self, Annealing, Parameters, Schedule};
use crate::engine::control::{Budget, Limit};
use crate::engine::cover::Cover;
use crate::methods::{Headway, Search, Step, Turn};
use crate::model::Placement;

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
    cover: Arc<Cover>,
    messages: Messages<N>,
    schedules: [Schedule; N],
    /// Diagonals updated so far in this round.
    updates: usize,
    rounds: u64,
    /// Options that do not conflict, and the flaws of the choices that they were picked from.
    best: Vec<u32>,
    best_flaws: usize,
}

/// The rounds so far and the schedules. The messages follow.
type Stored = (u64, Vec<schedule::Stored>);

impl<const N: usize> Run<N> {
    const EDGE_COST: usize = if N == 1 { 3 } else { 6 };

    /// Goes on from the first of `saved` that fits.
    pub(super) fn new(
        cover: Arc<Cover>,
        graph: Arc<Graph>,
        seed: u64,
        saved: &[Vec<u8>],
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let size = N * (graph.edge_count + cover.options().len());
        let mut saves = saved.iter().filter_map(|bytes| postcard::take_from_bytes::<Stored>(bytes).ok());
        let saved = saves.find(|((_, schedules), messages)| schedules.len() == N && messages.len() == size);
        let quench = |density: f32| (density - SLOW_DENSITY) / (FAST_DENSITY - SLOW_DENSITY);
        let annealing = |lane| Annealing::with_quench(quench(cover.density() + DENSITY_PER_LANE * lane as f32));
        let new = if can_mend(&cover) { Schedule::cool } else { Schedule::new };
        let schedules = from_fn(|lane| new(annealing(lane)));
        let messages = Messages::new(graph, seed, budget)?;
        let mut run =
            Self { cover, messages, schedules, updates: 0, rounds: 0, best: Vec::new(), best_flaws: usize::MAX };
        if let Some(((rounds, schedules), messages)) = saved {
            run.rounds = rounds;
            run.schedules.iter_mut().zip(schedules).for_each(|(schedule, stored)| schedule.restore(stored));
            run.messages.restore(messages, run.parameters().reinforcement);
        }
        run.messages.start(budget)?;
        Ok(run)
    }

    fn parameters(&self) -> Parameters<Lanes<N>> {
        let lanes = self.schedules.each_ref().map(Schedule::parameters);
        Parameters {
            exclusion: Lanes(lanes.map(|lane| lane.exclusion)),
            reinforcement: Lanes(lanes.map(|lane| lane.reinforcement)),
        }
    }

    fn end_round(&mut self, budget: &Budget) -> Result<(), Limit> {
        let (squares, flaws) = self.messages.end_round();
        let polarisations = squares / Lanes::splat(self.cover.cells() as f32);
        for (lane, schedule) in self.schedules.iter_mut().enumerate() {
            schedule.adjust(polarisations.0[lane], self.cover.density(), flaws[lane]);
        }
        (self.updates, self.rounds) = (0, self.rounds.wrapping_add(1));
        // While flaws are many, only a large gain is worth a pass on one thread.
        let (flaws, lane) = flaws.into_iter().zip(0..).min().unwrap_or_default();
        if flaws + (flaws / 3).saturating_sub(100) < self.best_flaws {
            self.best_flaws = flaws;
            self.pick(lane);
        }
        if flaws < self.cover.cells() / CELLS_PER_FLAW
            && self.best.len() < self.cover.cells()
            && can_mend(&self.cover)
            && let Some(solution) = mend(&self.cover, self.messages.chosen(lane), self.rounds, budget)?
        {
            self.best = solution;
        }
        Ok(())
    }

    /// Takes those choices of a lane that conflict with no earlier one, if they are the most so far.
    fn pick(&mut self, lane: usize) {
        let mut met: BitVec = BitVec::repeat(false, self.cover.constraints().len());
        let is_free = |&option: &u32| {
            let constraints = self.cover.constraints_of(option).map(|constraint| constraint as usize);
            let is_free = constraints.clone().all(|constraint| !met[constraint]);
            constraints.filter(|_| is_free).for_each(|constraint| met.set(constraint, true));
            is_free
        };
        let picked: Vec<_> = self.messages.chosen(lane).filter(is_free).collect();
        if picked.len() > self.best.len() {
            self.best = picked;
        }
    }
}

impl<const N: usize> Search for Run<N> {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let (groups, edges) = (self.messages.graph.groups, self.messages.graph.edge_count);
        let work = (200 + Self::EDGE_COST * edges / groups / turn.threads.min(groups)) as u64;
        while self.best.len() < self.cover.cells() {
            let (sweep, diagonal) = (self.updates / groups, self.updates % groups);
            self.messages.update(diagonal, self.parameters(), sweep + 1 == SWEEPS_PER_ROUND, turn.budget)?;
            self.updates += 1;
            if self.updates == SWEEPS_PER_ROUND * groups {
                self.end_round(turn.budget)?;
            }
            if !turn.spend(work) && self.best.len() < self.cover.cells() {
                return Ok(Step::Paused);
            }
        }
        turn.found(|| self.cover.fills(self.best.iter().copied()));
        Ok(Step::Retired)
    }

    fn width(&self) -> usize {
        self.messages.graph.groups
    }

    fn headway(&self) -> Headway {
        Headway { pieces: None, holes: Some(self.cover.cells() - self.best.len()) }
    }

    fn best(&self) -> Vec<Placement> {
        self.best.iter().map(|&option| self.cover.placement(option)).collect()
    }

    fn save(&self) -> Option<Vec<u8>> {
        let stored: Stored = (self.rounds, self.schedules.iter().map(Schedule::store).collect());
        let mut bytes = postcard::to_extend(&stored, Vec::new()).ok()?;
        self.messages.store(&mut bytes);
        Some(bytes)
    }
}
