//! Watches the solve of a giant from another thread, and stops it after three seconds.

use std::error::Error;
use std::thread;
use std::time::Duration;

use monster_sudoku::{Generator, Monitor, Options, Shape, solve};

fn main() -> Result<(), Box<dyn Error>> {
    let puzzle = Generator::random_holes(Shape::new(10, 10)?, 0.4)?.generate(1, 0).puzzle;
    let (monitor, mut options) = (Monitor::default(), Options::default());
    options.monitor = Some(monitor.clone());

    let solving = thread::spawn(move || solve(&puzzle, &options));
    for _ in 0..3 {
        thread::sleep(Duration::from_secs(1));
        println!("{}: fewest holes {:?}", monitor.phase(), monitor.progress().fewest_holes);
    }
    monitor.stop();
    println!("{}", solving.join().map_err(|_| "the solve panicked")??.status);
    Ok(())
}
