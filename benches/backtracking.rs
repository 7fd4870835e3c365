//! The first solver that anyone writes, beside the product, on 9×9 grids.

use std::hint::black_box;
use std::time::Instant;

use monster_sudoku::{Difficulty, Generator, Grid, Options, Shape, solve};

use crate::Result;
use crate::records::Row;
use crate::sampler::{Sampler, with_times};
use crate::session::Case;

/// By Arto Inkala.
const INKALA: &str = "..53.....8......2..7..1.5..4....53...1..7...6..32...8..6.5....9..4....3......97..";
const PUZZLES: u64 = 50;

type Solver = fn(&Grid) -> Result<Grid>;
const SOLVERS: [(&str, Solver); 2] =
    [("backtracking", backtrack), ("monster-sudoku", |puzzle| Ok(solve(puzzle, &Options::default())?.grid))];

pub(crate) fn cases(seed: u64) -> Result<Vec<Case>> {
    let shape = Shape::new(3, 3)?;
    let series = |generator: Generator| (0..PUZZLES).map(|index| generator.generate(seed, index).puzzle).collect();
    let inkala = INKALA.chars().map(|cell| cell.to_digit(10).unwrap_or(0) as u16).collect();
    let sets: [(&str, Vec<Grid>); 3] = [
        ("half-blank", series(Generator::random_holes(shape, 0.5)?)),
        ("dug", series(Generator::unique(shape, Difficulty::Singles)?)),
        ("inkala", vec![Grid::from_cells(shape, inkala)?]),
    ];
    let cases = sets.iter().flat_map(|(set, puzzles)| {
        SOLVERS.map(|(name, solver)| {
            let key = Row::default().with("solver", name).with("set", set).with("puzzles", puzzles.len());
            let puzzles = puzzles.clone();
            Case {
                name: format!("{name}/{set}"),
                puzzle: String::new(),
                file: "backtracking.csv",
                key: key.with("threads", 1),
                measure: Box::new(move |sampler, row| Ok(with_times(row, measure(solver, &puzzles, sampler)?))),
            }
        })
    });
    Ok(cases.collect())
}

fn measure(solver: Solver, puzzles: &[Grid], sampler: &mut Sampler) -> Result<Vec<f64>> {
    for puzzle in puzzles {
        solver(puzzle)?.check_answer_to(puzzle)?;
    }
    let run = || {
        let started = Instant::now();
        puzzles.iter().for_each(|puzzle| drop(black_box(solver(puzzle))));
        started.elapsed()
    };
    Ok(sampler.sample(run(), run))
}

fn backtrack(puzzle: &Grid) -> Result<Grid> {
    let mut cells: [u16; 81] = puzzle.cells().try_into()?;
    fill_from(&mut cells, 0);
    Ok(Grid::from_cells(puzzle.shape(), cells.to_vec())?)
}

/// Tries each symbol in the next blank, in reading order.
fn fill_from(cells: &mut [u16; 81], start: usize) -> bool {
    let Some(blank) = (start..81).find(|&index| cells[index] == 0) else { return true };
    let (row, col) = (blank / 9, blank % 9);
    let corner = row / 3 * 27 + col / 3 * 3;
    for symbol in 1..=9 {
        let peers = |at: usize| [row * 9 + at, at * 9 + col, corner + at / 3 * 9 + at % 3];
        if (0..9).all(|at| peers(at).iter().all(|&peer| cells[peer] != symbol)) {
            cells[blank] = symbol;
            if fill_from(cells, blank + 1) {
                return true;
            }
        }
    }
    cells[blank] = 0;
    false
}
