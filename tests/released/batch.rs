//! The `batch` module.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use monster_sudoku::batch::{
    BatchError, Destination, Event, Input, Job, Output, Row, Shard, ShardError, Verdict, puzzle_label, spare_memory,
};
use monster_sudoku::formats::{Entry, Format, ReadOptions};
use monster_sudoku::{Method, Options, Uniqueness};

use crate::{ANSWER, PUZZLE, grid, starting_with};

fn rows_of(job: &Job) -> Vec<Row> {
    let (all, remarks) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
    let ended: Result<(), BatchError> = job.run(&|event| match event {
        Event::Rows(_source, rows) => all.lock().unwrap().extend_from_slice(rows),
        Event::Warning(text) | Event::Failure(text) => remarks.lock().unwrap().push(text.to_owned()),
        Event::Solving(label, monitor) => assert!(label.contains("list.txt") && !monitor.in_hard_band()),
        Event::Reading(source) | Event::Writing(source) => assert!(!source.is_empty()),
        Event::Withheld(grids) => assert_eq!(grids, 0u64),
        Event::Note(_) | Event::Idle => {}
        _ => {}
    });
    assert_eq!((ended.ok(), remarks.into_inner().unwrap()), (Some(()), Vec::new()));
    all.into_inner().unwrap()
}

fn detail(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Solved | Verdict::NoSolution => String::new(),
        Verdict::Invalid(why) | Verdict::Error(why) => why.clone(),
        Verdict::GaveUp(limit) => limit.to_string(),
    }
}

#[test]
fn jobs() {
    let folder = tempfile::tempdir().unwrap();
    let [list, out, report, kept] = ["list.txt", "out.txt", "r.csv", "kept"].map(|name| folder.path().join(name));
    fs::write(&list, [PUZZLE, &starting_with(5), &starting_with(2), "123"].join("\n")).unwrap();
    let mut job = Job::default();
    (job.inputs, job.read, job.solve) = (vec![list.clone()], ReadOptions::default(), Options::default());
    (job.output, job.format, job.report, job.checkpoint) =
        (Some(out.clone()), Some(Format::Line), Some(report), Some(kept));
    (job.shard, job.stop, job.solve.unique) = (Shard::default(), Arc::new(AtomicBool::new(false)), true);
    assert_eq!(job.destinations().unwrap(), [(Input::new(&list), Some(out.clone()))]);

    let rows = rows_of(&job);
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row.verdict.name())),
        ["solved", "invalid", "no-solution", "error"]
    );
    assert!(detail(&rows[1].verdict).contains("r1c3") && fs::read_to_string(out).unwrap().starts_with(ANSWER));
    let Row { index, name, size, uniqueness, method, restored, .. } = rows[0].clone();
    assert_eq!((index, name, size), (1u64, None::<String>, Some((grid(PUZZLE).shape(), 58usize))));
    assert_eq!((uniqueness, method, restored), (Uniqueness::Unique, Some(Method::Backtracking), false));
    assert_eq!(rows[1].label("list.txt"), puzzle_label("list.txt", 2u64, None));
    assert!(rows_of(&job)[0].restored);

    job.output = Some(list.clone());
    assert!(matches!(job.run(&|_| ()), Err(BatchError::OverwritesInput(path)) if path == list));
}

#[test]
fn errors_and_shards() {
    let path = || PathBuf::from("kept");
    for error in [
        BatchError::OverwritesReport(path()),
        BatchError::CheckpointInUse(path()),
        BatchError::Unwritable(io::Error::other("kept")),
    ] {
        assert!(error.to_string().contains("kept"));
        assert!(
            !matches!(error, BatchError::CheckpointVersion { path, version: 2u64.., .. } if path.ends_with("kept"))
        );
    }
    assert_eq!("2/8".parse::<Shard>(), Shard::new(2u64, 8u64));
    assert_eq!(Shard::default().to_string(), "1/1");
    assert!(Shard::new(0, 8).is_err_and(|error: ShardError| error.to_string().contains("2/8")));
    assert!(spare_memory(1u64 << 40, 0usize) > spare_memory(1 << 40, 1 << 20));
}

#[test]
fn inputs_and_outputs() {
    let folder = tempfile::tempdir().unwrap();
    let (path, options) = (folder.path().join("a.json"), ReadOptions::default());
    let mut destination = Destination::open(Some(&path)).unwrap();
    assert!(!destination.is_terminal() && Destination::collides(&path, [path.as_path()]));
    destination.write_all(PUZZLE.as_bytes()).unwrap();
    destination.commit().unwrap();
    let inputs: Vec<Input> = Input::list(&[folder.path().into()]);
    assert!(inputs[0].name().ends_with("a.json") && Input::refuse_overwrite(&inputs, [path.as_path()]).is_err());
    assert_eq!(inputs[0].open(&options).unwrap().next().unwrap().unwrap().grid, grid(PUZZLE));

    for (output, format) in
        [(Output::open(Some(&path), None), Format::Json), (Output::open_as(Some(&path), None), Format::Csv)]
    {
        let mut output = output.unwrap();
        output.write(&Entry::new(&grid(ANSWER)), Format::Csv).unwrap();
        output.flush().unwrap();
        assert_eq!(output.finish().unwrap(), 0u64);
        // The puzzles borrow nothing, and can go to another thread.
        let mut puzzles = inputs[0].puzzles(&options);
        let puzzle = std::thread::spawn(move || puzzles.next()).join().unwrap().unwrap().unwrap();
        assert_eq!((puzzle.grid, puzzle.format), (grid(ANSWER), format));
    }
}
