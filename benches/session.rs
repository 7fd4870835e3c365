//! One run of the benchmarks: its progress, where its rows go, and how it compares with a baseline.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use xxhash_rust::xxh3::xxh3_64;

use crate::Result;
use crate::args::Args;
use crate::figures::numbers::{time, times};
use crate::figures::table::Table;
use crate::records::{self, Row};
use crate::report::cells::{measured, shown};
use crate::sampler::Sampler;

/// Adds the measurements to a row.
type Measure = Box<dyn FnOnce(&mut Sampler, Row) -> Result<Row>>;

/// A row that is yet to be measured.
pub(crate) struct Case {
    /// What filters match.
    pub(crate) name: String,
    /// The puzzle in words, where the name leaves it open.
    pub(crate) puzzle: String,
    pub(crate) file: &'static str,
    /// The cells that tell this row from the others in its file.
    pub(crate) key: Row,
    pub(crate) measure: Measure,
}

pub(crate) struct Session<'a> {
    args: &'a Args,
    /// This run's own rows. The same command finds them there if it was interrupted, and a baseline is made of them.
    journal: PathBuf,
    baseline: Option<PathBuf>,
    cpu: String,
}

impl<'a> Session<'a> {
    pub(crate) fn new(args: &'a Args) -> Result<Self> {
        let baseline = args.baseline.as_deref().map(|name| baseline_folder(args, name));
        if let Some(folder) = baseline.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(format!("there is no {}; make it with --save-baseline", folder.display()).into());
        }
        // A rebuilt program must not take over the rows of the old code.
        let command = format!("{args:?} {:?}", env::current_exe()?.metadata()?.modified()?);
        let journal = runs_folder(args).join(format!("unfinished-{:016x}", xxh3_64(command.as_bytes())));
        Ok(Self { args, journal, baseline, cpu: cpu_name() })
    }

    pub(crate) fn run(&self, cases: Vec<Case>) -> Result<()> {
        let (count, mut sampler) = (cases.len(), Sampler::new(self.args));
        let (mut files_begun, mut changes) = (HashSet::new(), Vec::new());
        for (Case { name, puzzle, file, key, measure }, number) in cases.into_iter().zip(1..) {
            let title = if puzzle.is_empty() { name.clone() } else { format!("{name}, {puzzle}") };
            println!("[{number}/{count}] {title}");
            sampler.name = name;
            let build = if cfg!(debug_assertions) { "debug" } else { "release" };
            let key = key.with("seed", self.args.seed).with("cpu", &self.cpu).with("build", build);
            let versioned = key.clone().with("version", env!("CARGO_PKG_VERSION"));
            if self.args.is_smoke() {
                measure(&mut sampler, versioned).map_err(|cause| format!("{title}: {cause}"))?;
                continue;
            }
            let row = match saved(&self.journal.join(file), &versioned)? {
                Some(row) => {
                    println!("  kept from the interrupted run");
                    row
                }
                None => measure(&mut sampler, versioned.clone()).map_err(|cause| format!("{title}: {cause}"))?,
            };
            println!("  {} (samples: {})", measured(&row, "median_s", time), row.text("samples"));
            save(&self.journal.join(file), &versioned, &row, false)?;
            let afresh = files_begun.insert(file) && self.args.fresh;
            save(&self.args.root.join("results").join(file), &versioned, &row, afresh)?;
            if let Some(baseline) = &self.baseline {
                changes.push(change(title, saved(&baseline.join(file), &key)?, &row));
            }
        }
        if !changes.is_empty() {
            println!();
            let table = Table::new(&["Row", "Before", "Now", "Change"], changes);
            table.aligned(1).iter().for_each(|line| println!("{line}"));
        }
        if self.args.is_smoke() { Ok(()) } else { self.close_journal() }
    }

    fn close_journal(&self) -> Result<()> {
        let Some(name) = &self.args.save_baseline else { return Ok(fs::remove_dir_all(&self.journal)?) };
        let folder = baseline_folder(self.args, name);
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        Ok(fs::rename(&self.journal, folder)?)
    }
}

fn runs_folder(args: &Args) -> PathBuf {
    args.root.join("target/bench-runs")
}

fn baseline_folder(args: &Args, name: &str) -> PathBuf {
    runs_folder(args).join(format!("baseline-{name}"))
}

fn saved(path: &Path, key: &Row) -> Result<Option<Row>> {
    Ok(records::read(path)?.into_iter().find(|row| row.has(key)))
}

fn save(path: &Path, key: &Row, row: &Row, afresh: bool) -> Result<()> {
    let mut rows = if afresh { Vec::new() } else { records::read(path)? };
    match rows.iter_mut().find(|old| old.has(key)) {
        Some(old) if explains_skip(old, row) => return Ok(()),
        Some(old) => *old = row.clone(),
        None => rows.push(row.clone()),
    }
    records::write(path, &rows)
}

/// Whether `old` was measured under wider limits and is past the one at which `new` was skipped. It says more.
fn explains_skip(old: &Row, new: &Row) -> bool {
    let is_past = |figure, limit| old.number(figure) >= new.number(limit);
    match new.text("status") {
        "skipped-time" => is_past("max_s", "time_limit_s"),
        "skipped-memory" => is_past("held_bytes", "memory_limit_bytes"),
        _ => false,
    }
}

fn change(title: String, before: Option<Row>, now: &Row) -> Vec<String> {
    let Some(before) = before else {
        return vec![title, String::new(), shown(now, "median_s", time), "no row with these settings".to_owned()];
    };
    let overlap = before.number("min_s") <= now.number("max_s") && now.number("min_s") <= before.number("max_s");
    let words = before.number("median_s").zip(now.number("median_s")).map(|(then, now)| {
        let ratio = if now <= then { times(then / now) + " faster" } else { times(now / then) + " slower" };
        if overlap { ratio + ", within the spread" } else { ratio }
    });
    vec![title, measured(&before, "median_s", time), measured(now, "median_s", time), words.unwrap_or_default()]
}

fn cpu_name() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let name = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    name.map_or(env::consts::ARCH, |(_, name)| name.trim()).to_owned()
}
