use super::*;
use crate::grid::Shape;
use crate::rng::Rng;
use crate::testing::{dig, full_grid, nine, small_puzzles, with_threads};

#[test]
fn counts_and_lists_match_the_naive_enumerator() {
    let options = Options::default();
    for threads in [1, 3] {
        with_threads(threads, || {
            for (puzzle, expected) in small_puzzles(20 + threads as u64, 350) {
                let total = expected.len() as u64;
                assert_eq!(count(&puzzle, None, &options), Ok(Count::Exactly(total.into())));
                for limit in [1, 2, 5, total.max(1), total + 1] {
                    let bounded = if total >= limit { Count::AtLeast(limit) } else { Count::Exactly(total.into()) };
                    assert_eq!(count(&puzzle, Some(limit), &options), Ok(bounded));
                }
                let mut listed: Vec<Grid> = solutions(&puzzle, &options).unwrap().map(Result::unwrap).collect();
                listed.sort_by(|a, b| a.cells().cmp(b.cells()));
                assert_eq!(listed, expected);
            }
        });
    }
}

#[test]
fn independent_knots_multiply_past_sixty_four_bits() {
    // With boxes two rows high, this grid has a rectangle of two symbols on every pair of columns in a band.
    let (width, side) = (70, 140);
    let symbol = |row: usize, col: usize| (col / width + row) % 2 * width + (col + row / 2) % width + 1;
    let mut cells: Vec<u16> = (0..side * side).map(|at| symbol(at / side, at % side) as u16).collect();
    for col in 0..side {
        (cells[col], cells[side + col]) = (0, 0);
    }
    let puzzle = Grid::from_cells(Shape::new(2, width).unwrap(), cells).unwrap();
    assert_eq!(count(&puzzle, None, &Options::default()), Ok(Count::Exactly(BigUint::from(2_u8).pow(70))));
    assert_eq!(count(&puzzle, Some(u64::MAX), &Options::default()), Ok(Count::AtLeast(u64::MAX)));
}

#[test]
fn a_limit_is_reached_on_a_grid_too_open_to_enumerate() {
    let mut rng = Rng::new(22);
    let puzzle = dig(&full_grid(Shape::new(6, 6).unwrap(), &mut rng), 0.8, &mut rng);
    assert_eq!(count(&puzzle, Some(1000), &Options::default()), Ok(Count::AtLeast(1000)));
}

#[test]
fn clashes_and_limits_are_errors_and_never_counts() {
    let clashing = nine(&format!("11{}", ".".repeat(79)));
    assert!(matches!(count(&clashing, None, &Options::default()), Err(CountError::Invalid(_))));
    assert!(matches!(solutions(&clashing, &Options::default()), Err(CountError::Invalid(_))));
    let options = Options { time_limit: Some(std::time::Duration::from_millis(30)), ..Options::default() };
    assert_eq!(count(&nine(&".".repeat(81)), None, &options), Err(CountError::GaveUp(Limit::Time)));
}
