//! Which inputs this process takes, and where their results go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::error::cannot_write;
use super::inputs::{identity, identity_of};
use super::names::{result_names, tagged};
use super::report::is_report;
use super::{BatchError, Destination, Input, Job, Output, Shard};
use crate::formats::OutputFile;

pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    /// Whether each input has a file of its own in an output folder.
    pub(super) has_folder: bool,
}

pub(super) struct Task {
    pub(super) input: Input,
    /// How often the same path came earlier in the job.
    pub(super) repeat: u64,
    /// The file that its results go to.
    pub(super) result: Option<PathBuf>,
    pub(super) share: Share,
}

/// The puzzles of an input that fall to this process.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Share {
    shard: Shard,
    /// The position at which the input's first puzzle is dealt.
    first: u64,
}

impl Share {
    pub(super) fn has(self, index: u64) -> bool {
        self.shard == Shard::WHOLE || self.shard.owns(self.first + index - 1)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}+{}", self.shard, self.first)
    }
}

impl Plan {
    pub(super) fn new(job: &Job) -> Result<Self, BatchError> {
        let output = job.output.as_deref().filter(|&path| path != Path::new("-"));
        let folder = output.filter(|output| is_folder(output, &job.inputs));
        let inputs = list_inputs(job, folder);
        let results: Vec<_> = match folder {
            Some(folder) => {
                let names = result_names(&inputs.iter().map(Input::path).collect::<Vec<_>>(), job.format);
                names.iter().map(|name| Some(folder.join(name))).collect()
            }
            None => vec![output.map(Path::to_owned); inputs.len()],
        };
        let (splits_files, mut repeats) = (job.shard.splits_files(inputs.len()), HashMap::new());
        let mut tasks = Vec::new();
        for ((input, mut result), position) in inputs.iter().zip(results).zip(0..) {
            let repeat = *repeats.entry(input.path()).and_modify(|repeat| *repeat += 1).or_insert(0);
            let mut share = Share::default();
            if splits_files && (folder.is_none() || holds_several(input, job)) {
                share = Share { shard: job.shard, first: position };
                result = result.map(|path| if folder.is_some() { tagged(&path, &job.shard.tag()) } else { path });
            } else if !job.shard.owns(position) {
                continue;
            }
            tasks.push(Task { input: input.clone(), repeat, result, share });
        }
        check_overwrites(&inputs, &tasks, job.report.as_deref())?;
        Ok(Self { tasks, has_folder: folder.is_some() })
    }

    /// Opens the output that all inputs share, or else makes sure that the folder takes files.
    pub(super) fn prepare_output(&self, job: &Job) -> Result<Option<Output>, BatchError> {
        let Some(folder) = job.output.as_deref().filter(|_| self.has_folder) else {
            return Ok(Some(Output::open(job.output.as_deref(), job.format)?));
        };
        if folder.is_file() {
            let cause =
                io::Error::other("it is a file, and a folder or several inputs need a folder for their results");
            return Err(cannot_write(format_args!("into {}", folder.display()), cause).into());
        }
        let probe = fs::create_dir_all(folder).and_then(|()| OutputFile::create(folder.join(".probe")));
        probe.map_err(|cause| cannot_write(format_args!("into the folder {}", folder.display()), cause))?;
        Ok(None)
    }
}

/// Leaves out what this job has written into an input folder.
fn list_inputs(job: &Job, output_folder: Option<&Path>) -> Vec<Input> {
    let own_report = job.report.as_deref().and_then(identity);
    Input::list_except(&job.inputs, &|path, found| {
        let place = Some(identity_of(found));
        if found.is_dir() {
            // Looked up each time, since another shard may only just have made them.
            [output_folder, job.checkpoint.as_deref()].into_iter().flatten().any(|own| identity(own) == place)
        } else {
            // Shards must all deal the same files, whichever of their reports exist yet.
            (own_report == place || job.shard != Shard::WHOLE) && is_report(path)
        }
    })
}

fn is_folder(output: &Path, inputs: &[PathBuf]) -> bool {
    let names_a_folder = output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/");
    let needs_a_folder = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
    // A device or a pipe takes everything.
    names_a_folder || needs_a_folder && !OutputFile::is_written_directly(output)
}

fn holds_several(input: &Input, job: &Job) -> bool {
    input.is_stream() || input.puzzles(&job.read_options()).nth(1).is_some()
}

fn check_overwrites(inputs: &[Input], tasks: &[Task], report: Option<&Path>) -> Result<(), BatchError> {
    let mut results: Vec<_> = tasks.iter().map(|task| task.result.as_deref().unwrap_or(Path::new("-"))).collect();
    results.dedup();
    Input::refuse_overwrite(inputs, results.iter().copied().chain(report))?;
    match report {
        Some(report) if Destination::collides(report, results) => Err(BatchError::OverwritesReport(report.to_owned())),
        _ => Ok(()),
    }
}
