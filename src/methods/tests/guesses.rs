//! The methods that only guess: matching, colouring, stacks, reinforcement and annealing.

use super::*;
use crate::engine::singles::Board;
use crate::methods::anneal::Anneal;
use crate::methods::colouring::{self, Colouring};
use crate::methods::stacks::Stacks;
use crate::methods::stages::transposed;
use crate::testing::{SMALL_SHAPES, filled, naive_solutions};

type Start = fn(Arc<Grid>, &Setup<'_>) -> Box<dyn Search>;

const COLOURING: Start = |puzzle, setup| Box::new(Colouring::new(puzzle.clone(), puzzle, setup).unwrap());
const STACKS: Start = |puzzle, setup| Box::new(Stacks::new(puzzle.clone(), puzzle, setup).unwrap());
const REINFORCEMENT: Start = |puzzle, setup| reinforce::start(&Cover::of(&puzzle), setup).unwrap();
const ANNEALING: Start = |puzzle, setup| Box::new(Anneal::replicas(Cover::of(&puzzle), setup));

/// A guess must never claim a proof, and any answer must be a solution.
fn guess(start: Start, puzzle: &Grid, seed: u64, turns: usize, work: u64) -> Option<Grid> {
    let mut search = start(Arc::new(puzzle.clone()), &Setup { seed, ..setup(&Budget::unlimited(), None) });
    let (step, mut found) = take_turns(&mut *search, turns, work);
    assert_ne!(step, Step::Exhausted);
    found.pop().map(|fills| filled(puzzle, &fills)).inspect(|answer| answer.check_answer_to(puzzle).unwrap())
}

fn coloured(puzzle: &Grid, seed: u64) -> Option<Grid> {
    guess(COLOURING, puzzle, seed, 1000, 1)
}

fn matched(puzzle: &Grid, seed: u64) -> Option<Grid> {
    matching::fill(puzzle, seed, &Budget::unlimited()).ok().inspect(|answer| answer.check_answer_to(puzzle).unwrap())
}

#[test]
fn blank_bands_and_stacks_always_finish() {
    for (rows, cols) in SMALL_SHAPES.into_iter().chain([(7, 7), (4, 9)]) {
        for (bands, stacks) in (0..cols).flat_map(|bands| (0..rows).map(move |stacks| (bands, stacks))).skip(1) {
            let is_blank = |row, col| (row / rows + 1) % cols < bands || (col / cols + 2) % rows < stacks;
            let puzzle = blanked(&planted(rows, cols, 0.0), is_blank);
            assert!(matched(&puzzle, 1).is_some(), "{rows}x{cols}: {bands}, {stacks}");
        }
    }
}

#[test]
fn blank_rows_or_columns_are_filled_after_singles() {
    let (mut rng, budget) = (Rng::new(2), Budget::unlimited());
    for (rows, cols, share) in [(6, 6, 0.3), (10, 10, 0.2), (5, 12, 0.5), (12, 5, 0.5), (11, 11, 0.9)] {
        let lines: Vec<bool> = (0..rows * cols).map(|_| rng.unit() < share).collect();
        for axis in 0..2 {
            let mut puzzle = blanked(&planted(rows, cols, 0.0), |row, col| lines[[row, col][axis]]);
            Board::new(&puzzle, &budget).unwrap().unwrap().place_singles(&mut puzzle, &budget).unwrap();
            assert!(matched(&puzzle, 1).is_some(), "{rows}x{cols} at {share} along {axis}");
        }
    }
}

#[test]
fn any_answer_to_a_spoiled_or_uneven_puzzle_is_a_solution() {
    let (mut rng, mut answered, mut impossible) = (Rng::new(3), 0, 0);
    for round in 0..300 {
        let (rows, cols) = SMALL_SHAPES[round % 5];
        let side = rows * cols;
        let (lines, stray) = ([(); 3].map(|()| rng.below(side)), rng.below(2 * side * side));
        let is_blank = |row, col| lines.contains(&[row, col][round % 2]) || row * side + col == stray;
        let mut puzzle = blanked(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), is_blank);
        let at = rng.below(side * side);
        if let (0, Some(&value)) = (puzzle.cells()[at], naive_candidates(&puzzle, at).first()) {
            puzzle.cells_mut()[at] = value;
        }
        impossible += usize::from(naive_solutions(&puzzle, 1).is_empty());
        answered += usize::from(matched(&puzzle, 1).is_some());
    }
    assert!(answered > 100 && impossible > 3, "{answered}, {impossible}");
}

