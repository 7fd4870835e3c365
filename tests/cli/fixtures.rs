//! Puzzles, reports and running processes for the tests of `solve` and `count`.

use std::collections::HashMap;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use monster_sudoku::formats::{Entry, Format, ReadOptions, Reader, Writer};
use monster_sudoku::{Generator, Grid, Shape};

use crate::support::{PUZZLE, Run, Sandbox};

/// `count` puzzles with random holes.
pub(crate) fn puzzles(box_size: usize, blanks: f64, count: u64, format: Format) -> Vec<u8> {
    let generator = Generator::random_holes(Shape::new(box_size, box_size).unwrap(), blanks).unwrap();
    let mut writer = Writer::new(Vec::new(), format);
    (0..count).for_each(|index| writer.write(&Entry::new(&generator.generate(1, index).puzzle)).unwrap());
    writer.finish().unwrap()
}

pub(crate) fn list(count: u64) -> Vec<u8> {
    puzzles(3, 0.6, count, Format::Line)
}

pub(crate) fn easy(box_size: usize) -> Vec<u8> {
    puzzles(box_size, 0.1, 1, Format::Csv)
}

/// A 144×144 in the hard band, which no method finishes.
pub(crate) fn endless() -> Vec<u8> {
    puzzles(12, 0.38, 1, Format::Csv)
}

/// [`PUZZLE`] with another symbol in r1c1, where its only solution has 1. A 5 clashes and a 2 does not.
pub(crate) fn starting_with(symbol: u8) -> String {
    format!("{symbol}{}", &PUZZLE[1..])
}

pub(crate) fn grids(path: &Path) -> Vec<Grid> {
    Reader::open(path, &ReadOptions::default())
        .unwrap()
        .map(Result::unwrap)
        .map(|puzzle| puzzle.givens().clone())
        .collect()
}

pub(crate) type ReportRow = HashMap<String, String>;

impl Sandbox {
    #[track_caller]
    pub(crate) fn assert_answers(&self, puzzles: &str, answers: &str) {
        let (puzzles, answers) = (grids(&self.path(puzzles)), grids(&self.path(answers)));
        assert_eq!(answers.len(), puzzles.len());
        answers.iter().zip(&puzzles).for_each(|(answer, puzzle)| answer.check_answer_to(puzzle).unwrap());
    }

    pub(crate) fn report(&self, name: &str) -> Vec<ReportRow> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    pub(crate) fn column(&self, report: &str, column: &str) -> Vec<String> {
        self.report(report).iter().map(|row| row[column].clone()).collect()
    }

    /// The files in a folder that end with `suffix`, by name.
    pub(crate) fn files(&self, folder: &str, suffix: &str) -> Vec<String> {
        let entries = self.path(folder).read_dir().into_iter().flatten();
        let names = entries.map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
        let mut names: Vec<_> = names.filter(|name| name.ends_with(suffix)).collect();
        names.sort();
        names
    }

    /// Starts the binary with pipes that nothing writes to or reads from yet.
    pub(crate) fn start(&self, arguments: &str) -> Running {
        let mut command = self.command(arguments);
        // A test run in the background, or under `nohup`, would pass these on as ignored.
        let restore = || {
            // SAFETY: the calls take only numbers.
            unsafe { [libc::signal(libc::SIGINT, libc::SIG_DFL), libc::signal(libc::SIGHUP, libc::SIG_DFL)] };
            Ok(())
        };
        // SAFETY: `signal` may be called between a fork and an exec.
        unsafe { command.pre_exec(restore) };
        Running(Some(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }
}

/// A process that is killed when this is dropped.
pub(crate) struct Running(Option<Child>);

impl Running {
    pub(crate) fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    /// Sends a signal and waits for the end, with the pipes still as they were.
    pub(crate) fn end_with(mut self, signal: i32) -> Run {
        // SAFETY: `kill` takes no pointers, and the process has not been waited for, so its id is still its own.
        assert_eq!(unsafe { libc::kill(self.child().id() as i32, signal) }, 0);
        wait_until(|| self.child().try_wait().unwrap().is_some());
        self.finish()
    }

    pub(crate) fn finish(mut self) -> Run {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.0.take().map(|mut child| child.kill().and_then(|()| child.wait()));
    }
}

#[track_caller]
pub(crate) fn wait_until(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "waited in vain");
        thread::sleep(Duration::from_millis(10));
    }
}
