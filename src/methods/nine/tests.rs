use super::*;
use crate::engine::rng::Rng;
use crate::model::Shape;
use crate::testing::{dig, full_grid, naive_solutions, nine};

/// Random holes, and up to two cells overwritten with any symbol.
fn random_puzzles(count: usize) -> impl Iterator<Item = Grid> {
    let mut rng = Rng::new(9);
    (0..count).map(move |_| {
        let mut puzzle = dig(&full_grid(Shape::new(3, 3).unwrap(), &mut rng), rng.unit().sqrt() * 0.68, &mut rng);
        for _ in 0..rng.below(3) {
            puzzle.cells_mut()[rng.below(81)] = 1 + rng.below(9) as u16;
        }
        puzzle
    })
}

#[test]
fn agrees_with_the_naive_solver() {
    const WANTED: usize = 60;
    let mut seen = [0; 3];
    for puzzle in random_puzzles(1500) {
        let solutions = if puzzle.check().is_ok() { naive_solutions(&puzzle, WANTED) } else { Vec::new() };
        let found = search(&puzzle, WANTED).unwrap();
        assert_eq!(found.count, solutions.len(), "{puzzle:?}");
        assert_eq!((found.first.is_some(), found.differs_at.is_some()), (found.count > 0, found.count > 1));
        assert!(found.exhausted || found.count == WANTED);
        if let Some(first) = &found.first {
            Grid::from_cells(puzzle.shape(), first.clone()).unwrap().check_answer_to(&puzzle).unwrap();
        }
        if let Some(at) = found.differs_at.filter(|_| found.exhausted) {
            assert!(solutions.iter().any(|other| other.cells()[at] != solutions[0].cells()[at]));
        }
        let first_only = search(&puzzle, 1).unwrap();
        assert_eq!(first_only.first, found.first);
        assert!(found.count < 2 || first_only.work > 0 && !first_only.exhausted);
        seen[found.count.min(2)] += 1;
    }
    assert!(seen.iter().all(|&puzzles| puzzles > 100), "{seen:?}");
}

#[test]
fn the_baseline_instructions_give_the_same_results() {
    for puzzle in random_puzzles(200) {
        let cells = puzzle.cells().try_into().unwrap();
        assert_eq!(vectorised!(crate::simd::Simd::BASELINE, simd => explore(simd, cells, 5)), search(&puzzle, 5));
    }
}

#[test]
fn any_two_clashing_givens_are_refuted_without_guessing() {
    let shape = Shape::new(3, 3).unwrap();
    for (a, b) in (0..81).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let mut puzzle = Grid::empty(shape);
        (puzzle.cells_mut()[a], puzzle.cells_mut()[b]) = (1 + a as u16 % 9, 1 + a as u16 % 9);
        let found = search(&puzzle, 1).unwrap();
        assert_eq!((found.count == 1, found.work > 0), (puzzle.check().is_ok(), puzzle.check().is_ok()));
    }
}

#[test]
fn uniqueness_is_free_without_guesses() {
    let mut rng = Rng::new(1);
    let found = search(&dig(&full_grid(Shape::new(3, 3).unwrap(), &mut rng), 0.2, &mut rng), 1).unwrap();
    assert_eq!((found.count, found.exhausted, found.method), (1, true, Method::Deductions));
}

#[test]
fn patience_is_renewed_by_each_solution() {
    let wanted = 3 * PATIENCE as usize;
    assert_eq!(search(&nine(&".".repeat(81)), wanted).unwrap().count, wanted);
}

#[test]
fn a_hidden_contradiction_is_handed_on_and_then_refuted() {
    // The digits 1 to 4 have only the first row left in the first box.
    let puzzle = nine("............1234.....4..123........8.........7....5.....5.......................4");
    assert_eq!(search(&puzzle, 1), None);
    assert_eq!(crate::solve(&puzzle, &Default::default()).unwrap().status, crate::Status::NoSolution);
}

#[test]
fn other_shapes_are_declined() {
    assert_eq!(search(&Grid::empty(Shape::new(2, 3).unwrap()), 1), None);
}

#[test]
fn a_stored_board_has_a_word_for_each_digit_and_band() {
    let mut cells = [1; 81];
    cells[4 * 9 + 7] = 6;
    let (bits, full) = (bits_of(&cells), 0o777 | 0o777 << 10 | 0o777 << 20);
    let mut expected = Stored::default();
    (expected[0], expected[2][5]) = ([full, full ^ 1 << 17, full, 0, 0, 0, 0, 0], 1 << 17);
    assert_eq!((store(&bits), restore(&expected)), (expected, bits));
}