#[test]
fn promising_grids_of_any_shape_are_coloured_and_the_hard_band_is_declined() {
    let plain = [(8, 8, 0.9), (10, 10, 0.8), (2, 20, 0.8), (11, 7, 0.85)];
    let clustered = [(16, 16, 0.85), (20, 20, 0.7), (15, 15, 0.999), (70, 3, 0.9)];
    let empty = [(2, 2, 1.0), (2, 3, 1.0), (3, 2, 1.0), (7, 5, 1.0), (20, 20, 1.0)];
    for (rows, cols, blanks) in plain.into_iter().chain(clustered).chain(empty) {
        let puzzle = planted(rows, cols, blanks);
        assert!(colouring::is_promising(&puzzle) && coloured(&puzzle, 1).is_some(), "{rows}x{cols} at {blanks}");
    }
    assert!(!colouring::is_promising(&planted(20, 20, 0.4)));
}

#[test]
fn givens_need_not_be_spread_evenly() {
    let regions: [fn(usize, usize) -> bool; 8] = [
        |row, col| row == 3 && col == 5,
        |row, _| row == 0,
        |_, col| col == 0,
        |row, col| row == col,
        |row, col| row / 14 == col / 16,
        |row, _| row < 28,
        |_, col| col < 32,
        |_, _| true,
    ];
    let full = planted(14, 16, 0.0);
    for (number, is_given) in regions.into_iter().enumerate() {
        assert!(coloured(&blanked(&full, |row, col| !is_given(row, col)), 1).is_some(), "region {number}");
    }
}

#[test]
fn a_grid_and_its_transpose_are_coloured_the_same_way_round() {
    let (mut puzzle, tight) = (planted(16, 16, 0.95), planted(16, 16, 0.4));
    puzzle.cells_mut()[..16 * 256].copy_from_slice(&tight.cells()[..16 * 256]);
    assert_eq!(coloured(&transposed(&puzzle), 1), Some(transposed(&coloured(&puzzle, 1).unwrap())));
}

#[test]
fn boxes_of_either_orientation_and_any_number_of_vectors_are_filled_on_any_number_of_threads() {
    for (rows, cols, threads) in [(6, 6, 1), (2, 16, 2), (3, 17, 1), (17, 3, 3), (2, 26, 2), (33, 2, 16)] {
        for start in [STACKS, ANNEALING] {
            let answer = with_threads(threads, || guess(start, &planted(rows, cols, 0.75), 1, 100, 500_000_000));
            assert!(answer.is_some(), "{rows}x{cols}");
        }
    }
}

#[test]
fn any_answer_to_a_tight_or_impossible_puzzle_is_a_solution() {
    let has_options = |cover: &Cover| cover.constraints().all(|at| !cover.members(at).is_empty());
    let puzzles: Vec<_> = open_puzzles(71, 60).filter(|(_, cover, _)| has_options(cover)).collect();
    let solvable = puzzles.iter().filter(|(.., solutions)| !solutions.is_empty()).count();
    for (start, fewest) in [(COLOURING, 4), (STACKS, 4), (ANNEALING, solvable * 4 / 5), (REINFORCEMENT, solvable)] {
        let turns = |solutions: &[Fills]| if fewest == solvable && !solutions.is_empty() { 100 } else { 6 };
        let answers = puzzles.iter().filter_map(|(puzzle, _, all)| guess(start, puzzle, 0, turns(all), 1_000_000));
        assert!(with_threads(1, || answers.count()) >= fewest && solvable < puzzles.len(), "{fewest} of {solvable}");
    }
}

#[test]
fn grids_near_their_peak_of_difficulty_are_reinforced_whatever_the_length_of_a_turn() {
    for (rows, cols, blanks) in [(4, 4, 0.7), (4, 5, 0.6), (5, 5, 0.6), (7, 5, 0.55), (6, 6, 0.42)] {
        let run = |turns, work| with_threads(1, || guess(REINFORCEMENT, &planted(rows, cols, blanks), 1, turns, work));
        let answer = run(1, 1_000_000_000);
        assert!(answer.is_some() && (rows > 4 || answer == run(1_000_000, 1)), "{rows}x{cols}");
    }
}

