//! How often a row is run, and the columns that hold its times.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};

use crate::args::Args;
use crate::figures::numbers::{median, time};
use crate::records::Row;

/// The fewest that criterion accepts.
const USUAL_SAMPLES: u32 = 10;
/// What a row may spend on samples unless their number is given.
const ROW_BUDGET: Duration = Duration::from_secs(5);
/// A sample is the mean of enough runs to last this long.
const SHORTEST_SAMPLE: Duration = Duration::from_millis(100);
/// A first run of this length owes little to cold caches, and counts as a sample.
const WARM: Duration = Duration::from_secs(1);

pub(crate) struct Sampler {
    criterion: Criterion,
    /// Zero in a smoke run.
    samples: Option<u32>,
    /// Of the row at hand.
    pub(crate) name: String,
}

impl Sampler {
    pub(crate) fn new(args: &Args) -> Self {
        let criterion = Criterion::default().nresamples(10_000).warm_up_time(2 * SHORTEST_SAMPLE).without_plots();
        // Criterion would compare with the last run of the same name, whatever its settings.
        let criterion = criterion.retain_baseline("unused".to_owned(), false);
        Self { criterion, samples: if args.is_smoke() { Some(0) } else { args.samples }, name: String::new() }
    }

    /// The seconds that a run takes, in each sample. `run` times itself, and took `first` when it was checked.
    pub(crate) fn sample(&mut self, first: Duration, run: impl Fn() -> Duration) -> Vec<f64> {
        let count = self.samples.unwrap_or((ROW_BUDGET.div_duration_f64(first) as u32).clamp(1, USUAL_SAMPLES));
        let mean = |total: Duration, runs: u64| total.as_secs_f64() / runs as f64;
        let mut samples = Vec::new();
        if first >= WARM {
            samples.push(first.as_secs_f64());
            for number in 2..=count {
                println!("  {}; now sample {number} of {count}", time(samples[samples.len() - 1]));
                samples.push(run().as_secs_f64());
            }
        } else if count < USUAL_SAMPLES {
            let runs = (SHORTEST_SAMPLE.div_duration_f64(first) as u64).clamp(1, 10_000);
            samples.extend((0..count).map(|_| mean((0..runs).map(|_| run()).sum(), runs)));
        } else {
            let (group, case) = self.name.split_once('/').unwrap_or_default();
            let mut group = self.criterion.benchmark_group(group);
            group.sampling_mode(SamplingMode::Flat).sample_size(count as usize);
            group.measurement_time(first.max(SHORTEST_SAMPLE) * count).bench_function(case, |bencher| {
                bencher.iter_custom(|runs| {
                    let total = (0..runs).map(|_| run()).sum();
                    samples.push(mean(total, runs));
                    total
                });
            });
            // The earlier batches were the warm-up.
            samples.drain(..samples.len() - count as usize);
        }
        samples
    }
}

pub(crate) fn with_times(row: Row, samples: Vec<f64>) -> Row {
    let seconds = |time: Option<f64>| time.map_or(String::new(), |time| format!("{time:.9}"));
    row.with("median_s", seconds(median(samples.clone())))
        .with("min_s", seconds(samples.iter().copied().reduce(f64::min)))
        .with("max_s", seconds(samples.iter().copied().reduce(f64::max)))
        .with("samples", samples.len())
}
