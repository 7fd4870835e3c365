//! The names of results in an output folder.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::paths::folded;
use crate::formats::Format;

/// A different relative path for each input: its file name, with as many of its folders as tell it from the others.
pub(super) fn result_names(inputs: &[&Path], format: Option<Format>) -> Vec<PathBuf> {
    let mut names = Vec::from_iter(inputs.iter().map(|input| file_name(input, format)));
    let mut users = count_users(&names);
    for depth in 0..inputs.iter().map(|input| input.components().count()).max().unwrap_or(0) {
        for (name, input) in names.iter_mut().zip(inputs).filter(|(name, _)| users[&folded(name)] > 1) {
            let mut folders = input.components().rev().skip(1).filter(|part| matches!(part, Component::Normal(_)));
            *name = PathBuf::from_iter(folders.nth(depth)).join(&*name);
        }
        users = count_users(&names);
    }
    // What still collides is one file given twice, or files that differ only in case or in the extension that was replaced.
    let mut taken: HashSet<_> = names.iter().map(|name| folded(name)).filter(|name| users[name] == 1).collect();
    for (name, input) in names.iter_mut().zip(inputs).filter(|(name, _)| users[&folded(name)] > 1) {
        let (plain, replaced) =
            (file_name(input, format), input.extension().filter(|&it| Some(it) != name.extension()));
        let base = replaced.map_or(plain.clone(), |own| tagged(&plain, &own.to_string_lossy()));
        let mut choices = [base.clone()].into_iter().chain((2_u64..).map(|copy| tagged(&base, &copy.to_string())));
        *name = choices.find(|choice| taken.insert(folded(choice))).unwrap_or_default();
    }
    names
}

fn count_users(names: &[PathBuf]) -> HashMap<PathBuf, usize> {
    let mut users = HashMap::new();
    names.iter().for_each(|name| *users.entry(folded(name)).or_default() += 1);
    users
}

fn file_name(input: &Path, format: Option<Format>) -> PathBuf {
    let mut name = PathBuf::from(input.file_name().unwrap_or("puzzles".as_ref()));
    if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        name.set_extension("");
    }
    // What follows the dot in `blanks-0.15` is no extension.
    let is_word = name.extension().is_some_and(|it| it.as_encoded_bytes().first().is_some_and(u8::is_ascii_alphabetic));
    match format.filter(|&format| Format::from_path(&name) != Some(format)) {
        Some(format) if is_word => name.with_extension(format.extension()),
        Some(format) => name.with_added_extension(format.extension()),
        None => name,
    }
}

/// Puts `.tag` before the extension.
pub(super) fn tagged(name: &Path, tag: &str) -> PathBuf {
    name.with_extension(tag).with_added_extension(name.extension().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_follow_the_format_keep_only_the_folders_that_they_need_and_never_repeat_or_leave_the_folder() {
        for (inputs, format, expected) in [
            ("/d/x/a.csv /d/y/a.csv /d/y/b.csv", None, "x/a.csv y/a.csv b.csv"),
            ("p/x/a q/x/a q/y/a a", None, "p/x/a q/x/a y/a a"),
            ("a.txt b.CSV c.txt.gz p-0.15", Some(Format::Csv), "a.csv b.CSV c.csv p-0.15.csv"),
            ("in/a.csv in/a.txt", Some(Format::Json), "a.csv.json a.txt.json"),
            ("a.csv ../a.csv ./a.csv a.2.csv", None, "a.csv a.3.csv a.4.csv a.2.csv"),
            ("x/A.csv x/a.csv y/É.csv z/é.csv", None, "A.csv a.2.csv y/É.csv z/é.csv"),
        ] {
            let names = result_names(&Vec::from_iter(inputs.split(' ').map(Path::new)), format);
            assert_eq!(names, Vec::from_iter(expected.split(' ').map(Path::new)));
        }
    }
}
