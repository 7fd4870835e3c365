//! The `sweep` command.

use std::sync::{Arc, atomic::AtomicBool};

use clap::builder::ArgPredicate;
use monster_sudoku::Shape;
use monster_sudoku::batch::{Job, Sweep};

use super::{Exit, Failure, batch::BatchFlags};

const STEP: f64 = 0.05;
/// Fractions are rounded to billionths, so that 0.1 + 0.2 is 0.3.
const GRAIN: f64 = 1e9;

#[derive(clap::Args, Debug)]
#[command(
    group(clap::ArgGroup::new("sizes").args(["boxes", "sides", "regions"]).required(true).multiple(true)),
    mut_arg("report", |report| report.required(true)),
    mut_arg("rules", |rules| rules.help("The rules: classic, x, windoku, latin, or a list such as x,windoku")),
    mut_arg("output", |output| output.help("Also write the answers to this file")),
    mut_arg("time_limit", |limit| {
        limit.help("Give up on a puzzle after this long").default_value("60s").default_value_if("total_time", ArgPredicate::IsPresent, None)
    }),
    mut_args(|flag| match flag.get_long() {
        Some("box" | "first-symbol" | "layout" | "split") => flag.hide(true).conflicts_with("blanks"),
        _ => flag,
    })
)]
pub(super) struct Args {
    /// The boxes: 4,5,6 or 3x4,4x5
    #[arg(long, value_name = "B,...", value_delimiter = ',')]
    boxes: Vec<Shape>,
    /// The sides of Latin squares
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    sides: Vec<usize>,
    /// The fractions of blanks: 0.3..0.7:0.05 has both ends and every step between, and 0.1,0.5 is a list
    #[arg(long, value_name = "A..B:STEP", value_delimiter = ',', required = true, value_parser = parse_fractions)]
    blanks: Vec<Fractions>,
    /// Puzzles for each size and fraction
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// Seed for the puzzles, and for the methods that guess
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Also prove that each answer is the only one, or find a second
    #[arg(long)]
    unique: bool,
    #[command(flatten)]
    batch: BatchFlags,
}

type Fractions = Box<[f64]>;

fn parse_fractions(text: &str) -> Result<Fractions, &'static str> {
    let fraction = |text: &str| text.trim().parse().ok().filter(|number| (0.0..=1.0).contains(number));
    let (range, step) = text.split_once(':').map_or((text, Some(STEP)), |(range, step)| (range, fraction(step)));
    let (first, last) = range.split_once("..").unwrap_or((range, range));
    match (fraction(first), fraction(last), step) {
        (Some(first), Some(last), Some(step @ 1e-6..)) if first <= last => {
            let steps = (0..).map(|steps| ((first + f64::from(steps) * step) * GRAIN).round() / GRAIN);
            Ok(steps.take_while(|&blanks| blanks <= last + 1.0 / GRAIN).collect())
        }
        _ => Err("write fractions from 0 to 1, rising by a step above 0, as in 0.3..0.7:0.05"),
    }
}

pub(super) fn run(args: Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    let (mut job, mut sweep) = (Job::default(), Sweep::default());
    for shape in args.boxes.into_iter().map(Ok).chain(args.sides.into_iter().map(Shape::without_boxes)) {
        sweep.shapes.extend(Some(shape?).filter(|shape| !sweep.shapes.contains(shape)));
    }
    (sweep.blanks, sweep.count, sweep.seed) = (args.blanks.concat(), args.count, args.seed);
    sweep.blanks.sort_by(f64::total_cmp);
    sweep.blanks.dedup();
    (job.sweep, job.stop, job.solve.seed, job.solve.unique) = (Some(sweep), stop, args.seed, args.unique);
    args.batch.run(job)
}
