use super::*;
use crate::model::{Grid, Shape};
use crate::testing::{dig, full_grid, setup, small_puzzles, take_turns};

fn random_holes(rows: usize, cols: usize, blanks: f32) -> Grid {
    let mut rng = Rng::new(40);
    dig(&full_grid(Shape::new(rows, cols).unwrap(), &mut rng), blanks, &mut rng)
}

fn walk(puzzle: &Grid, seed: u64, work: u64) -> (Anneal, Vec<Vec<u16>>) {
    let budget = Budget::unlimited();
    let mut anneal = Anneal::new(Cover::of(puzzle), seed, 0, None, &budget).unwrap();
    let (step, found) = take_turns(&mut anneal, 1, work);
    assert_eq!(step, if found.is_empty() { Step::Paused } else { Step::Retired });
    (anneal, found)
}

fn filled(puzzle: &Grid, anneal: &Anneal) -> Grid {
    let mut grid = puzzle.clone();
    anneal.best().iter().for_each(|option| grid.set(option.cell(), option.value()).unwrap());
    assert_eq!(anneal.headway().holes, Some(grid.blanks()));
    grid
}

#[test]
fn small_grids_end_on_a_naive_solution_or_not_at_all() {
    let (mut solvable, mut found) = (0, 0);
    for (puzzle, solutions) in small_puzzles(41, 150) {
        let cover = Cover::of(&puzzle);
        if cover.cells() == 0 || cover.constraints().any(|constraint| cover.members(constraint).is_empty()) {
            continue;
        }
        let (anneal, answers) = walk(&puzzle, 1, 5_000_000);
        assert_eq!(answers.len() == 1, solutions.contains(&filled(&puzzle, &anneal)));
        (solvable, found) = (solvable + usize::from(!solutions.is_empty()), found + answers.len());
    }
    assert!(found * 10 > solvable * 9, "{found} of {solvable}");
}

#[test]
fn open_grids_are_finished_across_block_boundaries() {
    for (rows, cols) in [(6, 6), (2, 16), (17, 2), (3, 18), (33, 2)] {
        let puzzle = random_holes(rows, cols, 0.75);
        let (anneal, answers) = walk(&puzzle, 2, 5_000_000_000);
        assert_eq!(answers.len(), 1, "{rows}x{cols}");
        assert_eq!(filled(&puzzle, &anneal).check_answer_to(&puzzle), Ok(()));
        assert!(anneal.cover.is_solved_by(&answers[0]));
    }
}

#[test]
fn a_seed_repeats_its_walk_and_a_snapshot_resumes_it() {
    let puzzle = random_holes(8, 8, 0.47);
    let [first, again, other] = [3, 3, 4].map(|seed| walk(&puzzle, seed, 30_000_000).0);
    assert!(first.state() == again.state() && first.state() != other.state());
    assert_eq!(filled(&puzzle, &first).check(), Ok(()));

    let (saved, budget) = (first.state(), Budget::unlimited());
    let resumed = Anneal::new(Cover::of(&puzzle), 5, 0, Some(&saved), &budget).unwrap().state();
    assert!(!saved.weights.is_empty() && (resumed.activity / saved.activity - 1.0).abs() < 1e-4);
    let bytes = first.save();
    let mut replicas = Anneal::replicas(Cover::of(&puzzle), &setup(&budget, bytes.as_deref()));
    take_turns(&mut replicas, 1, 1);
    let kept = replicas.best().iter().filter(|option| first.best().contains(option)).count();
    assert!(2 * kept > saved.placements.len(), "{kept}");
    assert_eq!((resumed.placements, resumed.weights), (saved.placements, saved.weights));
}
