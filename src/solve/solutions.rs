//! The solutions of a puzzle, one at a time.
//!
//! First come the answer and all that its swaps make of it, which needs no further search. The rest come from an
//! odometer with one part for each wheel. The smallest turns fastest, since it restarts most.

use std::fmt;
use std::iter::FusedIterator;

use super::pipeline::{Context, Pipeline};
use super::{CountError, SolveError};
use crate::engine::control::Options;
use crate::engine::singles::Halt;
use crate::methods::swaps::Swap;
use crate::model::{Grid, Problem};

const MOST_SWAPS: usize = 40;

/// A lazy iterator over the solutions of a puzzle, from [`solutions`]. It ends after its first error.
pub struct Solutions<'a> {
    problem: Problem<'a>,
    pipeline: Pipeline,
    stage: Stage,
    answer: Option<Grid>,
    swaps: Vec<Swap>,
}

enum Stage {
    Answer,
    /// The bits of the number choose among the swaps.
    Swaps(u64),
    Odometer(Grid),
    Ended,
}

/// Lists every solution once, each verified. Only singles are placed before this returns; the search goes little
/// further than the solutions taken. The time limit counts from this call.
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
        let pipeline = Pipeline::new(&problem, &mut Context::new(&options), true)?;
        Ok(Solutions { problem, pipeline, stage: Stage::Answer, answer: None, swaps: Vec::new() })
    }
}

impl Solutions<'_> {
    fn advance(&mut self) -> Result<Option<Grid>, Halt> {
        let pipeline = &mut self.pipeline;
        let Some(answer) = &self.answer else {
            pipeline.find_answer()?;
            self.stage = Stage::Swaps(1);
            return Ok(Some(self.answer.insert(pipeline.guess()).parallel_clone()));
        };
        if let Stage::Swaps(number) = self.stage {
            pipeline.context.budget.check()?;
            if number == 1 {
                self.swaps = pipeline.swaps(MOST_SWAPS)?;
            }
            let mut grid = answer.parallel_clone();
            if number >> self.swaps.len() == 0 {
                let chosen = self.swaps.iter().enumerate().filter(|(bit, _)| number >> bit & 1 == 1);
                chosen.for_each(|(_, swap)| swap.apply(&mut grid));
                self.stage = Stage::Swaps(number + 1);
                return Ok(Some(grid));
            }
            if !pipeline.is_counted() {
                pipeline.divide()?;
            }
            for wheel in 0..pipeline.part_count() {
                pipeline.turn_part(wheel, &mut grid)?;
            }
            self.stage = Stage::Odometer(grid);
        }
        while let Stage::Odometer(grid) = &mut self.stage {
            pipeline.context.budget.check()?;
            let mut wheels = (0..pipeline.part_count()).map(|wheel| pipeline.turn_part(wheel, grid));
            if wheels.find(|has_turned| *has_turned != Ok(false)).transpose()?.is_none() {
                break;
            }
            let mut unswapped = grid.parallel_clone();
            self.swaps
                .iter()
                .filter(|swap| grid[swap.cell()] != answer[swap.cell()])
                .for_each(|swap| swap.apply(&mut unswapped));
            if unswapped != *answer {
                return Ok(Some(grid.parallel_clone()));
            }
        }
        Ok(None)
    }
}

impl Iterator for Solutions<'_> {
    type Item = Result<Grid, CountError>;

    fn next(&mut self) -> Option<Self::Item> {
        if matches!(self.stage, Stage::Ended) {
            return None;
        }
        let next = match self.advance() {
            Ok(Some(grid)) => {
                Some(self.problem.verify(&grid).map(|()| grid).map_err(|bad| SolveError::from(bad).into()))
            }
            Ok(None) | Err(Halt::NoSolution) => None,
            Err(Halt::GaveUp(limit)) => Some(Err(limit.into())),
        };
        debug_assert_eq!(self.pipeline.unsound(), None, "a method gave a result that failed its check");
        if !matches!(next, Some(Ok(_))) {
            self.stage = Stage::Ended;
        }
        next
    }
}

impl FusedIterator for Solutions<'_> {}

impl fmt::Debug for Solutions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("parts", &self.pipeline.part_count()).finish_non_exhaustive()
    }
}
