//! The flags of `cargo bench`.

use std::path::PathBuf;
use std::time::Duration;

use monster_sudoku::Shape;
use regex::Regex;

use crate::quantities::{parse_bytes, parse_time};

const BOXES: [usize; 13] = [4, 6, 8, 10, 12, 14, 16, 18, 20, 30, 40, 50, 60];
const LARGEST_SMOKE_BOX: usize = 10;
/// Just under the share at which singles stall at box 60.
const BLANKS: f64 = 0.1;

/// Compares ways of storing candidates, and redraws the tables and charts of results/
#[derive(clap::Parser, Debug)]
#[command(bin_name = "cargo bench --")]
pub(crate) struct Args {
    /// Measure only the rows whose name matches, such as `bitsets/` or `/20$`
    #[arg(value_name = "REGEX")]
    pub(crate) filter: Option<Regex>,
    /// The boxes, as in 4,20,60 or 3x4 [default: 4 to 20 in twos, then 30 to 60 in tens]
    #[arg(long, value_name = "B,...", value_delimiter = ',')]
    pub(crate) boxes: Vec<Shape>,
    /// The fractions of cells to blank. Each gets tables of its own [default: 0.1]
    #[arg(long, value_name = "F,...", value_delimiter = ',')]
    blanks: Vec<f64>,
    /// Measure this puzzle, in any format that `solve` reads. --boxes may then give its box
    #[arg(long, value_name = "FILE", conflicts_with = "blanks")]
    pub(crate) puzzle: Option<PathBuf>,
    /// For making the puzzles. Each seed gets tables of its own
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(crate) seed: u64,
    /// Samples for each row [default: 10, or as many as fit in 5 s, and at least one]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) samples: Option<u32>,
    /// Skip a row if one run takes longer than this
    #[arg(long, value_name = "TIME", value_parser = parse_time, default_value = "10s")]
    pub(crate) time_limit: Duration,
    /// Skip a row whose storage would be larger than this
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes, default_value = "4G")]
    pub(crate) memory_limit: u64,
    /// Discard the earlier rows of each table that this run adds to
    #[arg(long)]
    pub(crate) fresh: bool,
    /// Keep this run's rows under a name, for --baseline
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    pub(crate) save_baseline: Option<String>,
    /// Compare this run with the one saved under a name
    #[arg(long, value_name = "NAME", value_parser = parse_name)]
    pub(crate) baseline: Option<String>,
    /// Print the names of the rows, and measure nothing
    #[arg(long)]
    pub(crate) list: bool,
    /// Measure nothing; only redraw the tables and charts
    #[arg(long)]
    pub(crate) redraw: bool,
    /// Run and check the small sizes once, and write nothing
    #[arg(long)]
    test: bool,
    /// The folder that holds results/, and the README.md and docs/ to update
    #[arg(long, value_name = "DIR", default_value = env!("CARGO_MANIFEST_DIR"))]
    pub(crate) root: PathBuf,
    /// Passed by `cargo bench` and not by `cargo test`
    #[arg(long, hide = true)]
    pub(crate) bench: bool,
}

impl Args {
    pub(crate) fn is_smoke(&self) -> bool {
        self.test || !self.bench
    }

    pub(crate) fn chooses_puzzles(&self) -> bool {
        self.puzzle.is_some() || !self.boxes.is_empty() || !self.blanks.is_empty()
    }

    pub(crate) fn shapes(&self) -> Vec<Shape> {
        let usual = BOXES.into_iter().filter(|&size| !self.is_smoke() || size <= LARGEST_SMOKE_BOX);
        if self.boxes.is_empty() { usual.flat_map(|size| Shape::new(size, size)).collect() } else { self.boxes.clone() }
    }

    pub(crate) fn fractions(&self) -> &[f64] {
        if self.blanks.is_empty() { &[BLANKS] } else { &self.blanks }
    }
}

/// The name becomes part of a folder's.
fn parse_name(name: &str) -> Result<String, &'static str> {
    let is_plain = name.chars().all(|mark| mark.is_alphanumeric() || "-_.".contains(mark));
    is_plain.then(|| name.to_owned()).ok_or("use letters, digits, `-`, `_` and `.`")
}
