//! The exact methods, and what the tests of all methods share.

mod guesses;
mod patterns;

use std::sync::Arc;

use super::backtrack::Backtrack;
use super::nine::Nine;
use super::probe::Probe;
#[cfg(feature = "sat")]
use super::sat::Sat;
use super::swaps::independent_swaps;
use super::team::Team;
use super::*;
use crate::engine::control::{Monitor, Options};
use crate::engine::cover::Cover;
use crate::engine::rng::Rng;
use crate::model::{Grid, Shape};
use crate::testing::{dig, fills_of, full_grid, naive_candidates, setup, small_puzzles, take_turns, with_threads};

/// Like the next two, it divides its cube at every chance.
pub(crate) fn backtrackers(cover: &Arc<Cover>, size: usize, setup: &Setup<'_>) -> Team {
    Team::new(cover.clone(), size, setup, |cover, budget| Backtrack::prover(cover, 0, budget)).unwrap()
}

fn bitboards(cover: &Arc<Cover>, size: usize, setup: &Setup<'_>) -> Team {
    Team::new(cover.clone(), size, setup, |cover, budget| bitboard::prover(cover, 0, budget)).unwrap()
}

#[cfg(feature = "sat")]
pub(crate) fn learners(cover: &Arc<Cover>, size: usize, setup: &Setup<'_>) -> Team {
    Team::new(cover.clone(), size, setup, |cover, budget| Sat::prover(cover, 0, budget)).unwrap()
}

