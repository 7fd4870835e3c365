//! Which inputs this process takes, and where their results go.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use super::checkpoint::Checkpoint;
use super::error::cannot_write;
use super::job::is_replaceable;
use super::names::{result_names, tagged};
use super::paths::{check_extension, check_paths, identity, resolved};
use super::report::{EarlierReport, is_report};
use super::{BatchError, Goal, Input, Job, Output, Shard};
use crate::formats::{Format, OutputFile, ReadOptions};
use crate::model::Rules;

/// Each pair is for the results and for the best guesses.
pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    /// Whether each input has a file of its own in an output folder.
    pub(super) has_folder: [bool; 2],
    /// The report that is replaced, if the checkpoint may know its rows.
    pub(super) earlier_report: Option<EarlierReport>,
}

pub(super) struct Task {
    pub(super) input: Input,
    pub(super) outputs: [Option<PathBuf>; 2],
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

impl Plan {
    /// With `keeps_blanks`, the results are the puzzles themselves.
    pub(super) fn new(job: &Job, keeps_blanks: bool) -> Result<Self, BatchError> {
        let output = job.output.as_deref().filter(|&path| path != "-" && job.split.is_none());
        let paths = [output, job.best.as_deref()];
        let folders = paths.map(|path| path.filter(|path| job.goal == Goal::Solve && is_folder(path, &job.inputs)));
        let inputs = match &job.sweep {
            Some(sweep) => sweep.inputs(job)?,
            None => list_inputs(job, folders),
        };
        let names = match folders {
            [None, None] => Vec::new(),
            _ => result_names(&inputs.iter().map(Input::path).collect::<Vec<_>>(), job.format),
        };
        let (splits_files, mut tasks) = (job.shard.splits_files(inputs.len()), Vec::new());
        for (input, position) in inputs.iter().zip(0..) {
            let (mut share, mut name) = (Share::default(), names.get(position as usize).cloned());
            if splits_files && (name.is_none() || holds_several(input, job)) {
                share = Share { shard: job.shard, first: position };
                name = name.map(|name| tagged(&name, &job.shard.tag("shard")));
            } else if !job.shard.owns(position) {
                continue;
            }
            let outputs = [0, 1].map(|which| {
                let in_folder = folders[which].zip(name.as_ref()).map(|(folder, name)| folder.join(name));
                in_folder.or(paths[which].map(Path::to_owned))
            });
            tasks.push(Task { input: input.clone(), outputs, share });
        }
        let plan = Self { tasks, has_folder: folders.map(|folder| folder.is_some()), earlier_report: None };
        plan.check_overwrites(&inputs, job)?;
        for (which, folder) in folders.into_iter().enumerate() {
            folder.map(|folder| plan.check_hidden_puzzles(folder, which, job, keeps_blanks)).transpose()?;
        }
        Ok(plan)
    }

    /// Opens the output that all inputs share, or else makes sure that the folder takes files.
    pub(super) fn prepare_output(&self, job: &Job, which: usize) -> io::Result<Option<Output>> {
        let path = [&job.output, &job.best][which].as_deref();
        let output = match (path.filter(|_| self.has_folder[which]), job.goal) {
            _ if job.split.is_some() || !job.round.writes_to(path) || which > 0 && path.is_none() => return Ok(None),
            _ if job.results_path().is_none() => return Ok(None),
            (Some(folder), _) => return prepare_folder(folder).map(|()| None),
            (None, Goal::Count(_) | Goal::Rate) => Output::open_as(path, None),
            // The extension outranks a format that was chosen for the results.
            _ if which > 0 => Output::open_as(path, path.and_then(Format::from_path).or(job.format)),
            _ => Output::open(path, job.format),
        };
        Ok(Some(output?.of_job(job, true)))
    }

    fn check_overwrites(&self, inputs: &[Input], job: &Job) -> Result<(), BatchError> {
        let (mut written, writes_grids) = (Vec::new(), matches!(job.goal, Goal::Solve | Goal::List(_)));
        for (which, path, what) in [(1, job.best.as_deref(), "the best guess"), (0, job.results_path(), "a result")] {
            match path.filter(|_| job.split.is_none()) {
                Some(_) if self.has_folder[which] => {
                    written.extend(self.tasks.iter().filter_map(|task| Some((task.outputs[which].as_deref()?, what))));
                }
                Some(path) => {
                    let holds_all = |format: Format| format.holds_many() || inputs.len() == 1;
                    check_extension(path, |extension| writes_grids && extension.parse().is_ok_and(holds_all))?;
                    written.push((path, what));
                }
                None => (),
            }
        }
        if let Some(report) = &job.report {
            check_extension(report, |_| false)?;
            written.push((report, "the report"));
        }
        let is_of_checkpoint = |path: &Path| {
            let is_inside = |folder: &Path| resolved(path).starts_with(resolved(folder));
            (Checkpoint::names_a_file(path) || path.ends_with("lock"))
                && job.checkpoint.as_deref().is_some_and(is_inside)
        };
        if let Some(&(path, first)) = written.iter().find(|(path, _)| is_of_checkpoint(path)) {
            return Err(BatchError::Collision { path: path.to_owned(), first, second: "a file of the checkpoint" });
        }
        check_paths(inputs.iter().map(Input::given_path).chain(job.also_read.iter().map(PathBuf::as_path)), written)
    }

    /// An output folder inside an input folder is not read, so what it holds may be puzzles rather than earlier results.
    fn check_hidden_puzzles(
        &self,
        folder: &Path,
        which: usize,
        job: &Job,
        keeps_blanks: bool,
    ) -> Result<(), BatchError> {
        if !job.inputs.iter().any(|input| input.is_dir() && resolved(folder).starts_with(resolved(input))) {
            return Ok(());
        }
        let (options, cells_alone) =
            (job.read_options(), ReadOptions { rules: Some(Rules::Latin), ..ReadOptions::default() });
        for Task { input, outputs, share } in &self.tasks {
            let Some(path) = outputs[which].as_ref().filter(|path| path.is_file()) else { continue };
            let mut ours = input.puzzles(&options).zip(1..).filter(|(_, index)| share.has(*index));
            let is_result = Input::new(path).puzzles(&cells_alone).all(|held| match (held, ours.next()) {
                (Err(_), _) | (_, Some((Err(_), _))) => true,
                (Ok(held), Some((Ok(ours), _))) if keeps_blanks => held.givens().cells() == ours.givens().cells(),
                (Ok(held), Some((Ok(ours), _))) if held.givens().keeps_givens_of(ours.givens()) => true,
                (Ok(held), _) => !keeps_blanks && held.givens().blanks() == 0,
            });
            if !is_result {
                return Err(BatchError::OverwritesInput(path.clone()));
            }
        }
        Ok(())
    }
}

fn prepare_folder(folder: &Path) -> io::Result<()> {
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
    let ends_as_one = output.as_os_str().as_encoded_bytes().last().is_some_and(|&last| path::is_separator(last.into()));
    let has_many = inputs.len() > 1 || inputs.iter().any(|input| input.is_dir());
    // A device or a pipe takes everything, and so does a file whose extension says what it is.
    let names_a_file = Format::from_path(output).is_some() || check_extension(output, |_| false).is_err();
    output.is_dir() || ends_as_one || has_many && is_replaceable(output) && !names_a_file
}

fn holds_several(input: &Input, job: &Job) -> bool {
    input.is_stream() || input.puzzles(&job.read_options()).nth(1).is_some()
}
