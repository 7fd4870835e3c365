//! Two-stage colouring, for large grids with far too many candidates to list.
//!
//! The [`stages`](super::stages) are [`band`] and [`stack`].
//!
//! Local search alone never closes the last few edges of a large stack, because its holes do not find each other.
//! But stage one is free enough to shape the graph. It keeps most edges within small *clusters* whose vertices all
//! allow a few *spare* colours ([`plan`]), and a cluster can be finished by matchings ([`inner`]).

mod attempt;
mod balance;
mod band;
mod clusters;
mod inner;
mod plan;
mod recipe;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stages::{Layout, Miss, assemble};
use super::{Headway, Search, Setup, Step, Turn};
use crate::engine::control::{Limit, Reservation, Share};
use crate::model::{Grid, Shape};
use attempt::Attempt;
use plan::Plan;

/// Fresh starts before it retires.
const EFFORTS: u32 = 3;
/// Where clusters need reinforcement, stage one leaves about one stack in twenty with no colouring at all.
const REINFORCED_EFFORTS: u32 = 30;
/// The work of each thread on each stage in one turn. Threads idle while the last pieces end, so it must be long.
const TURN_WORK: f64 = 2e9;
/// The work for a cell of a band or a stack, if every edge allows every colour. It grows as their lists shrink.
const CELL_WORK: f64 = 160.0;
/// How much more a stack takes if its clusters need reinforcement.
const REINFORCED_WORK: f64 = 50.0;

/// Whether [`Colouring`] is likely to succeed. It is the same for a grid and its transpose.
pub(crate) fn is_promising(puzzle: &Grid) -> bool {
    is_empty(puzzle) || puzzle.shape().has_boxes() && recipe::should_transpose(puzzle).is_some()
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
        let is_transposed = !is_empty(&start) && recipe::should_transpose(&start) == Some(true);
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
    fn colour(&mut self, turn: &mut Turn<'_>) -> Result<bool, Miss> {
        let (layout, State { seed, effort, are_gaps_closed, bands, stacks }) = (&self.layout, &mut self.state);
        let attempt = Attempt { layout, seed: *seed, effort: *effort, budget: turn.budget };
        if self.plans.is_empty() {
            self.plans = attempt.plans()?;
        }
        let plans = &self.plans;
        let lists = plans.iter().map(|plan| plan.recipe.list_length).sum::<f64>().max(1.0);
        let piece_work = CELL_WORK * (layout.side.pow(2) * layout.width) as f64 / lists;
        if !do_pieces(bands, Share::ALL, piece_work, turn, |band| attempt.assign(band, plans))? {
            return Ok(false);
        }
        if !*are_gaps_closed {
            // Mending that is cut short must leave no trace, or the tasks of a split run could disagree.
            let mut mended = bands.clone();
            attempt.close_gaps(plans, &mut mended)?;
            (*bands, *are_gaps_closed) = (mended, true);
        }
        let factor = if is_reinforced(plans) { REINFORCED_WORK } else { 1.0 };
        do_pieces(stacks, self.share, factor * piece_work, turn, |stack| attempt.fill(stack, &plans[stack], bands))
    }
}

impl Search for Colouring {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        let shape = self.puzzle.shape();
        if is_empty(&self.layout.grid) {
            turn.found(|| pattern(shape).into_cells());
            return Ok(Step::Retired);
        }
        let coloured = self.colour(turn);
        let efforts = if is_reinforced(&self.plans) { REINFORCED_EFFORTS } else { EFFORTS };
        let next_effort = State::new(&self.layout, self.state.seed, self.state.effort + 1);
        match coloured {
            Ok(true) if self.state.stacks.iter().all(|stack| !stack.is_empty()) => {
                let answer = assemble(shape, self.layout.is_transposed, &self.state.stacks);
                (self.plans, self.state) = (Vec::new(), next_effort);
                turn.found(|| self.puzzle.fills(&answer));
                Ok(Step::Retired)
            }
            Ok(is_done) => Ok(if is_done { Step::Retired } else { Step::Paused }),
            Err(Miss::Limit(limit)) => Err(limit),
            Err(Miss::Stuck) => {
                (self.plans, self.state) = (Vec::new(), next_effort);
                Ok(if self.state.effort < efforts { Step::Paused } else { Step::Retired })
            }
        }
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

fn is_reinforced(plans: &[Plan]) -> bool {
    plans.iter().any(|plan| plan.recipe.is_reinforced())
}

/// Makes a turn's worth of the empty pieces of a share in parallel, and says whether that was all of them.
fn do_pieces<T: Send>(
    pieces: &mut [Vec<T>],
    share: Share,
    piece_work: f64,
    turn: &mut Turn<'_>,
    make: impl Fn(usize) -> Result<Vec<T>, Miss> + Sync,
) -> Result<bool, Miss> {
    let mut due: Vec<_> =
        pieces.iter_mut().enumerate().filter(|(at, piece)| share.owns(*at) && piece.is_empty()).collect();
    let later = due.split_off(due.len().min(turn.threads * (TURN_WORK / piece_work).ceil() as usize));
    turn.spend(due.len().div_ceil(turn.threads) as u64 * piece_work as u64);
    due.into_par_iter().with_max_len(1).try_for_each(|(number, piece)| make(number).map(|made| *piece = made))?;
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
