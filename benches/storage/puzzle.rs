//! The puzzles of the storage comparison, and the check of what a strategy makes of one. Nothing here searches.

use std::cell::OnceCell;
use std::path::Path;

use monster_sudoku::formats::{ReadOptions, Reader};
use monster_sudoku::{Generator, Grid, Shape};
use xxhash_rust::xxh3::xxh3_64;

use super::bitsets::HouseBitsets;
use super::singles::place_singles;
use crate::Result;
use crate::args::Args;
use crate::figures::chart::box_tick;
use crate::figures::numbers::percent;
use crate::records::Row;

pub(super) struct Puzzle {
    pub(super) shape: Shape,
    blank_fraction: f64,
    origin: Origin,
    /// The cells that singles reach.
    fixpoint: OnceCell<Vec<u16>>,
}

enum Origin {
    /// The puzzle and its solution are made only once a row needs them.
    Random {
        generator: Generator,
        seed: u64,
        made: OnceCell<(Grid, Grid)>,
    },
    File {
        name: String,
        grid: Grid,
    },
}

impl Puzzle {
    pub(super) fn all(args: &Args) -> Result<Vec<Self>> {
        if let Some(path) = &args.puzzle {
            return Ok(vec![Self::read(path, &args.boxes)?]);
        }
        let mut puzzles = Vec::new();
        for &blank_fraction in args.fractions() {
            for shape in args.shapes() {
                let generator = Generator::random_holes(shape, blank_fraction)?;
                let origin = Origin::Random { generator, seed: args.seed, made: OnceCell::new() };
                puzzles.push(Self { shape, blank_fraction, origin, fixpoint: OnceCell::new() });
            }
        }
        Ok(puzzles)
    }

    fn read(path: &Path, boxes: &[Shape]) -> Result<Self> {
        if boxes.len() > 1 {
            return Err("with --puzzle, --boxes gives the one box of that puzzle".into());
        }
        let mut options = ReadOptions::default();
        options.shape = boxes.first().copied();
        let mut reader = Reader::open(path, &options)?;
        let grid = reader.next().ok_or_else(|| format!("{} holds no puzzle", path.display()))??.givens().clone();
        if reader.next().is_some() {
            eprintln!("note: {} holds several puzzles, and only the first is measured", path.display());
        }
        grid.check().map_err(|clash| format!("{}: {clash}", path.display()))?;
        // The hash keeps an edited puzzle's rows apart from the earlier ones.
        let hash = xxh3_64(&grid.cells().iter().flat_map(|cell| cell.to_le_bytes()).collect::<Vec<_>>()) as u32;
        // Without what a CSV cell would change, the name still matches once its rows are read back.
        let name = path.file_name().unwrap_or_default().to_string_lossy().replace(|it| it == ';' || it < ' ', " ");
        let name = format!("{} ({hash:08x})", name.trim_start_matches([' ', '"', '=', '+', '-', '@']));
        let shape = grid.shape();
        let blank_fraction = (grid.blanks() as f64 / shape.area() as f64 * 1e3).round() / 1e3;
        Ok(Self { shape, blank_fraction, origin: Origin::File { name, grid }, fixpoint: OnceCell::new() })
    }

    pub(super) fn box_name(&self) -> String {
        box_tick(self.shape.box_rows(), self.shape.box_cols()).1
    }

    pub(super) fn words(&self) -> String {
        match &self.origin {
            Origin::Random { .. } => format!("{} blank", percent(self.blank_fraction)),
            Origin::File { name, .. } => name.clone(),
        }
    }

    pub(super) fn describe(&self, row: Row) -> Row {
        let file = if let Origin::File { name, .. } = &self.origin { name } else { "" };
        row.with("box", self.box_name()).with("blank_fraction", self.blank_fraction).with("puzzle_file", file)
    }

    pub(super) fn grid(&self) -> &Grid {
        self.with_solution().0
    }

    fn with_solution(&self) -> (&Grid, Option<&Grid>) {
        match &self.origin {
            Origin::Random { generator, seed, made } => {
                let (puzzle, solution) = made.get_or_init(|| {
                    let made = generator.generate(*seed, 0);
                    (made.puzzle, made.solution)
                });
                (puzzle, Some(solution))
            }
            Origin::File { grid, .. } => (grid, None),
        }
    }

    /// The quickest baseline is the reference. It runs only once another has finished, so the time limit bounds it.
    pub(super) fn check_baseline(&self, cells: &[u16]) -> Result<()> {
        self.fixpoint.get_or_init(|| place_singles::<HouseBitsets>(self.grid(), |_| true).expect("never stopped"));
        self.check(cells)
    }

    /// Singles are forced, so they agree with the solution and with every other strategy's.
    pub(super) fn check(&self, cells: &[u16]) -> Result<()> {
        let solution = self.with_solution().1;
        let is_right = match solution {
            Some(solution) => cells.iter().zip(solution.cells()).all(|(&found, &made)| found == 0 || found == made),
            None => Grid::from_cells(self.shape, cells.to_vec())?.check().is_ok(),
        };
        match (is_right && self.fixpoint.get().is_none_or(|fixpoint| fixpoint == cells), solution) {
            (true, _) => Ok(()),
            (false, Some(_)) => Err("the strategy gives a wrong answer".into()),
            (false, None) => Err("the puzzle has no solution, or the strategy gives a wrong answer".into()),
        }
    }
}
