use std::collections::BTreeSet;
use std::sync::Arc;

use super::*;
use crate::engine::singles::{Board, Halt};
use crate::testing::{naive_candidates, small_puzzles};

impl Cover {
    /// Every candidate of every blank, before any deduction.
    pub(crate) fn of(puzzle: &Grid) -> Arc<Self> {
        let budget = Budget::unlimited();
        let board = Board::new(puzzle, &budget).unwrap().unwrap();
        Arc::new(Self::new(puzzle, &board, &Default::default(), &budget).unwrap())
    }
}

fn settled(puzzle: &Grid, strength: Strength) -> Result<Deducer, Halt> {
    let mut deducer = Deducer::new(Cover::of(puzzle), strength, &Budget::unlimited())?;
    deducer.settle(&Budget::unlimited())?;
    Ok(deducer)
}

fn alive(live: &Live) -> BTreeSet<(u32, u16)> {
    let options = 0..live.cover().options().len() as u32;
    let placements = options.filter(|&option| live.is_alive(option)).map(|option| live.cover().placement(option));
    placements.map(|option| (live.cover().shape().index_of(option.cell()) as u32, option.value())).collect()
}

#[test]
fn the_options_are_the_naive_candidates() {
    for (puzzle, _) in small_puzzles(8, 70) {
        let blanks = (0..puzzle.shape().area()).filter(|&at| puzzle.cells()[at] == 0);
        let naive =
            blanks.flat_map(|at| naive_candidates(&puzzle, at).into_iter().map(move |symbol| (at as u32, symbol)));
        let cover = Cover::of(&puzzle);
        assert_eq!(alive(&Live::new(cover.clone())), naive.collect());
        (0..cover.options().len() as u32).for_each(|at| assert_eq!(cover.option_for(cover.placement(at)), Some(at)));
    }
}

#[test]
fn no_deduction_removes_part_of_a_solution_and_each_adds_something() {
    let mut left = [0; 3];
    for (puzzle, solutions) in small_puzzles(9, 700) {
        for (level, strength) in [Strength::Singles, Strength::Intersections, Strength::Subsets].into_iter().enumerate()
        {
            let Ok(deducer) = settled(&puzzle, strength) else {
                assert!(solutions.is_empty());
                continue;
            };
            let alive = alive(&deducer.live);
            left[level] += alive.len();
            for (at, _) in puzzle.cells().iter().enumerate().filter(|&(_, &given)| given == 0) {
                assert!(solutions.iter().all(|solution| alive.contains(&(at as u32, solution.cells()[at]))));
            }
        }
    }
    assert!(left[0] > left[1] && left[1] > left[2], "{left:?}");
}

#[test]
fn no_subset_or_intersection_survives_the_fixpoint() {
    for (puzzle, _) in small_puzzles(10, 300) {
        let Ok(Deducer { live, .. }) = settled(&puzzle, Strength::Subsets) else { continue };
        let (cover, side) = (live.cover(), puzzle.shape().side() as u32);
        let open: Vec<u32> = cover.constraints().filter(|&c| cover.kind(c) != CELL && live.is_open(c)).collect();
        let members = |constraint| live.options_of(constraint).collect::<BTreeSet<_>>();
        for &a in &open {
            assert!(open.iter().all(|&b| !members(a).is_subset(&members(b)) || members(a) == members(b)));
        }
        for house in open.chunk_by(|&a, &b| cover.keys()[a as usize] / side == cover.keys()[b as usize] / side) {
            let cells = |subset: u32| -> BTreeSet<u32> {
                let symbols = house.iter().enumerate().filter(|(bit, _)| subset >> bit & 1 == 1);
                symbols.flat_map(|(_, &symbol)| members(symbol)).map(|option| cover.by_kind(option)[CELL]).collect()
            };
            let mut tight =
                (1..1_u32 << house.len()).filter(|&subset| cells(subset).len() <= subset.count_ones() as usize);
            assert!(tight.all(|subset| cells(subset).is_disjoint(&cells(!subset))));
        }
    }
}

#[test]
fn undo_restores_the_fixpoint() {
    for (puzzle, _) in small_puzzles(11, 200) {
        let Ok(mut deducer) = settled(&puzzle, Strength::Subsets) else { continue };
        let before = (alive(&deducer.live), deducer.live.counts().to_vec(), deducer.live.trail().len());
        for option in 0..deducer.live.cover().options().len().min(20) as u32 {
            if deducer.live.is_alive(option) {
                deducer.live.place(option);
                let mut guessed = puzzle.clone();
                deducer.live.cover().write([option], &mut guessed);
                let afresh = settled(&guessed, Strength::Subsets).map(|deducer| alive(&deducer.live).len() + 1);
                assert_eq!(deducer.settle(&Budget::unlimited()).map(|()| alive(&deducer.live).len()), afresh);
                deducer.undo_to(before.2);
                assert_eq!((&alive(&deducer.live), deducer.live.counts()), (&before.0, &before.1[..]));
            }
        }
    }
}
