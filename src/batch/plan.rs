//! Which inputs this process takes, and where their results go.

use std::{io, path::Path, path::PathBuf};

use super::names::{result_names, tagged};
use super::paths::{ends_as_folder, identity, is_replaceable, resolved};
use super::{Batch, BatchError, Destination, Goal, Input, Job, Output, Shard, check_extension, check_paths};
use super::{cannot_write, checkpoint::is_checkpoint_file, report::is_report};
use crate::Rules;
use crate::formats::{Format, ReadOptions};

/// The places of the two outputs in each pair.
pub(super) const RESULTS: usize = 0;
pub(super) const BEST: usize = 1;

pub(super) struct Plan {
    pub(super) tasks: Vec<Task>,
    /// An output is one file for all inputs, where `-` is standard output, or a folder with a file for each.
    pub(super) files: [Option<PathBuf>; 2],
    folders: [Option<PathBuf>; 2],
    /// The format of every result, if it does not depend on the input.
    pub(super) format: Option<Format>,
}

pub(super) struct Task {
    pub(super) input: Input,
    /// Its files in the output folders.
    pub(super) outputs: [Option<PathBuf>; 2],
    /// The puzzles of the input that fall to this process.
    pub(super) share: Shard,
}

impl Job {
    /// Each input, with the file that its results would go to. It fails if one would replace an input.
    #[doc(hidden)]
    pub fn destinations(&self) -> Result<Vec<(Input, Option<PathBuf>)>, BatchError> {
        let (tasks, shared) = (Plan::new(self, true)?.tasks, self.output.clone().filter(|path| path != "-"));
        Ok(tasks.into_iter().map(|Task { input, outputs: [own, _], .. }| (input, own.or(shared.clone()))).collect())
    }
}

impl Plan {
    /// With `keeps_blanks`, the results are the puzzles themselves.
    pub(super) fn new(job: &Job, keeps_blanks: bool) -> Result<Self, BatchError> {
        let results = job.output.clone().or(job.sweep.is_none().then(|| "-".into()));
        let mut files = if job.split.is_some() { [None, None] } else { [results, job.best.clone()] };
        let folders = files.each_mut().map(|it| it.take_if(|path| job.goal == Goal::Solve && is_folder(path, job)));
        let inputs = job.sweep.as_ref().map_or_else(|| Ok(list_inputs(job)), |sweep| sweep.inputs(job))?;
        let paths = inputs.iter().map(Input::path).filter(|_| folders != [None, None]);
        let (mut names, mut tasks) = (result_names(&Vec::from_iter(paths), job.format).into_iter(), Vec::new());
        for (input, position) in inputs.iter().zip(0..) {
            let (mut share, mut name) = (Shard::WHOLE, names.next());
            let holds_several = || input.is_stream() || input.puzzles(&job.read_options()).nth(1).is_some();
            let part = job.shard.within_file(position, inputs.len()).filter(|_| name.is_none() || holds_several());
            if let Some(part) = part {
                (share, name) = (part, name.map(|name| tagged(&name, &job.shard.tag("shard"))));
            } else if !job.shard.owns(position) {
                continue;
            }
            let outputs = folders.each_ref().map(|folder| Some(folder.as_ref()?.join(name.as_ref()?)));
            tasks.push(Task { input: input.clone(), outputs, share });
        }
        let writes_grids = matches!(job.goal, Goal::Solve | Goal::List(_));
        let format = job.format.or_else(|| Format::from_path(files[RESULTS].as_ref()?)).filter(|_| writes_grids);
        let plan = Self { tasks, files, folders, format };
        plan.check_overwrites(&inputs, job, writes_grids)?;
        [RESULTS, BEST].into_iter().try_for_each(|which| plan.check_hidden_puzzles(which, job, keeps_blanks))?;
        Ok(plan)
    }

