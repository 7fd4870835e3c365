//! The names of results in an output folder.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use super::paths::folded;
use crate::formats::Format;

/// A different relative path for each input: its file name, with as many of its folders as tell it from the others.
pub(super) fn result_names(inputs: &[&Path], format: Option<Format>) -> Vec<PathBuf> {
    let choices: Vec<_> = inputs.iter().map(|input| name_choices(input, format)).collect();
    let mut names: Vec<_> = choices.iter().map(|choices| &choices[0]).collect();
    for round in 1..choices.iter().map(Vec::len).max().unwrap_or(0) {
        let users = count_users(&names);
        for (name, choices) in names.iter_mut().zip(&choices).filter(|(name, _)| users[&folded(name)] > 1) {
            *name = choices.get(round).unwrap_or(name);
        }
    }
    // What still collides is one file given twice, or files that differ only in case or in the extension that was replaced.
    let users = count_users(&names);
    let mut taken: HashSet<_> = names.iter().map(|name| folded(name)).filter(|name| users[name] == 1).collect();
    let settle = |((&name, choices), input): ((&&PathBuf, &Vec<PathBuf>), &&Path)| {
        if users[&folded(name)] == 1 {
            return name.clone();
        }
        let replaced = input.extension().filter(|&own| Some(own) != name.extension());
        let base = replaced.map_or_else(|| choices[0].clone(), |own| tagged(&choices[0], &own.to_string_lossy()));
        let (mut name, mut copy) = (base.clone(), 1);
        while !taken.insert(folded(&name)) {
            copy += 1;
            name = tagged(&base, &copy.to_string());
        }
        name
    };
    names.iter().zip(&choices).zip(inputs).map(settle).collect()
}

fn count_users(names: &[&PathBuf]) -> HashMap<PathBuf, usize> {
    let mut users = HashMap::new();
    names.iter().for_each(|name| *users.entry(folded(name)).or_default() += 1);
    users
}

/// The result's file name, then the same under one folder of the input's path, then two, and so on.
fn name_choices(path: &Path, format: Option<Format>) -> Vec<PathBuf> {
    let mut name = PathBuf::from(path.file_name().unwrap_or("puzzles".as_ref()));
    if name.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
        name.set_extension("");
    }
    if let Some(format) = format.filter(|&format| Format::from_path(&name) != Some(format)) {
        // What follows the dot in `blanks-0.15` is no extension.
        let is_word = |extension: &str| extension.starts_with(|first: char| first.is_ascii_alphabetic());
        if name.extension().and_then(|extension| extension.to_str()).is_some_and(is_word) {
            name.set_extension("");
        }
        name.add_extension(format.extension());
    }
    let mut choices = vec![name];
    for folder in path.components().rev().skip(1).filter(|part| matches!(part, Component::Normal(_))) {
        choices.push(Path::new(&folder).join(&choices[choices.len() - 1]));
    }
    choices
}

/// Puts `.tag` before the extension.
pub(super) fn tagged(name: &Path, tag: &str) -> PathBuf {
    let mut extension = OsString::from(tag);
    if let Some(own) = name.extension() {
        extension.extend([".".as_ref(), own]);
    }
    name.with_extension(extension)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(inputs: &str, format: Option<Format>) -> String {
        let inputs: Vec<_> = inputs.split(' ').map(Path::new).collect();
        result_names(&inputs, format).iter().map(|name| name.display().to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_colliding_names_keep_folders_and_no_more_than_they_need() {
        assert_eq!(names("/d/x/a.csv /d/y/a.csv /d/y/b.csv", None), "x/a.csv y/a.csv b.csv");
        assert_eq!(names("p/x/a q/x/a q/y/a a", None), "p/x/a q/x/a y/a a");
    }

    #[test]
    fn the_extension_follows_the_format() {
        assert_eq!(names("a.txt b.CSV c.txt.gz p-0.15", Some(Format::Csv)), "a.csv b.CSV c.csv p-0.15.csv");
        assert_eq!(names("in/a.csv in/a.txt", Some(Format::Json)), "a.csv.json a.txt.json");
    }

    #[test]
    fn names_never_repeat_or_leave_the_folder() {
        assert_eq!(names("a.csv ../a.csv ./a.csv a.2.csv", None), "a.csv a.3.csv a.4.csv a.2.csv");
        assert_eq!(names("x/A.csv x/a.csv y/É.csv z/é.csv", None), "A.csv a.2.csv y/É.csv z/é.csv");
    }
}
