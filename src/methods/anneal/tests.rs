use super::*;
use crate::methods::tests::{open_puzzles, planted};
use crate::testing::{setup, take_turns};

fn walk(cover: &Arc<Cover>, seed: u64, work: u64) -> (Anneal, bool) {
    let mut anneal = Anneal::new(cover.clone(), Rng::new(seed), None, &Budget::unlimited()).unwrap();
    let (step, found) = take_turns(&mut anneal, 1, work);
    assert_eq!(step, if found.is_empty() { Step::Paused } else { Step::Retired });
    assert_eq!(anneal.headway().holes, Some(cover.cells() - anneal.best().len()));
    assert!(found.iter().all(|fills| cover.is_solved_by(fills)));
    (anneal, !found.is_empty())
}

#[test]
fn most_small_grids_are_solved_and_loose_ones_across_block_boundaries() {
    let small =
        open_puzzles(41, 150).filter(|(_, cover, _)| cover.constraints().all(|at| !cover.members(at).is_empty()));
    let small = small.map(|(_, cover, solutions)| (walk(&cover, 1, 5_000_000).1, solutions.len()));
    assert!(small.filter(|&(is_solved, solutions)| !is_solved && solutions > 0).count() < 10);
    for (rows, cols) in [(6, 6), (2, 16), (17, 2), (3, 18), (33, 2)] {
        assert!(walk(&Cover::of(&planted(rows, cols, 0.75)), 2, 5_000_000_000).1, "{rows}x{cols}");
    }
}

#[test]
fn a_seed_repeats_its_walk_and_a_snapshot_resumes_it() {
    let (mut grid, budget) = (planted(8, 8, 0.47), Budget::unlimited());
    let cover = Cover::of(&grid);
    let [first, again, other] = [3, 3, 4].map(|seed| walk(&cover, seed, 30_000_000).0);
    assert!(first.state() == again.state() && first.state() != other.state());
    first.walk.placed().for_each(|option| grid.set(option.cell(), option.value()).unwrap());
    assert_eq!(grid.check(), Ok(()));

    let saved = first.state();
    let resumed = Anneal::new(cover.clone(), Rng::new(5), Some(&saved), &budget).unwrap().state();
    assert!(!saved.weights.is_empty() && (resumed.activity / saved.activity - 1.0).abs() < 1e-4);
    let bytes = first.save();
    let mut replicas = Anneal::replicas(cover, &setup(&budget, bytes.as_deref()));
    take_turns(&mut replicas, 1, 1);
    let kept = replicas.best().iter().filter(|option| first.best().contains(option)).count();
    assert!(2 * kept > saved.placements.len(), "{kept}");
    assert_eq!((resumed.placements, resumed.weights), (saved.placements, saved.weights));
}
