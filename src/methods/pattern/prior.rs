//! The table as a prior for belief propagation, when so many lines were swapped that none can be trusted outright.
//!
//! A swap moves symbols within their boxes. The givens show how often each row holds what the table has in each other
//! row of its band, and likewise the columns. An option is weighted by both.

use crate::engine::control::{Budget, Limit, Reservation};
use crate::engine::cover::{CELL, Cover};
use crate::engine::singles::Board;
use crate::model::{Cell, Conditions, Grid};

/// Beyond this many options, sweeps would take minutes.
const MOST_OPTIONS: f32 = 33e6;
/// A move that no given shows counts as this many.
const UNSEEN: f32 = 0.2;
/// How much of its own message a reply leaves out, and how far a message moves towards its new value.
const EXCLUSION: f32 = 0.95;
const STEP: f32 = 0.7;
const FAINTEST: f32 = 1e-9;
/// Singles finish a grid while its side times the cube of its blank fraction is below this.
const SINGLES_REACH: f32 = 2.0;

pub(super) struct Beliefs {
    cover: Cover,
    /// For each option, its weight and its messages to its four constraints.
    options: Vec<(f32, [f32; 4])>,
    /// Of the messages to each constraint.
    sums: Vec<f32>,
    _memory: Reservation,
}

impl Beliefs {
    pub(super) fn new(puzzle: &Grid, table: &Grid, budget: &Budget) -> Result<Self, Limit> {
        let (shape, side) = (puzzle.shape(), puzzle.shape().side());
        let is_listable = |board: &Board| board.sampled_density() * board.blanks() as f32 <= MOST_OPTIONS;
        let board = Board::new(puzzle, budget)?.filter(is_listable).ok_or(Limit::NoMethod)?;
        let cover = Cover::new(puzzle, &board, &Conditions::default(), budget)?;
        let _memory = budget.reserve(20 * cover.options().len() + 32 * shape.area())?;
        let cells = || (0..shape.area()).map(|at| shape.cell_at(at));
        let in_box = |cell: Cell, value: u16| board.box_of(cell.row, cell.col) * side + usize::from(value) - 1;
        let (mut home, mut seen) = (vec![[0; 2]; shape.area()], vec![UNSEEN; 2 * shape.area()]);
        cells().for_each(|cell| home[in_box(cell, table[cell])] = [cell.row as u16, cell.col as u16]);
        let moves = |cell: Cell, value: u16| {
            let [row, col] = home[in_box(cell, value)].map(usize::from);
            [cell.row * side + row, (side + cell.col) * side + col]
        };
        cells()
            .filter(|&cell| puzzle[cell] != 0)
            .flat_map(|cell| moves(cell, puzzle[cell]))
            .for_each(|at| seen[at] += 1.0);
        let options = (0..cover.options().len() as u32).map(|option| cover.placement(option)).map(|option| {
            let weight = moves(option.cell(), option.value()).iter().map(|&at| seen[at] / side as f32).product();
            (weight, [weight; 4])
        });
        Ok(Self { options: options.collect(), sums: vec![0.0; cover.constraints().len()], cover, _memory })
    }

    pub(super) fn sweep(&mut self) {
        self.sums.fill(FAINTEST);
        for (constraints, (_, messages)) in self.cover.options().iter().zip(&self.options) {
            (0..4).for_each(|kind| self.sums[constraints[kind] as usize] += messages[kind]);
        }
        for (constraints, (weight, messages)) in self.cover.options().iter().zip(&mut self.options) {
            let sums = constraints.map(|constraint| self.sums[constraint as usize]);
            let others = [0, 1, 2, 3].map(|kind| (sums[kind] - EXCLUSION * messages[kind]).max(FAINTEST));
            let odds = *weight / (others[0] * others[1]) / (others[2] * others[3]);
            for kind in 0..4 {
                let change = STEP * ((odds * others[kind]).clamp(FAINTEST, 1.0 / FAINTEST) - messages[kind]);
                messages[kind] += change;
                self.sums[constraints[kind] as usize] = sums[kind] + change;
            }
        }
    }

    /// The puzzle with just enough of the surest options for singles to finish it.
    pub(super) fn trusted(&self, puzzle: &Grid) -> Grid {
        let beliefs = self.cover.options().iter().zip(&self.options);
        let beliefs =
            beliefs.map(|(constraints, (_, messages))| messages[CELL] / self.sums[constraints[CELL] as usize]);
        let mut likely: Vec<(f32, u32)> = beliefs.zip(0..).filter(|&(belief, _)| belief > 0.5).collect();
        likely.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (shape, mut trusted) = (puzzle.shape(), puzzle.clone());
        let left_open = (SINGLES_REACH / shape.side() as f32).cbrt() * shape.area() as f32;
        likely.truncate(puzzle.blanks().saturating_sub(left_open as usize));
        self.cover.write(likely.into_iter().map(|(_, option)| option), &mut trusted);
        trusted
    }
}
