//! Which inputs this process takes, and where their results go.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::error::cannot_write;
use super::inputs::identity;
use super::job::is_replaceable;
use super::names::{result_names, tagged};
use super::report::is_report;
use super::{BatchError, Destination, Goal, Input, Job, Output, Shard};
use crate::formats::OutputFile;

pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    /// Whether each input has a file of its own in an output folder.
    pub(super) has_folder: bool,
    /// The same for its best guesses.
    pub(super) has_best_folder: bool,
}

#[derive(Clone)]
pub(super) struct Task {
    pub(super) input: Input,
    /// How often the same path came earlier in the job.
    pub(super) repeat: u64,
    /// The file that its results go to.
    pub(super) result: Option<PathBuf>,
    /// The file that its best guesses go to.
    pub(super) best: Option<PathBuf>,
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
        let output = job.output.as_deref().filter(|&path| path != "-" && job.split.is_none());
        let paths = [output, job.best.as_deref()];
        let folders = paths.map(|path| path.filter(|path| job.goal == Goal::Solve && is_folder(path, &job.inputs)));
        let inputs = list_inputs(job, folders);
        let names = match folders {
            [None, None] => Vec::new(),
            _ => result_names(&inputs.iter().map(Input::path).collect::<Vec<_>>(), job.format),
        };
        let (splits_files, mut repeats) = (job.shard.splits_files(inputs.len()), HashMap::new());
        let mut tasks = Vec::new();
        for (input, position) in inputs.iter().zip(0..) {
            let repeat = *repeats.entry(input.path()).and_modify(|repeat| *repeat += 1).or_insert(0);
            let (mut share, mut name) = (Share::default(), names.get(position as usize).cloned());
            if splits_files && (name.is_none() || holds_several(input, job)) {
                share = Share { shard: job.shard, first: position };
                name = name.map(|name| tagged(&name, &job.shard.tag("shard")));
            } else if !job.shard.owns(position) {
                continue;
            }
            let [result, best] = [0, 1].map(|which| {
                let in_folder = folders[which].zip(name.as_ref()).map(|(folder, name)| folder.join(name));
                in_folder.or(paths[which].map(Path::to_owned))
            });
            tasks.push(Task { input: input.clone(), repeat, result, best, share });
        }
        check_overwrites(&inputs, &tasks, job)?;
        Ok(Self { tasks, has_folder: folders[0].is_some(), has_best_folder: folders[1].is_some() })
    }

    /// Opens the output that all inputs share, or else makes sure that the folder takes files.
    pub(super) fn prepare_output(&self, job: &Job) -> io::Result<Option<Output>> {
        let path = job.output.as_deref();
        match (path.filter(|_| self.has_folder), job.goal) {
            _ if job.split.is_some() || !job.round.writes_to(path) => Ok(None),
            (Some(folder), _) => prepare_folder(folder).map(|()| None),
            (None, Goal::Count(_) | Goal::Rate) => Output::open_as(path, None).map(Some),
            (None, _) => Ok(Some(Output::open(path, job.format)?.with(job.write))),
        }
    }
}

pub(super) fn prepare_folder(folder: &Path) -> io::Result<()> {
    if folder.is_file() {
        let cause = io::Error::other("it is a file, and a folder or several inputs need a folder for their results");
        return Err(cannot_write(format_args!("into {}", folder.display()), cause));
    }
    let probe = fs::create_dir_all(folder).and_then(|()| OutputFile::create(folder.join(".probe")));
    probe.map(drop).map_err(|cause| cannot_write(format_args!("into the folder {}", folder.display()), cause))
}

/// Leaves out what this job has written into an input folder.
fn list_inputs(job: &Job, output_folders: [Option<&Path>; 2]) -> Vec<Input> {
    let own_report = job.report.as_deref().and_then(identity);
    Input::list_except(&job.inputs, &|path| {
        let place = identity(path);
        if path.is_dir() {
            // Looked up each time, since another shard may only just have made them.
            let named = job.output.as_deref().filter(|_| job.split.is_some());
            output_folders
                .into_iter()
                .chain([named, job.checkpoint.as_deref()])
                .flatten()
                .any(|own| identity(own) == place)
        } else {
            // Shards and tasks must all deal the same files, whichever of their reports exist yet.
            (own_report == place || job.shard != Shard::WHOLE || job.checkpoint.is_some()) && is_report(path)
        }
    })
}

fn is_folder(output: &Path, inputs: &[PathBuf]) -> bool {
    let names_a_folder = output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/");
    let needs_a_folder = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
    // A device or a pipe takes everything.
    names_a_folder || needs_a_folder && is_replaceable(output)
}

fn holds_several(input: &Input, job: &Job) -> bool {
    input.is_stream() || input.puzzles(&job.read_options()).nth(1).is_some()
}

fn check_overwrites(inputs: &[Input], tasks: &[Task], job: &Job) -> Result<(), BatchError> {
    let (report, tasks) = (job.report.as_deref(), tasks.iter().filter(|_| job.split.is_none()));
    let mut places: Vec<_> = tasks.map(|task| (task.result.as_deref().unwrap_or(Path::new("-")), &task.best)).collect();
    places.dedup();
    let results = places.iter().map(|&(result, _)| result);
    Input::refuse_overwrite(
        inputs,
        results.clone().chain(places.iter().filter_map(|(_, best)| best.as_deref())).chain(report),
    )?;
    for &(result, best) in &places {
        if let Some(best) =
            best.as_deref().filter(|best| Destination::collides(best, report.into_iter().chain([result])))
        {
            return Err(BatchError::OverwritesBest(best.to_owned()));
        }
    }
    match report {
        Some(report) if Destination::collides(report, results) => Err(BatchError::OverwritesReport(report.to_owned())),
        _ => Ok(()),
    }
}
