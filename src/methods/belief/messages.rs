//! The messages. A constraint tells an option `1 / (sum of what its other options told it)`, and an option tells a
//! constraint the product of what its other three told it.

use std::ops::Range;

use rayon::prelude::*;

use crate::engine::control::{Budget, Limit};
use crate::engine::cover::{BOX, CELL, COL, Cover, ROW};
use crate::engine::simd::prefetch;

/// Messages stay between these, so that subtracting one from a sum leaves the rest intact.
const FAINTEST: f32 = 1e-4;
const LOUDEST: f32 = 1e4;
/// Options come row by row, so only the sums of their columns miss the cache. Those are fetched this far ahead.
const LOOKAHEAD: usize = 24;

pub(super) struct Beliefs<'a> {
    cover: &'a Cover,
    /// What each option last told each of its constraints.
    messages: Vec<[f32; 4]>,
    /// The sum of what each constraint was told.
    sums: Vec<f64>,
    /// For each cell, its most believed option.
    pub(super) favourites: Vec<u32>,
}

/// The part of the beliefs that lies in some bands. Only columns cross from one part to another.
struct Part<'a> {
    cells: Range<usize>,
    messages: &'a mut [[f32; 4]],
    favourites: &'a mut [u32],
    /// The number of the first row constraint and the sums from there, and the same for boxes.
    rows: (usize, &'a mut [f64]),
    boxes: (usize, &'a mut [f64]),
}

impl<'a> Beliefs<'a> {
    pub(super) fn new(cover: &'a Cover) -> Self {
        let start = cover.density().powf(-0.75);
        let sums =
            cover.constraints().map(|constraint| cover.members(constraint).len() as f64 * f64::from(start)).collect();
        Self { cover, messages: vec![[start; 4]; cover.options().len()], sums, favourites: vec![0; cover.cells()] }
    }

    /// Updates every option once.
    ///
    /// Within a part each update is seen by the next, which converges faster than updating all at once. The columns'
    /// sums are gathered apart and replaced at the end. To `damp` is to take the geometric mean with the last
    /// message, which is slower but stops oscillation.
    pub(super) fn iterate(&mut self, parts: usize, damp: bool, budget: &Budget) -> Result<(), Limit> {
        let (cover, cells) = (self.cover, self.cover.cells());
        let shape = cover.shape();
        let [_, mut rows, cols, mut boxes] = self
            .sums
            .get_disjoint_mut([CELL, ROW, COL, BOX].map(|kind| kind * cells..(kind + 1) * cells))
            .expect("the kinds do not overlap");
        let (mut messages, mut favourites) = (self.messages.as_mut_slice(), self.favourites.as_mut_slice());
        // A band starts at the same number among rows and among boxes.
        let first_of =
            |kind: usize, part: usize| cover.first_constraint(kind, part * shape.box_cols() / parts * shape.box_rows());
        let first_option =
            |cell: usize| if cell < cells { cover.members(cell as u32)[0] as usize } else { cover.options().len() };
        let parts = (0..parts).filter_map(|part| {
            let [own_cells, own_rows, own_boxes] =
                [CELL, ROW, BOX].map(|kind| first_of(kind, part)..first_of(kind, part + 1));
            Some(Part {
                messages: messages.split_off_mut(..first_option(own_cells.end) - first_option(own_cells.start))?,
                favourites: favourites.split_off_mut(..own_cells.len())?,
                rows: (own_rows.start, rows.split_off_mut(..own_rows.len())?),
                boxes: (own_boxes.start, boxes.split_off_mut(..own_boxes.len())?),
                cells: own_cells,
            })
        });
        let update = |part: Part<'_>| part.update(cover, cols, damp, budget);
        let gathered: Vec<Vec<f64>> =
            parts.collect::<Vec<_>>().into_par_iter().map(update).collect::<Result<_, _>>()?;
        cols.par_iter_mut().enumerate().for_each(|(col, sum)| *sum = gathered.iter().map(|sums| sums[col]).sum());
        Ok(())
    }

    /// The favourites that share a constraint with an earlier one.
    pub(super) fn clashes(&self) -> usize {
        let mut claimed = vec![false; self.sums.len()];
        let mut claim = |clash: bool, &house: &u32| clash | std::mem::replace(&mut claimed[house as usize], true);
        self.favourites
            .iter()
            .filter(|&&option| self.cover.options()[option as usize][ROW..].iter().fold(false, &mut claim))
            .count()
    }
}

impl Part<'_> {
    /// Returns what this part now tells the columns.
    fn update(mut self, cover: &Cover, cols: &[f64], damp: bool, budget: &Budget) -> Result<Vec<f64>, Limit> {
        let (mut new_cols, mut from_houses) = (vec![0.0; cols.len()], Vec::new());
        for (cell, favourite) in self.cells.zip(self.favourites) {
            if cell % 4096 == 0 {
                budget.check()?;
            }
            let members = cover.members(cell as u32);
            let options = &cover.options()[members[0] as usize..][..members.len()];
            let Some(messages) = self.messages.split_off_mut(..members.len()) else { break };
            let slots = |option: &[u32; 4]| {
                [
                    option[ROW] as usize - self.rows.0,
                    option[COL] as usize - COL * cols.len(),
                    option[BOX] as usize - self.boxes.0,
                ]
            };
            let reply = |sum: f64, told: f32| 1.0 / ((sum - f64::from(told)) as f32).max(FAINTEST);

            for ahead in cover.options().iter().skip(members[0] as usize + LOOKAHEAD).take(members.len()) {
                let col = ahead[COL] as usize - COL * cols.len();
                prefetch(&cols[col..][..1]);
                prefetch(&new_cols[col..][..1]);
            }
            from_houses.clear();
            let mut cell_sum = 0.0;
            for (option, told) in options.iter().zip(messages.iter_mut()) {
                let [row, col, in_box] = slots(option);
                let replies = [
                    reply(self.rows.1[row], told[ROW]),
                    reply(cols[col], told[COL]),
                    reply(self.boxes.1[in_box], told[BOX]),
                ];
                told[CELL] = replies[0] * replies[1] * replies[2];
                cell_sum += f64::from(told[CELL]);
                from_houses.push(replies);
            }
            let mut best = (members[0], 0.0);
            for (((option, told), [a, b, c]), &number) in options.iter().zip(messages).zip(&from_houses).zip(members) {
                let from_cell =
                    1.0 / ((cell_sum - f64::from(told[CELL])) as f32).max(told[CELL] * 1e-9).max(f32::MIN_POSITIVE);
                let old = *told;
                for (kind, fresh) in [(ROW, b * c), (COL, a * c), (BOX, a * b)] {
                    let fresh = (fresh * from_cell).clamp(FAINTEST, LOUDEST);
                    told[kind] = if damp { (fresh * old[kind]).sqrt() } else { fresh };
                }
                let [row, col, in_box] = slots(option);
                self.rows.1[row] += f64::from(told[ROW]) - f64::from(old[ROW]);
                self.boxes.1[in_box] += f64::from(told[BOX]) - f64::from(old[BOX]);
                new_cols[col] += f64::from(told[COL]);
                best = if told[CELL] > best.1 { (number, told[CELL]) } else { best };
            }
            *favourite = best.0;
        }
        Ok(new_cols)
    }
}
