//! One exhaustive search, divided among several solvers.
//!
//! Each solver works under a *cube* of assumptions, and the open cubes always cover all that is unsearched. A solver
//! halves its cube whenever none is spare, so that one which runs out finds more at once.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::control::Budget;
use crate::cover::{Cover, Deducer, Strength};

/// Deduction work spent on choosing where to halve a cube.
const LOOKAHEAD_WORK: u64 = 400_000;

/// Options, each assumed to be placed or not.
pub(super) type Cube = Vec<(u32, bool)>;

pub(crate) struct Team {
    solvers: usize,
    state: Mutex<State>,
}

struct State {
    spare: Vec<Cube>,
    /// Cubes that are spare or being searched.
    open: usize,
    /// A solution found before its cube was halved may be found again by another solver.
    solutions: HashSet<Vec<u32>>,
}

impl Team {
    pub(crate) fn new(solvers: usize) -> Arc<Self> {
        Arc::new(Self {
            solvers,
            state: Mutex::new(State { spare: vec![Cube::new()], open: 1, solutions: HashSet::new() }),
        })
    }

    pub(super) fn take_cube(&self) -> Option<Cube> {
        self.state().spare.pop()
    }

    /// Closes a cube that holds no further solution, and says whether it was the last.
    pub(super) fn finish_cube(&self) -> bool {
        let mut state = self.state();
        state.open -= 1;
        state.open == 0
    }

    /// The number of solutions so far, if this one is new.
    pub(super) fn register(&self, solution: &[u32]) -> Option<u64> {
        let solutions = &mut self.state().solutions;
        solutions.insert(solution.to_vec()).then_some(solutions.len() as u64)
    }

    /// Gives half of a cube away, if the others may need it.
    pub(super) fn share(&self, cube: &mut Cube, cover: &Arc<Cover>, budget: &Budget) {
        let is_needed = self.solvers > 1 && self.state().spare.is_empty();
        if is_needed && let Some(option) = most_decisive_option(cube, cover, budget) {
            let mut state = self.state();
            state.spare.push([cube.as_slice(), &[(option, false)]].concat());
            state.open += 1;
            cube.push((option, true));
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The option, from the tightest constraints, that removes most both when it is placed and when it is ruled out.
fn most_decisive_option(cube: &Cube, cover: &Arc<Cover>, budget: &Budget) -> Option<u32> {
    let assume = |deducer: &mut Deducer, option: u32, placed: bool| {
        if placed {
            deducer.live.place(option)
        } else {
            deducer.live.remove(option)
        }
        deducer.settle(budget).ok()
    };
    let mut deducer = Deducer::new(Arc::clone(cover), Strength::Intersections, budget).ok()?;
    deducer.settle(budget).ok()?;
    cube.iter().try_for_each(|&(option, placed)| assume(&mut deducer, option, placed))?;

    let (start, work_limit, live) = (deducer.live.trail().len(), deducer.work() + LOOKAHEAD_WORK, &deducer.live);
    let fewest = live.counts().iter().copied().filter(|&count| count > 1).min()?;
    let tightest = cover.constraints().filter(|&constraint| live.counts()[constraint as usize] == fewest);
    let options: Vec<u32> = tightest.filter_map(|constraint| live.options_of(constraint).next()).collect();
    let scored = options.into_iter().map_while(|option| {
        let score = (deducer.work() < work_limit).then(|| {
            [true, false].map(|placed| {
                // A side that fails at once would leave one solver with nothing.
                let removed = assume(&mut deducer, option, placed).map_or(0, |()| deducer.live.trail().len() - start);
                deducer.undo_to(start);
                removed
            })
        })?;
        Some((score[0] * score[1], option))
    });
    scored.max().map(|(_, option)| option)
}
