//! Two-stage colouring, for large grids with far too many candidates to list.
//!
//! The [`stages`](super::stages) are [`band`] and [`stack`].
//!
//! Local search alone never closes the last few edges of a large stack, because its holes do not find each other.
//! But stage one is free enough to shape the graph. It keeps most edges within small *clusters* whose vertices all
//! allow a few *spare* colours ([`plan`]), and a cluster can be finished by matchings ([`inner`]).

mod balance;
mod band;
mod clusters;
mod inner;
mod plan;
mod stack;

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stages::{Layout, Trial, assemble, first_success};
use super::{Headway, Search, Setup, Step, Turn};
use crate::engine::control::{Budget, Limit, Reservation, Share};
use crate::engine::rng::Rng;
use crate::model::{Grid, Shape};
use clusters::Clusters;
use plan::Plan;

/// Fresh starts before it retires.
const EFFORTS: u32 = 3;
/// Where clusters need reinforcement, stage one leaves about one stack in twenty with no colouring at all.
const REINFORCED_EFFORTS: u32 = 30;
/// Tries at a stack with clusters, and then as many without.
const ATTEMPTS: usize = 6;
/// Steps for each cell of a stack or band, at the lowest effort.
const CLUSTERED_STEPS: usize = 30;
const LONG_STEPS: usize = 2000;
/// The work of each thread on each stage in one turn. Threads idle while the last pieces end, so it must be long.
const TURN_WORK: f64 = 2e9;
/// The work for a cell of a band or a stack, if every edge allows every colour. It grows as their lists shrink.
const CELL_WORK: f64 = 160.0;
/// How much more a stack takes if its clusters need reinforcement.
const REINFORCED_WORK: f64 = 50.0;

/// Whether [`Colouring`] is likely to succeed. It is the same for a grid and its transpose.
pub(crate) fn is_promising(puzzle: &Grid) -> bool {
    is_empty(puzzle) || puzzle.shape().has_boxes() && plan::should_transpose(puzzle).is_some()
}

fn is_empty(puzzle: &Grid) -> bool {
    puzzle.cells().iter().all(|&value| value == 0)
}

pub(crate) struct Colouring {
    puzzle: Arc<Grid>,
    layout: Layout,
    share: Share,
    plans: Vec<Plan>,
    state: State,
    _memory: Reservation,
}

/// What a checkpoint keeps.
#[derive(Serialize, Deserialize)]
struct State {
    seed: u64,
    /// The second and the third each have twice the steps of the one before.
    effort: u32,
    are_gaps_closed: bool,
    /// The rows chosen in each band, and the cells of each stack. A piece is empty until it is done.
    bands: Vec<Vec<u8>>,
    stacks: Vec<Vec<u16>>,
}

impl State {
    fn new(layout: &Layout, seed: u64, effort: u32) -> Self {
        let (bands, stacks) = (vec![Vec::new(); layout.width], vec![Vec::new(); layout.height]);
        Self { seed, effort, are_gaps_closed: false, bands, stacks }
    }
}

impl Colouring {
    /// `start` is the puzzle with any cells that are already chosen. They do not clash.
    pub(crate) fn new(puzzle: Arc<Grid>, start: Arc<Grid>, setup: &Setup<'_>) -> Result<Self, Limit> {
        let _memory = setup.budget.reserve(2 * size_of_val(start.cells()) + working_memory(start.shape()))?;
        let is_transposed = !is_empty(&start) && plan::should_transpose(&start) == Some(true);
        let layout = Layout::new(start, is_transposed);
        let mut saves: Vec<State> = setup.saved.iter().filter_map(|bytes| postcard::from_bytes(bytes).ok()).collect();
        saves.retain(|save| (save.bands.len(), save.stacks.len()) == (layout.width, layout.height));
        saves.sort_by_key(|save| (save.effort, save.are_gaps_closed));
        let mut state = saves.pop().unwrap_or_else(|| State::new(&layout, setup.seed, 0));
        for other in saves.into_iter().filter(|other| other.bands == state.bands) {
            let pairs = state.stacks.iter_mut().zip(other.stacks);
            pairs.filter(|(own, _)| own.is_empty()).for_each(|(own, other)| *own = other);
        }
        Ok(Self { puzzle, layout, share: setup.share, plans: Vec::new(), state, _memory })
    }

