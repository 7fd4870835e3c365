//! Digs until no clue can go.
//!
//! A clue goes if the solver proves the puzzle without it unique. One that must stay must stay in every later puzzle
//! too. The cheapest gains come first, so a limit leaves the best puzzle that the time allowed.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::digging::Digging;
use super::singles::Singles;
use super::thinning::{self, RETRY_UP_TO};
use super::{blocks, layers, on_one_thread};
use crate::engine::control::{Limit, Options};
use crate::engine::rng::Rng;
use crate::for_each_puzzle;
use crate::methods::{bitboard, nine};
use crate::model::Grid;
use crate::solve::{Status, Uniqueness};

/// Up to this side a proof takes microseconds, and needs neither a quick dig before it nor other threads.
pub(super) const INSTANT_UP_TO: usize = 9;
/// Sweeps for each symbol in each further dig of the full grid. The quick dig of a smaller grid has had one.
const SWEEPS: [usize; 4] = [1, 6, 24, 96];
/// Work for a clue in the first pass, and its growth from pass to pass.
const FIRST_WORK: u64 = 1_000_000;
const GROWTH: u64 = 6;
/// Up to this side every proof is quick, and a second pass would only repeat its start.
const ONE_PASS_UP_TO: usize = 16;
/// Orbits for each thread that are tried on the same puzzle.
const AHEAD: usize = 8;

/// Returns once the puzzle is proved minimal, or has reached its floor or few enough clues.
pub(super) fn dig(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let side = digging.shape().side();
    if side <= INSTANT_UP_TO {
        let singles = (!has_quick_proofs(digging)).then(|| Singles::new(digging.shape(), &digging.conditions.rules));
        let options = digging.options();
        return thinning::thin(digging, rng, |digging, first| {
            let is_easy = singles.as_ref().is_some_and(|singles| singles.put_back(digging, first));
            Ok((is_easy || is_unique(digging, &digging.puzzle, &options)? == Some(true)).then_some(false))
        });
    }
    if thinning::suits_layers(digging) {
        for &sweeps in &SWEEPS[usize::from(side <= RETRY_UP_TO)..] {
            digging.run(rng, |digging, rng| layers::dig(digging, sweeps, rng))?;
        }
        digging.run(rng, blocks::dig)?;
    }
    let (orbits, mut work) = (digging.orbits(rng), if side > ONE_PASS_UP_TO { FIRST_WORK } else { u64::MAX });
    while digging.clues > digging.enough && orbits.iter().any(|&first| is_open(digging, first)) {
        digging.run(rng, |digging, _| pass(digging, &orbits, work))?;
        work = work.saturating_mul(GROWTH);
    }
    Ok(())
}

fn is_open(digging: &Digging<'_>, first: u32) -> bool {
    digging.can_blank(first) && !digging.needed.contains(&first)
}

/// The puzzle comes out as if the orbits were tried one after another.
fn pass(digging: &mut Digging<'_>, orbits: &[u32], work: u64) -> Result<(), Limit> {
    while digging.stage.tried < orbits.len() && digging.clues > digging.enough {
        let open = (digging.stage.tried..orbits.len()).filter(|&at| is_open(digging, orbits[at]));
        let mut batch: Vec<_> = open.take(AHEAD * rayon::current_num_threads()).map(|at| (at, Ok(None))).collect();
        let (end, shared) = (AtomicUsize::new(batch.last().map_or(orbits.len(), |(at, _)| at + 1)), &*digging);
        for_each_puzzle(batch.iter_mut(), 0, &digging.options(), |(at, verdict), lane| {
            // A hole changes the puzzle, so the orbits after it wait for the next batch.
            if *at < end.load(Relaxed) {
                let mut puzzle = shared.puzzle.clone();
                shared.orbit(orbits[*at]).for_each(|cell| puzzle.cells_mut()[cell] = 0);
                let options =
                    Options { work_limit: Some(work), memory_limit: lane.memory_limit, ..shared.options().exact() };
                *verdict = on_one_thread(|| is_unique(shared, &puzzle, &options)).flatten();
                end.fetch_min(if *verdict == Ok(Some(true)) { *at + 1 } else { usize::MAX }, Relaxed);
            }
        });
        let end = end.into_inner();
        for (at, verdict) in batch {
            match verdict? {
                Some(true) if at < end => _ = digging.blank(orbits[at]),
                Some(false) => _ = digging.needed.insert(orbits[at]),
                _ => (),
            }
        }
        digging.advance(end - digging.stage.tried, orbits.len())?;
    }
    Ok(())
}

/// Whether the solvers of small classic grids apply, which need no set-up.
pub(super) fn has_quick_proofs(digging: &Digging<'_>) -> bool {
    digging.conditions.are_plain() && digging.shape().has_boxes()
}

/// `None` if the work runs out.
pub(super) fn is_unique(digging: &Digging<'_>, puzzle: &Grid, options: &Options) -> Result<Option<bool>, Limit> {
    let search = || nine::search(puzzle, 2).or_else(|| bitboard::search(puzzle, 2));
    if let Some(found) = has_quick_proofs(digging).then(search).flatten() {
        return Ok(Some(found.count == 1));
    }
    let outcome =
        digging.problem(puzzle).solve(&Options { unique: true, ..options.clone() }).map_err(|_| Limit::NoMethod)?;
    let has_all_work = options.work_limit.is_none_or(|work| work == u64::MAX);
    match (outcome.status, outcome.uniqueness) {
        (_, Uniqueness::Unique) => Ok(Some(true)),
        (_, Uniqueness::DiffersAt(_)) => Ok(Some(false)),
        (Status::GaveUp(Limit::Memory), _) => Err(Limit::Memory),
        // A proof that ends early without a reason has run out of memory.
        _ => digging.budget.check().and(if has_all_work { Err(Limit::Memory) } else { Ok(None) }),
    }
}
