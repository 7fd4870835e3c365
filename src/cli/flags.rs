//! Flags that several commands share.

use std::path::{Path, PathBuf};
use std::{env, mem, num::NonZeroUsize, thread, time::Duration};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use monster_sudoku::formats::{FirstSymbol, Format, Layout, Paper, ReadOptions, WriteOptions, read_regions};
use monster_sudoku::{Options, Regions, Rules, Shape, batch::Output};

use super::Failure;
use super::quantities::{parse_bytes, parse_time};

// What a user can say about the input. The paths are each command's own, opened through `batch::Input`.
#[derive(clap::Args, Debug)]
pub(super) struct ReadFlags {
    /// The box: 60, or 3x4 for 3 rows by 4 columns. A square side needs no flag
    #[arg(long = "box", value_name = "B")]
    shape: Option<Shape>,
    #[command(flatten)]
    rules: RuleFlags,
    /// The first symbol, where the file leaves it open: 0 (as in 0-F), 1 (0 is a blank) or A
    #[arg(long, value_name = "SYMBOL")]
    first_symbol: Option<FirstSymbol>,
    /// What a line is, where the file leaves it open: a row of a `grid`, or a whole puzzle on a `line`
    #[arg(long, value_name = "grid|line")]
    layout: Option<Layout>,
}

impl ReadFlags {
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.rules.files()
    }

    pub(super) fn options(&self) -> ReadOptions {
        let mut options = ReadOptions::default();
        (options.shape, options.first_symbol, options.layout) = (self.shape, self.first_symbol, self.layout);
        (options.rules, options.regions) = (self.rules.rules.clone(), self.rules.regions());
        options
    }
}

#[derive(clap::Args, Debug)]
pub(super) struct RuleFlags {
    /// The rules: classic, x, windoku, latin, or a list such as x,windoku [default: what the file says, and otherwise classic]
    #[arg(long, value_name = "RULES")]
    rules: Option<Rules>,
    /// Jigsaw rules, with the regions in this file: a square of labels
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(regions_in))]
    regions: Option<(PathBuf, Regions)>,
}

impl RuleFlags {
    pub(super) fn rules(&self) -> Option<Rules> {
        self.rules.clone().into_iter().chain(self.regions().map(Rules::jigsaw)).reduce(Rules::and)
    }

    fn regions(&self) -> Option<Regions> {
        self.regions.as_ref().map(|(_, regions)| regions.clone())
    }

    /// The files that these flags have read, which no output may replace.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        self.regions.iter().map(|(path, _)| path.as_path())
    }
}

/// On a thread of its own, since reading would start the global pool, whatever `--threads` says.
fn regions_in(path: PathBuf) -> Result<(PathBuf, Regions), Failure> {
    let regions = rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| read_regions(&path))?;
    Ok((path, regions))
}

#[derive(clap::Args, Debug)]
pub(super) struct OutputFlags {
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "OUT")]
    pub(super) output: Option<PathBuf>,
    /// The format to write [default: the extension of OUT, and then the input's own]
    #[arg(long, value_name = "FORMAT", ignore_case = true, value_parser = format_names())]
    pub(super) to: Option<Format>,
    /// Write cells alone: numbers from 1, 0 for a blank, and nothing about the box, rules or symbols
    #[arg(long)]
    bare: bool,
    /// Grids on each page of a pdf, as long as they stay large enough to read [default: 1]
    #[arg(long, value_name = "N")]
    per_page: Option<NonZeroUsize>,
    /// The pages of a pdf [default: a4]
    #[arg(long, value_name = "a4|letter")]
    paper: Option<Paper>,
    /// Put the puzzles first in a pdf, and their answers at the back
    #[arg(long)]
    answers: bool,
}

fn format_names() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.iter().map(|format| format.name())).try_map(|name| name.parse::<Format>())
}

impl OutputFlags {
    /// Fails if a flag does not suit the format.
    pub(super) fn options(&self) -> Result<WriteOptions, Failure> {
        let format = self.to.or_else(|| Format::from_path(self.path()));
        let for_pdf =
            [self.per_page.map(|_| "per-page"), self.paper.map(|_| "paper"), self.answers.then_some("answers")];
        if let Some(flag) = for_pdf.iter().flatten().find(|_| format != Some(Format::Pdf)) {
            return Err(format!("--{flag} is for pdf; add --to pdf").into());
        }
        let mut options = WriteOptions::default();
        (options.bare, options.per_page) = (self.bare, self.per_page);
        (options.paper, options.answers) = (self.paper.unwrap_or_default(), self.answers);
        match format.filter(|&format| self.bare && !options.is_bare_in(format)) {
            Some(format) => Err(format!("`{format}` has no bare form; leave out --bare").into()),
            None => Ok(options),
        }
    }

    /// `-` for standard output.
    pub(super) fn path(&self) -> &Path {
        self.output.as_deref().unwrap_or(Path::new("-"))
    }
}

/// Completes an output, and says what it lacks.
pub(super) fn finish_output(output: Output) -> Result<(), Failure> {
    output.note().inspect(|note| say!("note: {note}"));
    let caveats = output.caveats();
    output.finish()?;
    caveats.iter().for_each(|caveat| say!("warning: {caveat}"));
    Ok(())
}

#[derive(clap::Args, Debug)]
pub(super) struct LimitFlags {
    /// Give up on a puzzle after this long: 500ms, 60s, 8h [default: never]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    time_limit: Option<Duration>,
    /// Keep the whole process under this much memory: 512M, 100G [default: what is available]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
}

impl LimitFlags {
    /// Under a limit, freed pages go back to the system at once.
    pub(super) fn prepare_process(&self) {
        if self.memory_limit.is_some() {
            mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        }
        // Huge pages are resident whole, which under a tight limit wastes more than can be spared.
        #[cfg(target_os = "linux")]
        if self.memory_limit.is_some_and(|limit| limit < 1 << 30) {
            // SAFETY: this option takes only numbers.
            unsafe { libc::prctl(libc::PR_SET_THP_DISABLE, 1_usize, 0_usize, 0_usize, 0_usize) };
        }
    }

    /// The memory limit in these is still that of the whole process.
    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        (options.time_limit, options.memory_limit) = (self.time_limit, self.memory_limit);
        options
    }
}

#[derive(clap::Args, Debug, Default)]
pub(super) struct Threads {
    /// Threads to use [default: SLURM_CPUS_PER_TASK if set, or else every core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Makes this thread a member of a pool for good, so that parallel steps need no hand-over. Unlike the global pool,
    /// that does not wait for its other threads to come up.
    pub(super) fn start(&self) -> Result<(), Failure> {
        // A Slurm task can see more cores than it was granted.
        let granted = || env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok();
        let default = || granted().or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get);
        let threads = self.threads.map_or_else(default, usize::from);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
        pool.build().map(mem::forget).map_err(|cause| format!("cannot start {threads} threads: {cause}").into())
    }
}