    fn check_overwrites(&self, inputs: &[Input], job: &Job, writes_grids: bool) -> Result<(), BatchError> {
        let mut written = Vec::new();
        let holds_all = |format: Format| writes_grids && (format.holds_many() || inputs.len() == 1);
        let is_honoured = |extension: &str| extension.parse().is_ok_and(holds_all);
        for (which, what) in [(BEST, "the best guess"), (RESULTS, "a result")] {
            self.files[which].as_ref().map_or(Ok(()), |file| check_extension(file, is_honoured))?;
            let in_folder = self.tasks.iter().flat_map(|task| &task.outputs[which]);
            written.extend(in_folder.chain(&self.files[which]).map(|path| (&**path, what)));
        }
        job.report.iter().try_for_each(|report| check_extension(report, |_| false))?;
        written.extend(job.report.as_deref().map(|report| (report, "the report")));
        for &(path, first) in written.iter().filter(|(path, _)| is_checkpoint_file(path) || path.ends_with("lock")) {
            if job.checkpoint.as_ref().is_some_and(|folder| is_inside(path, folder)) {
                return Err(BatchError::Collision(path.to_owned(), first, "a file of the checkpoint"));
            }
        }
        check_paths(inputs.iter().map(Input::given_path).chain(job.also_read.iter().map(PathBuf::as_path)), written)
    }

    /// An output folder inside an input folder is not read, so what it holds may be puzzles rather than earlier results.
    fn check_hidden_puzzles(&self, which: usize, job: &Job, keeps_blanks: bool) -> Result<(), BatchError> {
        let is_hidden = |folder: &PathBuf| job.inputs.iter().any(|input| input.is_dir() && is_inside(folder, input));
        let is_hidden = self.folders[which].as_ref().is_some_and(is_hidden);
        let cells_alone = ReadOptions { rules: Some(Rules::Latin), ..ReadOptions::default() };
        for Task { input, outputs, share } in &self.tasks {
            let Some(path) = outputs[which].as_ref().filter(|path| is_hidden && path.is_file()) else { continue };
            let mut ours = input.puzzles(&job.read_options()).zip(0..).filter(|&(_, position)| share.owns(position));
            let is_result = Input::new(path).puzzles(&cells_alone).all(|held| match (held, ours.next()) {
                (Err(_), _) | (_, Some((Err(_), _))) => true,
                (Ok(held), Some((Ok(ours), _))) if keeps_blanks => held.givens().cells() == ours.givens().cells(),
                (Ok(held), Some((Ok(ours), _))) if held.givens().keeps_givens_of(ours.givens()) => true,
                (Ok(held), _) => !keeps_blanks && held.givens().blanks() == 0,
            });
            is_result.then_some(()).ok_or_else(|| BatchError::OverwritesInput(path.clone()))?;
        }
        Ok(())
    }
}

impl Batch<'_> {
    /// Opens the output that all inputs share, or else makes sure that the folder takes files.
    pub(super) fn open_output(&self, which: usize) -> io::Result<Option<Output>> {
        if let Some(file) = self.plan.folders[which].as_ref().filter(|folder| folder.is_file()) {
            let cause = "it is a file, and a folder or several inputs need a folder for their results";
            return Err(cannot_write(format_args!("into {}", file.display()), io::Error::other(cause)));
        }
        self.plan.folders[which].as_deref().map_or(Ok(()), Destination::prepare_folder)?;
        let open = |path| match (which, self.job.goal) {
            (_, Goal::Count(_) | Goal::Rate) => Output::open_as(Some(path), None),
            // The extension outranks a format that was chosen for the results.
            (BEST, _) => Output::open_as(Some(path), Format::from_path(path).or(self.job.format)),
            _ => Output::open(Some(path), self.job.format),
        };
        self.plan.files[which].as_deref().filter(|path| self.writes_to(path)).map(open).transpose()
    }
}

/// Leaves out what this job has written into an input folder.
fn list_inputs(job: &Job) -> Vec<Input> {
    let own_report = job.report.as_deref().and_then(identity);
    // Shards and tasks must all deal the same files, whichever of their reports exist yet.
    let skips_all_reports = job.shard != Shard::WHOLE || job.checkpoint.is_some();
    // Looked up each time, since another shard may only just have made them.
    let own_folders = || [&job.output, &job.best, &job.checkpoint].into_iter().flatten().map(|path| identity(path));
    Input::list_except(&job.inputs, &|path| match path.is_dir() {
        true => own_folders().any(|own| own == identity(path)),
        false => (skips_all_reports || own_report == identity(path)) && is_report(path),
    })
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    resolved(path).starts_with(resolved(folder))
}

fn is_folder(output: &Path, job: &Job) -> bool {
    let has_many = job.inputs.len() > 1 || job.inputs.iter().any(|input| input.is_dir());
    // A device or a pipe takes everything, and so does a file whose extension says what it is.
    let names_a_file = Format::from_path(output).is_some() || check_extension(output, |_| false).is_err();
    is_replaceable(output) && (output.is_dir() || ends_as_folder(output) || has_many && !names_a_file)
}
