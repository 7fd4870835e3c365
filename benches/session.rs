//! One run of the benchmarks: what it selects, how it times, and where its rows go.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use regex::Regex;

use crate::Result;
use crate::records::{self, Row};

pub(crate) const SEED: u64 = 1;
/// The fewest that criterion accepts.
const SAMPLES: usize = 10;

pub(crate) struct Session {
    criterion: Criterion,
    filter: Option<Regex>,
    /// `None` in a smoke run.
    results: Option<PathBuf>,
    files_begun: HashSet<&'static str>,
}

impl Session {
    pub(crate) fn new(filter: Option<Regex>, results: Option<PathBuf>) -> Self {
        let criterion = Criterion::default().sample_size(SAMPLES).nresamples(10_000);
        let criterion = criterion.warm_up_time(Duration::from_millis(200)).without_plots();
        Self { criterion, filter, results, files_begun: HashSet::new() }
    }

    pub(crate) fn is_smoke(&self) -> bool {
        self.results.is_none()
    }

    pub(crate) fn selects(&self, group: &str, case: &str) -> bool {
        self.filter.as_ref().is_none_or(|filter| filter.is_match(&format!("{group}/{case}")))
    }

    /// Seconds a run in each of criterion's samples, in rising order. `run` times itself, and took `trial` before.
    pub(crate) fn sample(&mut self, group: &str, case: &str, trial: Duration, run: impl Fn() -> Duration) -> Vec<f64> {
        if self.is_smoke() {
            println!("{group}/{case}: checked");
            return Vec::new();
        }
        let (mut group, mut batches) = (self.criterion.benchmark_group(group), Vec::new());
        group.sampling_mode(SamplingMode::Flat).measurement_time(Duration::from_secs(1).max(trial * SAMPLES as u32));
        group.bench_function(case, |bencher| {
            bencher.iter_custom(|runs| {
                let time: Duration = (0..runs).map(|_| run()).sum();
                batches.push(time.as_secs_f64() / runs as f64);
                time
            });
        });
        // The earlier batches were the warm-up.
        let mut samples = batches.split_off(batches.len() - SAMPLES);
        samples.sort_by(f64::total_cmp);
        samples
    }

    /// Completes a row and saves it at once. An unfiltered run starts each file afresh.
    pub(crate) fn record(&mut self, file: &'static str, row: Row, samples: &[f64], threads: usize) -> Result<()> {
        let Some(results) = &self.results else { return Ok(()) };
        let median = samples.get(SAMPLES / 2 - 1..=SAMPLES / 2).map(|middle| (middle[0] + middle[1]) / 2.0);
        let seconds = |time: Option<&f64>| time.map_or(String::new(), |time| format!("{time:.9}"));
        let row = row
            .with("median_s", seconds(median.as_ref()))
            .with("min_s", seconds(samples.first()))
            .with("max_s", seconds(samples.last()))
            .with("samples", samples.len())
            .with("seed", SEED)
            .with("cpu", cpu_name())
            .with("threads", threads)
            .with("version", env!("CARGO_PKG_VERSION"));
        let path = results.join(file);
        let afresh = self.files_begun.insert(file) && self.filter.is_none();
        records::replace(&path, if afresh { Vec::new() } else { records::read(&path)? }, row)
    }
}

fn cpu_name() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(std::env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
