//! A proof and its answers, as the files of one folder.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::Xxh3;

use super::{Destination, Output, cannot_write};
use crate::formats::{Entry, FirstSymbol, Format};
use crate::{Claim, Options, ProveError, Puzzle};

/// The files that [`prove_into`] writes or removes.
pub const PROOF_FILES: [&str; 4] = ["proof.drat", "formula.cnf", "answer.csv", "other.csv"];

/// Runs [`Problem::prove`](crate::Problem::prove), and leaves in `folder` those of the [`PROOF_FILES`] that the claim has.
///
/// The proof appears last, and only whole. Unless there is a claim, an earlier proof of the same puzzle stays, and
/// the files of another puzzle's proof are left with `.old` after their names.
pub fn prove_into(puzzle: &Puzzle, folder: &Path, options: &Options) -> Result<Claim, ProveError> {
    fs::create_dir_all(folder).map_err(|cause| cannot_write(folder.display(), cause))?;
    let (paths, problem) = (PROOF_FILES.map(|name| folder.join(name)), puzzle.problem());
    let [proof_path, formula_path, answer_paths @ ..] = &paths;
    let old = |path: &PathBuf| path.with_added_extension("old");
    let unless_absent = |path: &Path, result: io::Result<()>| match result {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cannot_write(path.display(), cause)),
        _ => Ok(()),
    };

    let mut hasher = Xxh3::new();
    (problem.givens().cells(), format!("{} {:?}", problem.shape(), problem.conditions())).hash(&mut hasher);
    let (title, mut earlier) = (format!("c monster-sudoku puzzle {:016x}\n", hasher.finish()), String::new());
    if formula_path.is_file() {
        File::open(formula_path).and_then(|file| file.take(title.len() as u64).read_to_string(&mut earlier)).ok();
    }
    let is_of_another = earlier.starts_with("c monster-sudoku ") && earlier != title;
    for path in paths.iter().filter(|_| is_of_another) {
        unless_absent(path, fs::rename(path, old(path)))?;
    }

    let (mut formula, mut proof) = (Destination::open(Some(formula_path))?, Destination::open(Some(proof_path))?);
    formula.write_all(title.as_bytes())?;
    let first = u16::from(puzzle.symbols.first != FirstSymbol::Zero);
    let claim = problem.prove_numbered_from(first, options, [&mut formula, &mut proof])?;
    let (answers, files) = match &claim {
        Claim::GaveUp(_) => return Ok(claim),
        Claim::NotUnique(answer, other) => (vec![answer, other], vec![]),
        Claim::Unique(answer) => (vec![answer], vec![formula, proof]),
        Claim::NoSolution => (vec![], vec![formula, proof]),
    };
    for (path, answer) in answer_paths.iter().zip(&answers) {
        let mut output = Output::open_as(Some(path), Some(Format::Csv))?;
        output.write(&Entry::answer(puzzle, answer)).and_then(|()| output.finish()).map_err(io::Error::other)?;
    }
    // An earlier proof must never stand beside this formula, nor an earlier answer beside this claim.
    let stale = paths[..if files.is_empty() { 2 } else { 1 }].iter().chain(&answer_paths[answers.len()..]);
    stale.into_iter().try_for_each(|path| unless_absent(path, fs::remove_file(path)))?;
    files.into_iter().try_for_each(Destination::commit)?;
    paths.iter().filter(|_| is_of_another).try_for_each(|path| unless_absent(path, fs::remove_file(old(path))))?;
    Ok(claim)
}
