//! Digs a symmetric Sudoku X for two seconds at most, and rates it.

use std::error::Error;
use std::time::Duration;

use monster_sudoku::{Generator, Options, Problem, Rules, Shape, Symmetry};

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    options.time_limit = Some(Duration::from_secs(2));
    let generator =
        Generator::minimal(Shape::new(3, 3)?).with_symmetry(Symmetry::Rotate180).with_rules(Rules::X, &options)?;

    let made = generator.generate_within(1, 0, &options)?;
    let rating = Problem::from(&made.puzzle).with_rules(Rules::X)?.rate(&options)?;
    println!("{}\nminimal: {}; level: {:?}", made.puzzle, made.is_as_asked, rating.level);
    Ok(())
}