    /// Does a turn's pieces, and says whether its share is done.
    fn colour(&mut self, turn: &mut Turn<'_>) -> Result<bool, Limit> {
        let (layout, budget) = (&self.layout, turn.budget);
        if self.plans.is_empty() {
            let plan = |stack| Plan::new(layout, stack, &mut self.trial(stack, budget).rng);
            self.plans = in_parallel(layout.height, budget, &plan)?;
        }
        let lists = self.plans.iter().map(|plan| plan.recipe.list_length).sum::<f64>().max(1.0);
        let work = CELL_WORK * (layout.side.pow(2) * layout.width) as f64 / lists;
        let mut bands = std::mem::take(&mut self.state.bands);
        let assign = |band| band::assign(layout, band, &self.plans, &mut self.trial(band, budget));
        let are_assigned = do_pieces(&mut bands, Share::ALL, work, turn, &assign);
        self.state.bands = bands;
        if !are_assigned? {
            return Ok(false);
        }
        if !self.state.are_gaps_closed {
            (self.state.bands, self.state.are_gaps_closed) = (self.close_gaps(budget)?, true);
        }
        let work = if self.is_reinforced() { REINFORCED_WORK * work } else { work };
        let mut stacks = std::mem::take(&mut self.state.stacks);
        let are_filled = do_pieces(&mut stacks, self.share, work, turn, &|stack| self.fill(stack, budget));
        self.state.stacks = stacks;
        are_filled
    }

    /// It mends a copy, since mending that is cut short could leave the tasks of a split run at odds.
    fn close_gaps(&self, budget: &Budget) -> Result<Vec<Vec<u8>>, Limit> {
        let (layout, plans, mut bands) = (&self.layout, &self.plans, self.state.bands.clone());
        let mut trial = self.trial(layout.side, budget);
        for _ in 0..ATTEMPTS {
            let gaps = in_parallel(layout.height, budget, &|stack| band::gaps(layout, stack, &plans[stack], &bands))?;
            // Mending one gap may open another. More gaps than rows are no accident, and stage two will soon fail.
            if !(1..=layout.side).contains(&gaps.iter().map(Vec::len).sum()) {
                break;
            }
            for gap in gaps.into_iter().flatten() {
                trial.steps = self.steps(CLUSTERED_STEPS);
                band::mend(layout, gap, plans, &mut bands, &mut trial)?;
            }
        }
        Ok(bands)
    }

    /// Stage two: the cells of one stack. A fresh start cures more than a longer search does.
    fn fill(&self, stack: usize, budget: &Budget) -> Result<Vec<u16>, Limit> {
        let (plan, edges) = (&self.plans[stack], &band::edges(&self.layout, stack, &self.state.bands)[..]);
        let (recipe, mut trial) = (plan.recipe, self.trial(stack, budget));
        let steps = if recipe.is_reinforced() { LONG_STEPS } else { CLUSTERED_STEPS };
        let ways = [(recipe.clusters > 0).then_some((edges, steps)), recipe.plain.then_some((&[], LONG_STEPS))];
        first_success(ways.into_iter().flatten().map(|(clustered, steps)| {
            let clusters = Clusters::new(plan, clustered);
            first_success((0..ATTEMPTS).map(|_| {
                trial.steps = self.steps(steps);
                stack::colour(plan, edges, &clusters, &mut trial).map(|colours| colours.fill(self.layout.stack(stack)))
            }))
        }))
    }

    fn steps(&self, per_cell: usize) -> usize {
        let cells = self.layout.side * self.layout.width;
        // Long attempts are mostly for small stacks. A large one that they can finish at all is soon finished.
        ((per_cell * cells).min(8_000_000) + CLUSTERED_STEPS * cells) << self.state.effort.min(2)
    }

    /// Each piece draws its own random numbers, so that the order of the threads does not matter.
    fn trial<'a>(&self, piece: usize, budget: &'a Budget) -> Trial<'a> {
        let seed = Rng::stream(self.state.seed, self.state.effort.into()).next_u64();
        Trial::new(self.steps(CLUSTERED_STEPS), Rng::stream(seed, piece as u64), budget)
    }

    fn is_reinforced(&self) -> bool {
        self.plans.iter().any(|plan| plan.recipe.is_reinforced())
    }
}

