//! Two-stage colouring, for large grids with far too many candidates to list.
//!
//! 1. In each band, every symbol that a box lacks is given a row ([`band`]).
//! 2. In each stack, those pairs are the edges of a graph between rows and symbols, and the columns are its colours.
//!    Each edge needs a colour that both its ends allow, with no colour twice at a vertex ([`stack`]).
//!
//! Local search alone never closes the last few edges of a large stack, because its holes do not find each other.
//! But stage one is free enough to shape the graph. It keeps most edges within small *clusters* whose vertices all
//! allow a few *spare* colours ([`plan`]), and a cluster can be finished by matchings ([`inner`]).

mod allowance;
mod attempt;
mod balance;
mod band;
mod clusters;
mod gaps;
mod inner;
mod opening;
mod outer;
mod plan;
mod recipe;
mod sets;
mod stack;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Headway, Search, Setup, Step, Turn};
use crate::engine::control::{Limit, Reservation, Share};
use crate::model::{Grid, Shape};
use allowance::{Allowance, Halt};
use attempt::Attempt;
use plan::Plan;

/// The vertex of a row and that of a symbol.
type Edge = [u16; 2];

/// Fresh starts before it retires.
const EFFORTS: u32 = 3;
/// No piece is begun after this much of a turn. Threads idle while the last ones end, so it must be long.
const TURN: Duration = Duration::from_secs(2);

/// Whether [`Colouring`] is likely to succeed. It is the same for a grid and its transpose.
pub(crate) fn is_promising(puzzle: &Grid) -> bool {
    is_empty(puzzle) || puzzle.shape().has_boxes() && opening::should_transpose(puzzle).is_some()
}

fn is_empty(puzzle: &Grid) -> bool {
    puzzle.cells().iter().all(|&value| value == 0)
}

pub(crate) struct Colouring {
    puzzle: Arc<Grid>,
    /// The transpose, if that is the one to colour.
    turned: Option<Grid>,
    share: Share,
    plans: Vec<Plan>,
    seed: u64,
    effort: u32,
    /// The rows chosen in each band, and the cells of each stack. A piece is empty until it is done.
    bands: Vec<Vec<u8>>,
    stacks: Vec<Vec<u16>>,
    are_gaps_closed: bool,
    _memory: Reservation,
}

/// The seed, the effort, whether the gaps are closed, the bands and the stacks.
type Stored = (u64, u32, bool, Vec<Vec<u8>>, Vec<Vec<u16>>);

impl Colouring {
    /// Takes a puzzle whose givens do not clash.
    pub(crate) fn new(puzzle: Arc<Grid>, setup: &Setup<'_>) -> Result<Self, Limit> {
        let turns = !is_empty(&puzzle) && opening::should_transpose(&puzzle) == Some(true);
        let grids = (2 + usize::from(turns)) * size_of_val(puzzle.cells());
        let _memory = setup.budget.reserve(grids + working_memory(puzzle.shape()))?;
        let turned = turns.then(|| transposed(&puzzle));
        let shape = turned.as_ref().unwrap_or(&puzzle).shape();
        let mut saves: Vec<Stored> = setup.saved.iter().filter_map(|bytes| postcard::from_bytes(bytes).ok()).collect();
        saves.retain(|save| (save.3.len(), save.4.len()) == (shape.box_cols(), shape.box_rows()));
        saves.sort_by_key(|save| (save.1, save.2));
        let fresh = (setup.seed, 0, false, vec![Vec::new(); shape.box_cols()], vec![Vec::new(); shape.box_rows()]);
        let (seed, effort, are_gaps_closed, bands, mut stacks) = saves.pop().unwrap_or(fresh);
        for other in saves.into_iter().filter(|other| other.3 == bands) {
            stacks.iter_mut().zip(other.4).filter(|(own, _)| own.is_empty()).for_each(|(own, other)| *own = other);
        }
        let (share, plans) = (setup.share, Vec::new());
        Ok(Self { puzzle, turned, share, plans, seed, effort, bands, stacks, are_gaps_closed, _memory })
    }