#[test]
fn large_grids_just_past_the_reach_of_singles_are_mended_within_a_few_rounds() {
    for puzzle in [planted(16, 16, 0.245), planted(14, 18, 0.245)] {
        let work = 400 * Cover::of(&puzzle).options().len() as u64;
        assert!(with_threads(1, || guess(REINFORCEMENT, &puzzle, 1, 1, work)).is_some(), "{}", puzzle.shape());
    }
}

#[test]
fn a_walk_has_no_conflicts_and_goes_on_from_its_save() {
    let (puzzle, budget) = (Arc::new(planted(8, 8, 0.47)), Budget::unlimited());
    let walk = |saved: Option<&[u8]>, work| {
        let mut walk = ANNEALING(puzzle.clone(), &setup(&budget, saved));
        take_turns(&mut *walk, 1, work);
        (walk.best(), walk.headway().holes, walk.save())
    };
    let ((first, holes, saved), mut grid) = (walk(None, 30_000_000), Grid::clone(&puzzle));
    first.iter().for_each(|option| grid.set(option.cell(), option.value()).unwrap());
    assert_eq!((grid.check(), Some(grid.blanks())), (Ok(()), holes));
    let kept = |saved| walk(saved, 1).0.iter().filter(|option| first.contains(option)).count();
    assert!(kept(None) < first.len() / 2 && kept(saved.as_deref()) > first.len() / 2);
}

#[test]
fn the_seed_decides_the_answer_on_any_number_of_threads_and_limits_are_kept() {
    let (lines, loose) = (blanked(&planted(6, 6, 0.0), |_, col| col < 15), Arc::new(planted(16, 16, 0.85)));
    let annealed = |seed| with_threads(1, || guess(ANNEALING, &planted(4, 4, 0.8), seed, 100, 50_000_000));
    let answers =
        |threads, seed| with_threads(threads, || [matched(&lines, seed), coloured(&loose, seed), annealed(seed)]);
    let [first, again, other] = [answers(1, 7), answers(3, 7), answers(1, 8)].map(|all| all.map(Option::unwrap));
    assert!(first == again && first.iter().zip(&other).all(|(a, b)| a != b));
    assert_limits_are_kept(6000, |budget| matching::fill(&lines, 0, budget));
    assert_limits_are_kept(200_000, |budget| {
        let (round, tally) = (Round::new(1, budget), Tally::new(1, 1));
        let mut search = Colouring::new(loose.clone(), loose.clone(), &setup(budget, None))?;
        search.advance(&mut Turn::new(&round, &tally, 1))
    });
}

#[test]
fn the_stacks_of_separate_tasks_are_put_together_with_no_more_work() {
    for (start, size, blanks) in [(COLOURING, 15, 0.9), (STACKS, 9, 0.7)] {
        let (puzzle, budget) = (Arc::new(planted(size, size, blanks)), Budget::unlimited());
        let saves = [0, 1, 2].map(|index| {
            let mut task = start(puzzle.clone(), &Setup { share: Share { index, count: 3 }, ..setup(&budget, None) });
            assert_eq!(with_threads(1 + index, || take_turns(&mut *task, 100, 500_000_000)), (Step::Retired, vec![]));
            assert_eq!(task.headway().pieces, Some((size / 3, size)));
            task.save().unwrap()
        });
        let saved = saves.iter().map(Vec::as_slice).chain([&saves[0][..100]]).collect();
        let mut whole = start(puzzle.clone(), &Setup { seed: 9, saved, ..setup(&budget, None) });
        assert_eq!(whole.headway().pieces, Some((size, size)));
        filled(&puzzle, &take_turns(&mut *whole, 1, 1).1[0]).check_answer_to(&puzzle).unwrap();
    }
}

#[test]
fn stacks_are_saved_as_released_checkpoints_have_them() {
    // The share, the plan, each stack's columns and rounds, and three counts.
    type Released = ((usize, usize), Vec<u8>, Vec<(Vec<u16>, u64)>, [u32; 3]);
    let mut search = STACKS(Arc::new(planted(5, 5, 0.8)), &setup(&Budget::unlimited(), None));
    take_turns(&mut *search, 1, 500_000_000);
    let saved = search.save().unwrap();
    assert_eq!(postcard::to_allocvec(&postcard::from_bytes::<Released>(&saved).unwrap()), Ok(saved));
}
