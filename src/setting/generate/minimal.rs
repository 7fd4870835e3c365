//! Digs until no clue can go.
//!
//! A clue can go if the puzzle without it, and with its symbol ruled out of its cell, has no solution. One that must
//! stay must stay in every later puzzle too. Passes with ever more work for each clue take the easy ones first, so a
//! limit leaves the best puzzle that the time allowed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::blocks;
use super::digging::Digging;
use crate::engine::control::{Limit, Options};
use crate::engine::rng::Rng;
use crate::methods::nine;
use crate::model::{Conditions, Problem};
use crate::solve::Status;

/// Work for a clue in the first pass, and its growth from pass to pass.
const FIRST_WORK: u64 = 1_000_000;
const GROWTH: u64 = 6;
/// Up to this side every proof is quick, and a second pass would only repeat its start.
const ONE_PASS_UP_TO: usize = 16;
/// Orbits for each thread that are tried on the same puzzle.
const AHEAD: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    CanGo,
    MustStay,
    Undecided,
}

/// Returns once the puzzle is proved minimal.
pub(super) fn dig(digging: &mut Digging<'_>, rng: &mut Rng) -> Result<(), Limit> {
    let side = digging.puzzle.shape().side();
    if side > ONE_PASS_UP_TO && digging.after_singles()?.1.blanks() == 0 {
        blocks::dig(digging, rng)?;
    }
    let mut open = digging.orbits(rng);
    if digging.conditions.are_plain() && side == 9 {
        open.retain(|&first| {
            digging.blank(first);
            let solutions = nine::search(&digging.puzzle, 2).map(|found| found.count);
            if solutions != Some(1) {
                digging.restore(first);
            }
            solutions.is_none()
        });
    }
    // Each solve has one thread, so that its verdict within its work does not depend on the others.
    let threads = if open.is_empty() { 0 } else { rayon::current_num_threads() };
    let lanes: Vec<_> = (0..threads).map_while(|_| ThreadPoolBuilder::new().num_threads(1).build().ok()).collect();
    let mut work = if side > ONE_PASS_UP_TO { FIRST_WORK } else { u64::MAX };
    while !open.is_empty() {
        open = pass(digging, open.into(), work, &lanes)?;
        work = work.saturating_mul(GROWTH);
    }
    Ok(())
}

/// Returns the orbits that are left undecided. The puzzle comes out as if they were tried one after another.
fn pass(
    digging: &mut Digging<'_>,
    mut waiting: VecDeque<usize>,
    work: u64,
    lanes: &[ThreadPool],
) -> Result<Vec<usize>, Limit> {
    let (all, mut undecided) = (waiting.len(), Vec::new());
    while !waiting.is_empty() {
        digging.report(all - waiting.len(), all);
        let batch: Vec<usize> = waiting.drain(..waiting.len().min(AHEAD * lanes.len().max(1))).collect();
        let (verdicts, mut again) = (judge_all(digging, &batch, work, lanes), Vec::new());
        let mut is_changed = false;
        for (&first, verdict) in batch.iter().zip(verdicts) {
            match verdict {
                Some(Ok(Verdict::MustStay)) => (),
                Some(Err(limit)) => return Err(limit),
                _ if is_changed => again.push(first),
                Some(Ok(Verdict::CanGo)) => {
                    digging.blank(first);
                    is_changed = true;
                }
                Some(Ok(Verdict::Undecided)) => undecided.push(first),
                None => return Err(Limit::Memory),
            }
        }
        again.into_iter().rev().for_each(|first| waiting.push_front(first));
    }
    Ok(undecided)
}

/// Stops at the first orbit that can go, since that changes the puzzle.
fn judge_all(
    digging: &Digging<'_>,
    batch: &[usize],
    work: u64,
    lanes: &[ThreadPool],
) -> Vec<Option<Result<Verdict, Limit>>> {
    let (next, mut verdicts) = (AtomicUsize::new(0), vec![None; batch.len()]);
    let take_turns = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|&place| place < batch.len());
        let judge = |place| {
            let verdict = judge(digging, batch[place], work);
            next.fetch_add(if verdict == Ok(Verdict::CanGo) { batch.len() } else { 0 }, Relaxed);
            (place, verdict)
        };
        places.map(judge).collect::<Vec<(usize, _)>>()
    };
    thread::scope(|scope| {
        let threads: Vec<_> = lanes.iter().map(|lane| scope.spawn(|| lane.install(take_turns))).collect();
        for (place, verdict) in threads.into_iter().flat_map(|thread| thread.join().unwrap_or_default()) {
            verdicts[place] = Some(verdict);
        }
    });
    verdicts
}

fn judge(digging: &Digging<'_>, first: usize, work: u64) -> Result<Verdict, Limit> {
    let mut puzzle = digging.puzzle.clone();
    digging.orbit(first).for_each(|at| puzzle.cells_mut()[at] = 0);
    for clue in digging.clues(first) {
        let options = Options { work_limit: Some(work), ..digging.budget.options().exact() };
        let conditions = Conditions { excluded: [clue].into(), ..digging.conditions.clone() };
        match Problem::under(conditions, &puzzle).solve(&options).map(|outcome| outcome.status) {
            // The rest of the orbit is judged with this clue known.
            Ok(Status::NoSolution) => puzzle.cells_mut()[digging.puzzle.shape().index_of(clue.cell())] = clue.value(),
            Ok(Status::Solved) => return Ok(Verdict::MustStay),
            Ok(Status::GaveUp(limit)) if work == u64::MAX => return Err(limit),
            _ => return digging.budget.check().map(|()| Verdict::Undecided),
        }
    }
    Ok(Verdict::CanGo)
}