    /// Does pieces until the turn is over, and says whether its share is done.
    fn colour(&mut self, turn: &Turn<'_>) -> Result<bool, Halt> {
        let puzzle = self.turned.as_ref().unwrap_or(&self.puzzle);
        let attempt = Attempt { puzzle, seed: self.seed, effort: self.effort, budget: turn.budget };
        if self.plans.is_empty() {
            self.plans = attempt.plans()?;
        }
        let (plans, bands) = (&self.plans, &mut self.bands);
        if !do_pieces(bands, Share::ALL, |band| attempt.assign(band, plans))? {
            return Ok(false);
        }
        if !self.are_gaps_closed {
            // Mending that is cut short must leave no trace, or the tasks of a split run could disagree.
            let mut mended = bands.clone();
            attempt.close_gaps(plans, &mut mended)?;
            (*bands, self.are_gaps_closed) = (mended, true);
        }
        do_pieces(&mut self.stacks, self.share, |stack| attempt.fill(stack, &plans[stack], bands))
    }

    fn take_answer(&mut self) -> Grid {
        let shape = self.turned.as_ref().unwrap_or(&self.puzzle).shape();
        let (mut answer, width) = (Grid::empty(shape), shape.box_cols());
        answer.cells_mut().par_chunks_mut(shape.side()).enumerate().for_each(|(row, cells)| {
            for (cells, stack) in cells.chunks_mut(width).zip(&self.stacks) {
                cells.copy_from_slice(&stack[row * width..][..width]);
            }
        });
        self.forget_pieces();
        if self.turned.is_some() { transposed(&answer) } else { answer }
    }

    fn forget_pieces(&mut self) {
        self.bands.fill(Vec::new());
        self.stacks.fill(Vec::new());
        (self.plans, self.are_gaps_closed) = (Vec::new(), false);
    }
}

impl Search for Colouring {
    fn advance(&mut self, turn: &mut Turn<'_>) -> Result<Step, Limit> {
        if is_empty(&self.puzzle) {
            turn.found(|| pattern(self.puzzle.shape()).into_cells());
            return Ok(Step::Retired);
        }
        match self.colour(turn) {
            Ok(true) if self.stacks.iter().all(|stack| !stack.is_empty()) => {
                let answer = self.take_answer();
                turn.found(|| self.puzzle.fills(&answer));
                Ok(Step::Retired)
            }
            Ok(is_done) => Ok(if is_done { Step::Retired } else { Step::Paused }),
            Err(Halt::Limit(limit)) => Err(limit),
            Err(Halt::Stuck) => {
                self.forget_pieces();
                self.effort += 1;
                Ok(if self.effort < EFFORTS { Step::Paused } else { Step::Retired })
            }
        }
    }

    fn width(&self) -> usize {
        rayon::current_num_threads()
    }

    fn headway(&self) -> Headway {
        let done = self.stacks.iter().filter(|stack| !stack.is_empty()).count();
        Headway { pieces: self.are_gaps_closed.then_some((done, self.stacks.len())), holes: None }
    }

    fn save(&self) -> Option<Vec<u8>> {
        postcard::to_extend(&(self.seed, self.effort, self.are_gaps_closed, &self.bands, &self.stacks), Vec::new()).ok()
    }
}

/// Makes the empty pieces of a share in parallel, and says whether there was time for them all.
fn do_pieces<T: Send>(
    pieces: &mut [Vec<T>],
    share: Share,
    make: impl Fn(usize) -> Result<Vec<T>, Halt> + Sync,
) -> Result<bool, Halt> {
    let started = Instant::now();
    let is_due = |number: usize, piece: &[T]| share.owns(number) && piece.is_empty();
    pieces.par_iter_mut().with_max_len(1).enumerate().try_for_each(|(number, piece)| {
        if is_due(number, piece) && started.elapsed() < TURN {
            *piece = make(number)?;
        }
        Ok(())
    })?;
    Ok(!pieces.iter().enumerate().any(|(number, piece)| is_due(number, piece)))
}

/// The plans and the rows chosen in stage one, and the tables of one band or stack for each thread.
fn working_memory(shape: Shape) -> usize {
    let (side, height, width) = (shape.side(), shape.box_rows(), shape.box_cols());
    let plans = height * 2 * side * (8 * width.div_ceil(64) + 9);
    plans + 2 * shape.area() + rayon::current_num_threads().min(width) * side * (32 * width + 256)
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

pub(super) fn transposed(grid: &Grid) -> Grid {
    let shape = grid.shape();
    let mut turned = Grid::empty(Shape::new(shape.box_cols(), shape.box_rows()).expect("the side is the same"));
    turned.cells_mut().par_chunks_mut(shape.side()).enumerate().for_each(|(col, cells)| {
        cells.iter_mut().zip(grid.view().column(col)).for_each(|(cell, &symbol)| *cell = symbol);
    });
    turned
}
