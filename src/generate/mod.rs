//! Making puzzles: a random full grid, and then holes in it.

mod solution;

use crate::grid::{Grid, Shape};
use crate::rng::Rng;

/// Why puzzles of some kind cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// The share of blanks is not from 0 to 1.
    #[error("the share of blanks is a fraction from 0 to 1, such as 0.1 for 10%, not {0}")]
    NotAFraction(f64),
}

/// A puzzle and the full grid that it was made from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Generated {
    /// The puzzle.
    pub puzzle: Grid,
    /// A solution: the only one, unless the holes are random.
    pub solution: Grid,
}

/// Makes puzzles of one shape and kind.
///
/// ```
/// use monster_sudoku::{Generator, Shape};
///
/// let made = Generator::random_holes(Shape::new(10, 10)?, 0.25)?.generate(7, 0);
/// assert_eq!(made.puzzle.blanks(), 2500);
/// made.solution.check_answer_to(&made.puzzle)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    shape: Shape,
    holes: usize,
}

impl Generator {
    /// Puzzles with this share of their cells blank, chosen at random. They have a solution, and often more than one.
    pub fn random_holes(shape: Shape, blanks: f64) -> Result<Self, GenerateError> {
        if !(0.0..=1.0).contains(&blanks) {
            return Err(GenerateError::NotAFraction(blanks));
        }
        Ok(Self { shape, holes: (blanks * shape.area() as f64).round() as usize })
    }

    /// Puzzle number `index`, from 0, of the series that `seed` names. It is the same on any number of threads.
    pub fn generate(&self, seed: u64, index: u64) -> Generated {
        let mut rng = Rng::stream(seed, index);
        let solution = solution::random_solution(self.shape, &mut rng);
        Generated { puzzle: with_random_holes(&solution, self.holes, &mut rng), solution }
    }
}

/// Every set of exactly `holes` cells is as likely as any other.
fn with_random_holes(solution: &Grid, mut holes: usize, rng: &mut Rng) -> Grid {
    let mut puzzle = solution.parallel_clone();
    for (others, cell) in puzzle.cells_mut().iter_mut().enumerate().rev() {
        let blank = rng.below(others + 1) < holes;
        holes -= usize::from(blank);
        *cell *= u16::from(!blank);
    }
    puzzle
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::with_threads;

    #[test]
    fn random_holes_are_exactly_as_many_as_asked() {
        let shape = Shape::new(4, 5).unwrap();
        for (blanks, holes) in [(0.0, 0), (0.123, 49), (1.0, 400)] {
            let made = Generator::random_holes(shape, blanks).unwrap().generate(1, 0);
            assert_eq!(made.puzzle.blanks(), holes);
            assert_eq!(made.solution.check_answer_to(&made.puzzle), Ok(()));
        }
        for blanks in [-0.1, 10.0, f64::NAN] {
            assert!(Generator::random_holes(shape, blanks).is_err());
        }
    }

    #[test]
    fn a_puzzle_depends_on_its_seed_and_index_but_not_on_threads() {
        let generator = Generator::random_holes(Shape::new(20, 20).unwrap(), 0.2).unwrap();
        let made = with_threads(1, || generator.generate(5, 1));
        assert_eq!(made, with_threads(3, || generator.generate(5, 1)));
        assert_ne!(made, generator.generate(5, 0));
        assert_ne!(made, generator.generate(6, 0));
    }
}
