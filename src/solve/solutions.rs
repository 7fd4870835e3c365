//! The solutions of a puzzle, one at a time.
//!
//! First come the answer and all that its swaps make of it, which needs no further search. The rest come from an
//! odometer with one part for each wheel. The smallest turns fastest, since it restarts most.

use std::iter::FusedIterator;

use super::race::Job;
use super::{CountError, Run, SolveError};
use crate::engine::control::{Options, Phase};
use crate::engine::singles::Halt;
use crate::model::{Grid, Problem};

const MOST_SWAPS: usize = 40;

/// A lazy iterator over the solutions of a puzzle, from [`solutions`]. It ends after its first error.
#[derive(Debug)]
pub struct Solutions<'a> {
    run: Run<'a>,
    answer: Option<Grid>,
    /// The bits of this number choose among the swaps.
    choice: u64,
    /// Where the odometer stands, once it has started.
    odometer: Option<Grid>,
    has_ended: bool,
}

/// Lists every solution once, each verified. The search goes little further than the solutions taken. The time limit
/// counts from this call.
///
/// ```
/// use monster_sudoku::{Grid, Options, Shape, solutions};
///
/// let empty = Grid::empty(Shape::new(3, 3)?);
/// let first: Vec<Grid> = solutions(&empty, &Options::default())?.take(3).collect::<Result<_, _>>()?;
/// assert_ne!(first[0], first[1]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn solutions<'a>(puzzle: &'a Grid, options: &Options) -> Result<Solutions<'a>, CountError> {
    Problem::from(puzzle).solutions(options)
}

impl<'a> Problem<'a> {
    /// As [`solutions`](crate::solutions).
    pub fn solutions(self, options: &Options) -> Result<Solutions<'a>, CountError> {
        let (problem, options) = self.settled(options)?;
        problem.check()?;
        let run = Run::doing(problem, Job { is_listing: true, ..Job::new(&options) });
        Ok(Solutions { run, answer: None, choice: 0, odometer: None, has_ended: false })
    }
}

impl Solutions<'_> {
    fn advance(&mut self) -> Result<Grid, Halt> {
        let run = &mut self.run;
        let Some(answer) = &self.answer else {
            run.find(Some(1), Phase::Search)?;
            return Ok(self.answer.insert(run.guess()).parallel_clone());
        };
        run.job.budget.check()?;
        let swaps = run.swaps.take().map_or_else(|| run.find_swaps(MOST_SWAPS), Ok)?;
        let swaps = run.swaps.insert(swaps);
        self.choice += 1;
        if self.choice >> swaps.len() == 0 {
            let mut grid = answer.parallel_clone();
            let chosen = swaps.iter().enumerate().filter(|(bit, _)| self.choice >> bit & 1 == 1);
            chosen.for_each(|(_, swap)| swap.apply(&mut grid));
            return Ok(grid);
        }
        let is_new = self.odometer.is_none();
        let grid = self.odometer.get_or_insert_with(|| answer.parallel_clone());
        if is_new && !run.is_counted() {
            run.divide()?;
        }
        if is_new {
            run.races.iter_mut().try_for_each(|race| race.list_next(grid, &run.job).map(drop))?;
        }
        loop {
            let mut turns = run.races.iter_mut().map(|race| race.list_next(grid, &run.job));
            turns.find(|has_turned| *has_turned != Ok(false)).ok_or(Halt::NoSolution)??;
            let mut unswapped = grid.parallel_clone();
            let applied = run.swaps.iter().flatten().filter(|swap| grid[swap.cell()] != answer[swap.cell()]);
            applied.for_each(|swap| swap.apply(&mut unswapped));
            if unswapped != *answer {
                return Ok(grid.parallel_clone());
            }
            run.job.budget.check()?;
        }
    }
}

impl Iterator for Solutions<'_> {
    type Item = Result<Grid, CountError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = match (!self.has_ended).then(|| self.advance())? {
            Ok(grid) => Some(self.run.problem.verify(&grid).map(|()| grid).map_err(|bad| SolveError::from(bad).into())),
            Err(Halt::NoSolution) => None,
            Err(Halt::GaveUp(limit)) => Some(Err(limit.into())),
        };
        debug_assert_eq!(self.run.job.unsound.get(), None, "a method gave a result that failed its check");
        self.has_ended = !matches!(next, Some(Ok(_)));
        next
    }
}

impl FusedIterator for Solutions<'_> {}
