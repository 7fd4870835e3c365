//! The stages of a solve, in order: singles, the residual and its deductions, components, search, uniqueness.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Uniqueness, schedule};
use crate::control::{Budget, Limit, Monitor, Phase, Reservation, SearchState};
use crate::cover::{Cover, Deducer, Strength};
use crate::grid::{Cell, Clash, Grid};
use crate::search::Method;
use crate::search::race::Race;
use crate::search::swaps::independent_swaps;
use crate::singles::{Board, Halt};

/// Why a solve could not start.
pub(crate) enum Refusal {
    Invalid(Clash),
    GaveUp(Limit),
}

pub(crate) struct Pipeline<'a> {
    puzzle: &'a Grid,
    seed: u64,
    budget: &'a Budget,
    /// Proved cells only, until [`Self::find_answer`] succeeds and makes it the answer.
    grid: Grid,
    /// The strongest method needed so far.
    method: Method,
    /// Present until the open cells have been split into `races`.
    board: Option<Board>,
    races: Vec<Race>,
    /// Searches to resume, by one of their cells.
    resumed: HashMap<u32, SearchState>,
    _memory: Reservation,
}

impl<'a> Pipeline<'a> {
    pub(crate) fn new(puzzle: &'a Grid, seed: u64, budget: &'a Budget) -> Result<Self, Refusal> {
        // A clash outranks a limit, and is the only reason for a board to be refused.
        let refusal = |limit| puzzle.check().map_or_else(Refusal::Invalid, |()| Refusal::GaveUp(limit));
        let memory = budget.reserve(size_of_val(puzzle.cells())).map_err(refusal)?;
        let snapshot = budget.report(Monitor::take_resume_point).flatten().filter(|snapshot| snapshot.extends(puzzle));
        let (grid, searches) =
            snapshot.map_or_else(|| (puzzle.parallel_clone(), Vec::new()), |old| (old.proved, old.searches));
        let Some(board) = Board::new(&grid, budget).map_err(refusal)? else {
            return Err(refusal(Limit::Memory));
        };
        let resumed = searches.into_iter().filter_map(|search| Some((search.placements.first()?.0, search))).collect();
        Ok(Self {
            puzzle,
            seed,
            budget,
            grid,
            method: Method::Singles,
            board: Some(board),
            races: Vec::new(),
            resumed,
            _memory: memory,
        })
    }

    pub(crate) fn place_singles(&mut self) -> Result<(), Halt> {
        let Some(board) = &mut self.board else { return Ok(()) };
        let placed = board.place_singles(&mut self.grid, self.budget);
        if board.blanks() == 0 {
            self.board = None;
        } else if placed != Err(Halt::NoSolution) {
            self.budget.report(|monitor| monitor.record_proved(&self.grid));
        }
        placed
    }

    /// Lists what singles left, applies the stronger deductions and returns the independent components.
    pub(crate) fn components(&mut self) -> Result<&mut [Race], Halt> {
        let Some(board) = &self.board else { return Ok(&mut self.races) };
        self.budget.report(|monitor| monitor.set_phase(Phase::Deductions));
        let cover = Arc::new(Cover::new(board, self.budget)?);
        self.method = self.method.max(Method::Deductions);
        let components = if schedule::is_worth_deducing(&cover) { self.deduce_and_split(cover)? } else { vec![cover] };
        self.races = components.into_iter().map(Race::new).collect();
        self.board = None;
        Ok(&mut self.races)
    }

    fn deduce_and_split(&mut self, cover: Arc<Cover>) -> Result<Vec<Arc<Cover>>, Halt> {
        let mut deducer = Deducer::new(Arc::clone(&cover), Strength::Subsets, self.budget)?;
        let settled = deducer.settle(self.budget);
        // After colouring the grid is already an answer, which must not be recorded as proved.
        if settled != Err(Halt::NoSolution) && self.method != Method::Colouring {
            cover.write(deducer.live.placed(), &mut self.grid);
            self.budget.report(|monitor| monitor.record_proved(&self.grid));
        }
        settled?;
        Ok(deducer.into_live().split(self.budget)?.into_iter().map(Arc::new).collect())
    }

