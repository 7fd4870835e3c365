//! The `prove` command.

use std::io::{self, Write};
use std::sync::{Arc, atomic::AtomicBool};
use std::{num::NonZeroUsize, path::PathBuf};

use monster_sudoku::batch::{Input, PROOF_FILES, check_paths, prove_into, spare_memory};
use monster_sudoku::{Claim, Limit, Monitor, formats::ReadErrorKind};

use super::{Exit, Failure, LimitFlags, ReadFlags, Threads, reading::Notes};

#[derive(clap::Args, Debug)]
pub(super) struct Args {
    /// A file, or - for standard input
    #[arg(value_name = "PUZZLE")]
    path: PathBuf,
    /// The folder for formula.cnf, proof.drat, answer.csv and other.csv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Which puzzle of a file that has several, counting from 1
    #[arg(long, value_name = "N")]
    index: Option<NonZeroUsize>,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    read: ReadFlags,
}

pub(super) fn run(args: &Args, stop: Arc<AtomicBool>) -> Result<Exit, Failure> {
    if args.path.is_dir() || args.output == *"-" {
        return Err("prove reads one file and writes into a folder, as in `prove puzzle.txt -o proof`".into());
    }
    let (input, written) = (&Input::new(&args.path), PROOF_FILES.map(|name| args.output.join(name)));
    check_paths(args.read.files().chain([input.given_path()]), written.iter().map(|path| (&**path, "the proof")))?;
    args.limits.prepare_process();
    args.threads.start()?;
    let (mut options, mut read) = (args.limits.options(), args.read.options());
    read.memory_limit = options.memory_limit.map(|limit| spare_memory(limit, 0));

    let (name, index) = (input.name(), args.index.map_or(1, NonZeroUsize::get));
    let mut puzzles = input.puzzles(&read);
    let claim = match puzzles.by_ref().take(index).zip(1..).last() {
        Some((Err(error), _)) if error.kind() == ReadErrorKind::OutOfMemory => Claim::GaveUp(Limit::Memory),
        Some((Err(error), _)) => return Err(error.into()),
        Some((Ok(_), _)) if args.index.is_none() && puzzles.next().is_some() => {
            return Err(format!("{name} holds several puzzles; choose one with --index").into());
        }
        Some((Ok(puzzle), found)) if found == index => {
            drop(puzzles);
            Notes::on(input).add(&puzzle, |note| say!("{note}"));
            if let Err(clash) = puzzle.problem().check() {
                say!("note: {name}: {}", puzzle.describe(&clash));
            }
            options.memory_limit = options.memory_limit.map(|limit| spare_memory(limit, puzzle.givens().cells().len()));
            options.monitor = Some(Monitor::with_stop_flag(stop));
            prove_into(&puzzle, &args.output, &options)?
        }
        _ => return Err(format!("{name} has no puzzle {index}").into()),
    };
    writeln!(io::stdout(), "{claim}")?;
    Ok(match claim {
        Claim::Unique(_) | Claim::NoSolution => Exit::Success,
        Claim::NotUnique(..) => Exit::Rejected,
        Claim::GaveUp(limit) => {
            say!("{name}: {limit}, so nothing was written");
            Exit::GaveUp
        }
    })
}
