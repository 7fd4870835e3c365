//! The solutions of a puzzle, one at a time: an odometer with a search of one component for each wheel.

use std::fmt;
use std::iter::FusedIterator;
use std::sync::Arc;

use super::CountError;
use crate::control::{Budget, Limit, Options};
use crate::cover::Cover;
use crate::grid::Grid;
use crate::search::race::Race;
use crate::search::{Search, Step, Turn};
use crate::singles::Halt;
use crate::solve::{Pipeline, SolveError, schedule};

/// A lazy iterator over the solutions of a puzzle, from [`solutions`]. It ends after its first error.
pub struct Solutions<'a> {
    puzzle: &'a Grid,
    grid: Grid,
    wheels: Vec<Wheel>,
    budget: Budget,
    started: bool,
    ended: bool,
}

struct Wheel {
    cover: Arc<Cover>,
    search: Option<Box<dyn Search>>,
}

/// Lists every solution once, each verified. Only the deductions run before this returns; the search goes no further
/// than the solutions taken. The time limit counts from this call.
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
    let budget = Budget::new(options);
    let mut pipeline = Pipeline::new(puzzle, options.seed, &budget)?;
    let wheel = |race: &Race| Wheel { cover: Arc::clone(&race.cover), search: None };
    let wheels = match pipeline.place_singles().and_then(|()| Ok(pipeline.components()?.iter().map(wheel).collect())) {
        Ok(wheels) => Some(wheels),
        Err(Halt::NoSolution) => None,
        Err(Halt::GaveUp(limit)) => return Err(limit.into()),
    };
    let (ended, mut wheels): (bool, Vec<Wheel>) = (wheels.is_none(), wheels.unwrap_or_default());
    // The first wheel turns fastest and restarts most, so it should be the cheapest.
    wheels.sort_by_key(|wheel| wheel.cover.cells());
    Ok(Solutions { puzzle, grid: pipeline.finish().0, wheels, budget, started: false, ended })
}

impl Wheel {
    /// Writes the first solution of the component, and keeps the search that found it. False if there is none.
    fn restart(&mut self, grid: &mut Grid, budget: &Budget) -> Result<bool, Limit> {
        // One solver and not a team, since the winner has to list the rest alone.
        let mut race = Race::new(Arc::clone(&self.cover));
        schedule::count_with(&mut race, 1, 1, budget)?;
        self.search = race.into_leader();
        Ok(self.search.as_mut().map(|search| self.cover.write(search.solution(), grid)).is_some())
    }

    /// Writes the next solution of the component. False if there is none.
    fn turn(&mut self, grid: &mut Grid, budget: &Budget) -> Result<bool, Limit> {
        while let Some(search) = &mut self.search {
            match search.advance(&mut Turn::new(u64::MAX, budget)) {
                Step::Found(_) => {
                    self.cover.write(search.solution(), grid);
                    return Ok(true);
                }
                Step::Paused => budget.check()?,
                Step::Exhausted => self.search = None,
                Step::Retired => return Err(Limit::Memory),
            }
        }
        Ok(false)
    }
}

impl Solutions<'_> {
    fn advance(&mut self) -> Result<Option<Grid>, CountError> {
        let mut to_restart = self.wheels.len();
        if std::mem::replace(&mut self.started, true) {
            to_restart = 0;
            loop {
                let Some(wheel) = self.wheels.get_mut(to_restart) else { return Ok(None) };
                if wheel.turn(&mut self.grid, &self.budget)? {
                    break;
                }
                to_restart += 1;
            }
        }
        for wheel in &mut self.wheels[..to_restart] {
            if !wheel.restart(&mut self.grid, &self.budget)? {
                return Ok(None);
            }
        }
        self.grid.check_answer_to(self.puzzle).map_err(SolveError::from)?;
        Ok(Some(self.grid.parallel_clone()))
    }
}

impl Iterator for Solutions<'_> {
    type Item = Result<Grid, CountError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = if self.ended { None } else { self.advance().transpose() };
        self.ended = !matches!(next, Some(Ok(_)));
        next
    }
}

impl FusedIterator for Solutions<'_> {}

impl fmt::Debug for Solutions<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solutions").field("components", &self.wheels.len()).finish_non_exhaustive()
    }
}