impl Search for Colouring {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let shape = self.puzzle.shape();
        if is_empty(&self.layout.grid) {
            turn.found(|| pattern(shape).into_cells());
            return Ok(Step::Retired);
        }
        let is_solved = match self.colour(turn) {
            Ok(false) => return Ok(Step::Paused),
            Ok(true) if self.state.stacks.iter().any(Vec::is_empty) => return Ok(Step::Retired),
            Ok(true) => true,
            Err(Limit::NoMethod) => false,
            Err(limit) => return Err(limit),
        };
        let answer = is_solved.then(|| assemble(shape, self.layout.is_transposed, &self.state.stacks));
        let efforts = if self.is_reinforced() { REINFORCED_EFFORTS } else { EFFORTS };
        (self.plans, self.state) = (Vec::new(), State::new(&self.layout, self.state.seed, self.state.effort + 1));
        answer.inspect(|answer| turn.found(|| self.puzzle.fills(answer)));
        Ok(if is_solved || self.state.effort >= efforts { Step::Retired } else { Step::Paused })
    }

    fn width(&self) -> usize {
        rayon::current_num_threads()
    }

    fn headway(&self) -> Headway {
        let done = self.state.stacks.iter().filter(|stack| !stack.is_empty()).count();
        Headway { pieces: self.state.are_gaps_closed.then_some((done, self.layout.height)), holes: None }
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_extend(&self.state, Vec::new()).ok()
    }
}

fn in_parallel<T: Send>(count: usize, budget: &Budget, make: &(dyn Fn(usize) -> T + Sync)) -> Result<Vec<T>, Limit> {
    (0..count).into_par_iter().map(|stack| budget.check().map(|()| make(stack))).collect()
}

/// Makes a turn's worth of the empty pieces of a share in parallel, and says whether that was all of them.
fn do_pieces<T: Send>(
    pieces: &mut [Vec<T>],
    share: Share,
    piece_work: f64,
    turn: &mut Turn<'_>,
    make: &(dyn Fn(usize) -> Result<Vec<T>, Limit> + Sync),
) -> Result<bool, Limit> {
    let mut due: Vec<_> =
        pieces.iter_mut().zip(0..).filter(|(piece, at)| share.owns(*at) && piece.is_empty()).collect();
    let later = due.split_off(due.len().min(turn.threads * (TURN_WORK / piece_work).ceil() as usize));
    turn.spend(due.len().div_ceil(turn.threads) as u64 * piece_work as u64);
    due.into_par_iter().with_max_len(1).try_for_each(|(piece, number)| make(number).map(|made| *piece = made))?;
    Ok(later.is_empty())
}

/// The plans and the rows chosen in stage one, and the tables of one band or stack for each thread.
fn working_memory(shape: Shape) -> usize {
    let (side, height, width) = (shape.side(), shape.box_rows(), shape.box_cols());
    let plans = height * 2 * side * (16 * width.div_ceil(64) + 9);
    plans + 2 * shape.area() + rayon::current_num_threads().min(width) * side * (96 * width + 256)
}

/// Each row is the one above it moved along by a box, and each band starts one symbol later.
fn pattern(shape: Shape) -> Grid {
    let (side, height, width) = (shape.side(), shape.box_rows(), shape.box_cols());
    let twice_over: Vec<u16> = (1..=side as u16).cycle().take(2 * side).collect();
    let mut grid = Grid::empty(shape);
    grid.cells_mut().par_chunks_mut(side).enumerate().for_each(|(row, cells)| {
        cells.copy_from_slice(&twice_over[row % height * width + row / height..][..side]);
    });
    grid
}

#[test]
fn gaps_left_by_stage_one_are_closed() {
    let (puzzle, budget) = (Arc::new(super::tests::planted(12, 12, 0.55)), &Budget::unlimited());
    let mut it = Colouring::new(puzzle.clone(), puzzle, &crate::testing::setup(budget, None)).unwrap();
    it.plans = (0..12).map(|stack| Plan::new(&it.layout, stack, &mut Rng::new(0))).collect();
    let assign = |band| band::assign(&it.layout, band, &it.plans, &mut it.trial(band, budget));
    it.state.bands = (0..12).map(|band| assign(band).unwrap()).collect();
    let gaps = |bands| (0..12).map(|stack| band::gaps(&it.layout, stack, &it.plans[stack], bands).len()).sum::<usize>();
    let closed = it.close_gaps(budget).unwrap();
    assert!(gaps(&it.state.bands) > 0 && gaps(&closed) == 0);
}
