//! The commands. They parse flags and print; the library does the work.

/// Prints a line to standard error in one write. Unlike `eprintln!`, it does not panic on a closed stream.
macro_rules! say {
    ($($text:tt)*) => {{
        let _ = std::io::Write::write_all(&mut std::io::stderr(), (format!($($text)*) + "\n").as_bytes());
    }};
}

mod exit;
mod flags;
mod manual;

use clap::{Parser, Subcommand};

use exit::{Exit, Failure};
use flags::{OutputFlags, ReadFlags, Threads, finish_output};

const EXIT_CODES: &str = "Exit codes: 0 success; 1 a broken rule, no solution or a second solution; \
    2 bad usage, unreadable input or a failed write; 3 gave up at a limit; 130 and 143 stopped by a signal.";

/// Solves, checks, counts, explains and generates Sudoku from 4×4 to 3600×3600 and beyond
#[derive(Parser, Debug)]
#[command(name = env!("CARGO_BIN_NAME"), version, after_help = EXIT_CODES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand, Debug)]
enum Command {
    /// Print a completion script for a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print the man page
    Man,
}

pub(crate) fn run() -> Exit {
    let result = match Cli::parse().command {
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man_page(),
    };
    result.unwrap_or_else(|failure| {
        say!("error: {failure}");
        Exit::Error
    })
}
