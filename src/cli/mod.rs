//! The commands. They parse flags and print; the library does the work.

/// Prints a line to standard error in one write. Unlike `eprintln!`, it does not panic on a closed stream.
macro_rules! say {
    ($($text:tt)*) => {{
        let _ = std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes());
    }};
}

mod batch;
mod check;
mod convert;
mod explain;
mod flags;
mod generate;
mod manual;
mod progress;
#[cfg(feature = "sat")]
mod prove;
mod quantities;
mod reading;
mod report;
mod signals;
mod summary;
mod sweep;

use std::{error::Error, io, process::ExitCode, time::Duration};

use clap::{Parser, Subcommand};
use monster_sudoku::formats::WriteError;

use flags::{LimitFlags, OutputFlags, ReadFlags, Threads, finish_output};

const AFTER_HELP: &str = "Examples:
  monster-sudoku solve puzzle.txt --to grid
  monster-sudoku generate --box 10 | monster-sudoku solve - -o answer.csv
  monster-sudoku solve puzzles/ -o answers/ --report report.csv --checkpoint state/
  monster-sudoku report report.csv -o times.svg

Exit codes: 0 success; 1 a broken rule, no solution or a second solution; \
    2 bad usage, unreadable input or a failed write; 3 gave up at a limit; 130 and 143 stopped by a signal.";

/// Solves, checks, counts, explains and generates Sudoku from 4×4 to 3600×3600 and beyond
#[derive(Parser, Debug)]
#[command(name = env!("CARGO_BIN_NAME"), version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the flags of the chosen command are built. A doc comment on a struct of flags would replace the line here.
#[derive(Subcommand, Debug)]
#[command(defer = true)]
enum Command {
    /// Solve puzzles and verify the answers
    Solve(batch::Solve),
    /// Check that grids break no rule, that they answer given puzzles, or which given is mistyped
    Check(check::Args),
    /// Count the solutions of each puzzle, or list them
    Count(batch::Count),
    /// Prove that a puzzle has one solution or none, in files that a DRAT checker accepts
    #[cfg(feature = "sat")]
    Prove(prove::Args),
    /// Explain a solve step by step, or test one intersection
    Explain(explain::Args),
    /// Make puzzles with one solution, or with random holes
    Generate(generate::Args),
    /// Give each puzzle's clues, uniqueness, level and techniques, as CSV
    Rate(batch::Rate),
    /// Write puzzles in another format, without judging them
    Convert(convert::Args),
    /// Generate and solve puzzles over a range of sizes and blank fractions, into a report
    Sweep(sweep::Args),
    /// Turn the reports of `solve` into a table or a chart
    Report(report::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

/// Anything that ends a command early. Its text is printed after `error: `, and the exit code is 2.
type Failure = Box<dyn Error + Send + Sync>;

/// How a command ended. Of many results, the `max` is the one to report.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    #[default]
    Success,
    /// The answer is no: a broken rule, no solution, or a second solution.
    Rejected,
    GaveUp,
    Error,
    Signal(u8),
}

impl Exit {
    /// The code that a shell gives any program whose reader has left, as `head` does: that of SIGPIPE.
    const CLOSED_PIPE: Self = Self::Signal(13);

    /// Prints the failure, unless it is only a closed pipe.
    fn after_failure(failure: Failure) -> Self {
        let cause = match failure.downcast_ref() {
            Some(WriteError::Io(cause)) => Some(cause),
            _ => failure.downcast_ref::<io::Error>(),
        };
        if cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe) {
            return Self::CLOSED_PIPE;
        }
        say!("error: {failure}");
        Self::Error
    }

    fn code(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Rejected => 1,
            Self::Error => 2,
            Self::GaveUp => 3,
            Self::Signal(number) => 128 + number,
        }
    }
}

pub(crate) fn run() -> ExitCode {
    let exit = dispatch(Cli::parse().command).unwrap_or_else(Exit::after_failure);
    signals::received().unwrap_or(exit).code().into()
}

fn dispatch(command: Command) -> Result<Exit, Failure> {
    let saves_nothing = matches!(command, Command::Check(_) | Command::Convert(_) | Command::Report(_));
    let stop = signals::catch(if saves_nothing { Duration::ZERO } else { signals::TIME_TO_SAVE })?;
    match command {
        Command::Solve(args) => batch::solve(args, stop),
        Command::Count(args) => batch::count(args, stop),
        #[cfg(feature = "sat")]
        Command::Prove(args) => prove::run(&args, stop),
        Command::Explain(args) => explain::run(&args, &stop),
        Command::Generate(args) => generate::run(&args, &stop),
        Command::Rate(args) => batch::rate(args, stop),
        Command::Sweep(args) => sweep::run(args, stop),
        Command::Check(args) => check::run(&args),
        Command::Convert(args) => convert::run(&args),
        Command::Report(args) => report::run(&args),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::Cli;

    #[test]
    fn the_help_of_a_command_opens_with_its_line_in_the_list() {
        let (listed, mut built) = (Cli::command(), Cli::command());
        built.build();
        for (listed, built) in listed.get_subcommands().zip(built.get_subcommands()) {
            assert_eq!((built.get_about(), built.get_long_about()), (listed.get_about(), listed.get_long_about()));
        }
    }
}