    /// Fills the grid.
    pub(crate) fn find_answer(&mut self) -> Result<(), Halt> {
        let Some(board) = &self.board else { return Ok(()) };
        if let Some(answer) = schedule::without_options(&self.grid, board, self.seed, self.budget)? {
            (self.grid, self.method) = (answer, Method::Colouring);
            return Ok(());
        }
        self.components()?;
        self.search_components()?;
        for race in &self.races {
            race.cover.write(race.findings.examples.iter().take(1).flatten().copied(), &mut self.grid);
        }
        Ok(())
    }

    /// Finds a solution of every component, or proves that one of them has none.
    pub(crate) fn search_components(&mut self) -> Result<(), Halt> {
        let open = self.races.iter().map(|race| race.cover.cells()).sum();
        self.budget.report(|monitor| (monitor.set_phase(Phase::Search), monitor.set_cells_left(open)));
        let scope = self.budget.scoped();
        let conclude = |race: &Race| {
            if let Some(solution) = race.findings.examples.first() {
                let placements = || solution.iter().map(|&option| race.cover.placement(option)).collect();
                scope.report(|monitor| {
                    monitor.record_search(race.cover.keys()[0], || SearchState::finished(placements()))
                });
            } else if race.findings.exhausted {
                scope.end_scope();
            }
        };
        // Every component gets a short look first, so that a hard one does not hide an impossible one.
        self.races.par_iter_mut().for_each(|race| {
            schedule::open(race, resumed_state(&self.resumed, &race.cover), &scope);
            conclude(race);
        });
        let hard: Vec<_> = self.races.iter_mut().filter(|race| !race.findings.settles(1)).collect();
        let searched = hard.into_par_iter().with_max_len(1).try_for_each(|race| {
            let resumed = resumed_state(&self.resumed, &race.cover);
            schedule::contest(race, resumed, self.seed, &scope).map(|()| conclude(race))
        });

        let mut findings = self.races.iter().map(|race| &race.findings);
        if let Some(impossible) = findings.clone().find(|findings| findings.exhausted && findings.at_least == 0) {
            self.method = impossible.method.unwrap_or(self.method);
            return Err(Halt::NoSolution);
        }
        self.method = findings.by_ref().filter_map(|findings| findings.method).fold(self.method, Method::max);
        Ok(searched?)
    }

    /// What is known about other solutions once there is an answer. With `prove`, searches until it is settled.
    pub(super) fn uniqueness(&mut self, prove: bool) -> Uniqueness {
        let known = self.known_uniqueness();
        if known != Uniqueness::Unknown || !prove {
            return known;
        }
        self.budget.report(|monitor| monitor.set_phase(Phase::Uniqueness));
        if let Ok(Some(&cell)) = self.swaps(1).as_deref().map(<[_]>::first) {
            return Uniqueness::DiffersAt(cell);
        }
        // A limit here leaves the question open, and the answer stands.
        let scope = self.budget.scoped();
        if let Ok(races) = self.components() {
            races.par_iter_mut().with_max_len(1).for_each(|race| {
                if schedule::count(race, 2, &scope).is_ok() && race.findings.at_least > 1 {
                    scope.end_scope();
                }
            });
        }
        self.known_uniqueness()
    }

    fn known_uniqueness(&self) -> Uniqueness {
        for race in &self.races {
            let mut placements = race.findings.examples.iter().flatten().map(|&option| race.cover.placement(option));
            if let Some((cell, _)) = placements.find(|&(cell, symbol)| self.grid.cells()[cell as usize] != symbol) {
                return Uniqueness::DiffersAt(self.grid.shape().cell_at(cell as usize));
            }
        }
        let all_single = self.races.iter().all(|race| race.findings.at_least == 1);
        if self.is_counted() && all_single { Uniqueness::Unique } else { Uniqueness::Unknown }
    }

    /// Up to `wanted` independent ways to change the answer, each named by a cell.
    pub(crate) fn swaps(&self, wanted: usize) -> Result<Vec<Cell>, Limit> {
        independent_swaps(self.puzzle, &self.grid, wanted, self.budget)
    }

    /// Whether every solution of every component has been seen.
    pub(crate) fn is_counted(&self) -> bool {
        self.board.is_none() && self.races.iter().all(|race| race.findings.exhausted)
    }

    pub(crate) fn finish(self) -> (Grid, Method) {
        (self.grid, self.method)
    }
}

fn resumed_state<'a>(resumed: &'a HashMap<u32, SearchState>, cover: &Cover) -> Option<&'a SearchState> {
    if resumed.is_empty() {
        return None;
    }
    cover.keys()[..cover.cells()].iter().find_map(|cell| resumed.get(cell))
}
