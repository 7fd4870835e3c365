//! The table as a prior for belief propagation, when so many lines were swapped that none can be trusted outright.
//!
//! A swap moves symbols within their boxes. The givens show how often each row holds what the table has in each other
//! row of its band, and likewise the columns. An option is weighted by both.

use crate::engine::control::{Budget, Limit, Reservation};
use crate::methods::stages::{Sets, for_common};
use crate::model::{Cell, Grid, Placement};

/// Beyond this many options, sweeps would take minutes.
const MOST_OPTIONS: usize = 1 << 26;
/// A move that no given shows counts as this many.
const UNSEEN: f32 = 0.2;
/// How much of its own message a reply leaves out, and how far a message moves towards its new value.
const EXCLUSION: f32 = 0.95;
const STEP: f32 = 0.7;
const FAINTEST: f32 = 1e-9;
/// Singles finish a grid while its side times the cube of its blank fraction is below this.
const SINGLES_REACH: f32 = 2.0;

struct Candidate {
    placement: Placement,
    constraints: [u32; 4],
    weight: f32,
    messages: [f32; 4],
}

pub(super) struct Beliefs<'a> {
    puzzle: &'a Grid,
    /// In the order of their cells.
    options: Vec<Candidate>,
    /// Of the messages to each constraint.
    sums: Vec<f32>,
    _memory: Reservation,
}

impl<'a> Beliefs<'a> {
    /// `None` if there are too many options.
    pub(super) fn new(puzzle: &'a Grid, table: &Grid, budget: &Budget) -> Result<Option<Self>, Limit> {
        let (shape, side) = (puzzle.shape(), puzzle.shape().side());
        let count = (puzzle.blanks() as f32
            * 2.0
            * (1.0 + side as f32 * (puzzle.blanks() as f32 / shape.area() as f32).powi(3)))
            as usize;
        if count > MOST_OPTIONS {
            return Ok(None);
        }
        let _memory = budget.reserve(count * size_of::<Candidate>() + 32 * shape.area())?;
        let cells = || (0..shape.area()).map(|at| shape.cell_at(at));
        let houses = |cell: Cell| [cell.row, side + cell.col, 2 * side + shape.box_of(cell)];
        let (mut home, mut lacking) = (vec![[0; 2]; shape.area()], Sets::full(3 * side, side));
        cells().for_each(|cell| {
            home[shape.box_of(cell) * side + usize::from(table[cell]) - 1] = [cell.row as u16, cell.col as u16]
        });
        let moves = |cell: Cell, symbol: usize| {
            let [row, col] = home[shape.box_of(cell) * side + symbol].map(usize::from);
            [cell.row * side + row, (side + cell.col) * side + col]
        };
        let mut seen = vec![UNSEEN; 2 * shape.area()];
        for (cell, symbol) in cells().filter_map(|cell| Some((cell, usize::from(puzzle[cell].checked_sub(1)?)))) {
            moves(cell, symbol).into_iter().for_each(|at| seen[at] += 1.0);
            houses(cell).into_iter().for_each(|house| lacking.remove(house, symbol));
        }
        let mut options = Vec::with_capacity(count);
        for cell in cells().filter(|&cell| puzzle[cell] == 0) {
            let [row, col, within] = houses(cell);
            for_common(lacking.of(row), lacking.of(col), |symbol| {
                if lacking.contains(within, symbol) && options.len() < count {
                    let weight = moves(cell, symbol).iter().map(|&at| seen[at] / side as f32).product();
                    let keys = [
                        row * side + symbol,
                        col * side + symbol,
                        within * side + symbol,
                        3 * shape.area() + shape.index_of(cell),
                    ];
                    let (placement, constraints) =
                        (Placement::new(cell, symbol as u16 + 1), keys.map(|key| key as u32));
                    options.push(Candidate { placement, constraints, weight, messages: [weight; 4] });
                }
            });
        }
        Ok((options.len() < count).then(|| Self { puzzle, options, sums: vec![0.0; 4 * shape.area()], _memory }))
    }

    pub(super) fn sweep(&mut self) {
        self.sums.fill(FAINTEST);
        for option in &self.options {
            (0..4).for_each(|kind| self.sums[option.constraints[kind] as usize] += option.messages[kind]);
        }
        for Candidate { constraints, weight, messages, .. } in &mut self.options {
            let others = [0, 1, 2, 3]
                .map(|kind| (self.sums[constraints[kind] as usize] - EXCLUSION * messages[kind]).max(FAINTEST));
            let odds = *weight / (others[0] * others[1]) / (others[2] * others[3]);
            for kind in 0..4 {
                let change = STEP * ((odds * others[kind]).clamp(FAINTEST, 1.0 / FAINTEST) - messages[kind]);
                messages[kind] += change;
                self.sums[constraints[kind] as usize] += change;
            }
        }
    }

    /// The puzzle with just enough of the surest options for singles to finish it.
    pub(super) fn trusted(&self) -> Grid {
        let belief = |option: &Candidate| option.messages[3] / self.sums[option.constraints[3] as usize];
        let mut likely: Vec<_> =
            self.options.iter().map(|it| (belief(it), it.placement)).filter(|it| it.0 > 0.5).collect();
        likely.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
        let (shape, mut trusted) = (self.puzzle.shape(), self.puzzle.clone());
        let left_open = (SINGLES_REACH / shape.side() as f32).cbrt() * shape.area() as f32;
        likely.truncate(self.puzzle.blanks().saturating_sub(left_open as usize));
        likely.into_iter().for_each(|(_, option)| trusted.cells_mut()[shape.index_of(option.cell())] = option.value());
        trusted
    }
}