/// Random holes in a random grid.
pub(super) fn planted(rows: usize, cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new((rows * 1000 + cols) as u64);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

fn blanked(grid: &Grid, is_blank: impl Fn(usize, usize) -> bool) -> Grid {
    let cells =
        grid.view().indexed_iter().map(|((row, col), &value)| if is_blank(row, col) { 0 } else { value }).collect();
    Grid::from_cells(grid.shape(), cells).unwrap()
}

/// The method must be refused with so few bytes, and stop when it is asked to.
pub(super) fn assert_limits_are_kept<T>(bytes: u64, run: impl Fn(&Budget) -> Result<T, Limit>) {
    let (monitor, limit) = (Monitor::default(), |options| run(&Budget::new(&options)).err());
    assert_eq!(limit(Options { memory_limit: Some(bytes), ..Options::default() }), Some(Limit::Memory));
    monitor.stop();
    assert_eq!(limit(Options { monitor: Some(monitor), ..Options::default() }), Some(Limit::Stopped));
}

fn open_puzzles(seed: u64, count: usize) -> impl Iterator<Item = (Grid, Arc<Cover>, Vec<Fills>)> {
    let open = small_puzzles(seed, count).into_iter().filter(|(puzzle, _)| puzzle.blanks() > 0);
    open.map(|(puzzle, solutions)| (puzzle.clone(), Cover::of(&puzzle), fills_of(&puzzle, &solutions)))
}

/// Saves the search and starts it again every few short turns, until it ends.
fn interrupted<S: Search>(share: Share, start: impl Fn(&Setup<'_>) -> S) -> (Step, Vec<Fills>, Vec<u8>) {
    let (budget, mut saved, mut found) = (Budget::unlimited(), None, Vec::new());
    for turns in (0..).map(|run: usize| 1 + run * run) {
        let mut search = start(&Setup { share, ..setup(&budget, saved.as_deref()) });
        let (step, solutions) = take_turns(&mut search, turns, 500);
        found.extend(solutions);
        saved = search.save();
        if step != Step::Paused {
            found.sort();
            return (step, found, saved.unwrap());
        }
    }
    unreachable!()
}

#[test]
fn the_exact_methods_list_the_naive_solutions_however_often_they_are_saved_and_resumed() {
    for counts in [0..=0, 1..=1, 2..=9, 10..=400] {
        assert!(open_puzzles(12, 150).filter(|(.., all)| counts.contains(&all.len())).count() > 5, "{counts:?}");
    }
    for threads in [1, 3] {
        with_threads(threads, || {
            for (puzzle, cover, solutions) in open_puzzles(12, 150) {
                let is_right = |(step, found, _)| (step, &found) == (Step::Exhausted, &solutions);
                assert!(is_right(interrupted(Share::ALL, |setup| backtrackers(&cover, threads, setup))), "{puzzle}");
                assert!(is_right(interrupted(Share::ALL, |setup| bitboards(&cover, threads, setup))), "{puzzle}");
                #[cfg(feature = "sat")]
                assert!(is_right(interrupted(Share::ALL, |setup| learners(&cover, threads, setup))), "{puzzle}");
                if puzzle.shape().side() == 9 {
                    assert!(is_right(interrupted(Share::ALL, |setup| Nine::new(&puzzle, setup).unwrap())), "{puzzle}");
                }
            }
        });
    }
}

#[test]
fn bitboards_agree_with_backtracking_on_every_shape_that_fits() {
    let (mut rng, budget, mut seen) = (Rng::new(18), Budget::unlimited(), [0; 3]);
    let shapes = (2..=6).flat_map(|rows| (2..=6).map(move |cols| Shape::new(rows, cols).unwrap()));
    for shape in shapes.flat_map(|shape| [shape; 6]) {
        let mut puzzle = dig(&full_grid(shape, &mut rng), 0.28 + 0.15 * rng.unit(), &mut rng);
        let at = puzzle.cells().iter().rposition(|&symbol| symbol == 0).unwrap();
        puzzle.cells_mut()[at] = *naive_candidates(&puzzle, at).last().unwrap();
        let (cover, fresh) = (Cover::of(&puzzle), setup(&budget, None));
        let (step, mut solutions) = take_turns(&mut backtrackers(&cover, 1, &fresh), 100, 100_000);
        if step != Step::Exhausted {
            continue;
        }
        solutions.sort();
        assert!(interrupted(Share::ALL, |setup| bitboards(&cover, 2, setup)).1 == solutions, "{puzzle}");
        if let Some(found) = bitboard::search(&puzzle, usize::MAX) {
            assert_eq!((found.count, found.exhausted), (solutions.len(), true), "{puzzle}");
        }
        seen[solutions.len().min(2)] += 1;
    }
    assert!(seen.iter().all(|&puzzles| puzzles > 10), "{seen:?}");
}

#[test]
fn a_bitboard_keeps_its_place_when_a_later_trial_refutes_a_node() {
    let text = "3B..F....G..6....DF..3...A...9.5C...9..B4.2.8E....E28...6.7.A..F\
                .E..183..5.....7..D5...7E61.2.A...B..2...8A4...C.3.F..4.....G.E.\
                87G......9..4A.......E..2.B3.D6.B1..AD..C.4..F......G.2.......1.\
                .....A...E5......863....7....5...G..4.5F8C....9.4.A.7.9.D......1";
    let cells = text.chars().map(|symbol| symbol.to_digit(17).unwrap_or(0) as u16).collect();
    let puzzle = Grid::from_cells(Shape::new(4, 4).unwrap(), cells).unwrap();
    let cover = Cover::of(&puzzle);
    assert_eq!(interrupted(Share::ALL, |setup| bitboards(&cover, 1, setup)).1.len(), 1);
    assert_eq!(bitboard::search(&puzzle, 2).map(|found| (found.count, found.exhausted)), Some((1, true)));
}

#[test]
fn shares_divide_the_solutions_and_a_plain_run_does_only_the_missing_ones() {
    let (budget, mut spread) = (Budget::unlimited(), 0);
    for (_, cover, solutions) in open_puzzles(16, 100) {
        let task = |index| interrupted(Share { index, count: 3 }, |setup| backtrackers(&cover, 2, setup));
        let [(first_end, mut found, first), (_, more, third)] = [0, 2].map(task);
        spread += usize::from(!found.is_empty() && !more.is_empty());
        // A task's snapshot may arrive twice.
        let merged = Setup { saved: vec![&first, &third, &first], ..setup(&budget, None) };
        let (step, rest) = take_turns(&mut backtrackers(&cover, 2, &merged), usize::MAX, 5000);
        found.extend(more.into_iter().chain(rest));
        found.sort();
        assert_eq!((first_end, step, found), (Step::Retired, Step::Exhausted, solutions));
    }
    assert!(spread > 10, "{spread}");
}

#[test]
#[cfg(feature = "sat")]
fn clause_learning_handles_constraints_too_long_for_pairs() {
    let (cover, budget) = (Cover::of(&Grid::empty(Shape::new(3, 6).unwrap())), Budget::unlimited());
    let mut solver = learners(&cover, 1, &setup(&budget, None));
    let found = (0..100_000).find_map(|_| take_turns(&mut solver, 1, 1).1.pop());
    assert!(cover.is_solved_by(&found.unwrap()));
}

#[test]
fn probing_finds_only_naive_solutions_and_is_exhausted_only_with_all() {
    let mut ends = [0; 3];
    for (puzzle, cover, solutions) in open_puzzles(17, 400) {
        let (step, mut found, _) = interrupted(Share::ALL, |setup| Probe::new(cover.clone(), setup).unwrap());
        found.dedup();
        assert!(found.iter().all(|fills| solutions.contains(fills)), "{puzzle}");
        assert_eq!(step == Step::Exhausted, solutions.len() < 2, "{puzzle}");
        assert!(step == Step::Retired || found == solutions);
        ends[solutions.len().min(2)] += 1;
    }
    assert!(ends.iter().all(|&puzzles| puzzles > 20), "{ends:?}");
}

#[test]
fn every_choice_of_swaps_gives_another_solution() {
    let mut most = 0;
    for (puzzle, solutions) in small_puzzles(14, 400) {
        let Some(answer) = solutions.first() else { continue };
        let swaps = independent_swaps(&puzzle, answer, 64, &Budget::unlimited()).unwrap();
        let mut grids = vec![answer.clone()];
        for swap in &swaps {
            for mut grid in grids.clone() {
                swap.apply(&mut grid);
                assert!(solutions.contains(&grid) && !grids.contains(&grid));
                assert_ne!(grid[swap.cell()], answer[swap.cell()]);
                grids.push(grid);
            }
        }
        most = most.max(swaps.len());
    }
    assert!(most >= 3);
}
