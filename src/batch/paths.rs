//! Where paths lead, and the one check of all that a command reads and writes.

use std::path::{self, Path, PathBuf};
use std::{cell::LazyCell, collections::HashMap, fs, iter};

use file_id::{FileId, get_file_id};

use super::BatchError;
use crate::formats::Format;

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;
/// Besides those of the formats, extensions that promise a kind of file, which text under that name would not be.
const OTHER_KINDS: [&str; 16] = [
    "svg", "html", "htm", "jpg", "jpeg", "gif", "gz", "bz2", "xz", "zst", "zip", "xls", "ods", "docx", "npz", "parquet",
];

/// Fails if a write would change a file that is read, or two writes would go to one place.
///
/// Each write comes with what it is, for the message. The path `-` is standard input or output.
pub fn check_paths<'a>(
    read: impl IntoIterator<Item = &'a Path>,
    written: impl IntoIterator<Item = (&'a Path, &'static str)>,
) -> Result<(), BatchError> {
    let read_from = |path: &'a Path| if path == "-" { Path::new("/dev/stdin") } else { path };
    let with_identity = |path| Some((identity(read_from(path))?, path));
    let read: LazyCell<HashMap<_, _>, _> = LazyCell::new(|| read.into_iter().filter_map(with_identity).collect());
    let (written, mut taken) = (Vec::from_iter(written), HashMap::new());
    for &(path, what) in &written {
        let (is_file, place) = (written_path(path).is_file(), written_path(path));
        if let Some(&input) = is_file.then(|| read.get(&identity(place)?)).flatten() {
            return Err(BatchError::OverwritesInput(if path == "-" { input } else { path }.to_owned()));
        }
        // A device that is named outright takes everything.
        if written.len() > 1
            && (path == "-" || is_file || !path.exists())
            && let Some(first) = taken.insert(folded(&resolved(place)), what)
        {
            return Err(BatchError::Collision(path.to_owned(), first, what));
        }
    }
    Ok(())
}

/// Fails if the extension of `path` promises a kind of file other than those that the command can write there.
pub fn check_extension(path: &Path, is_honoured: impl Fn(&str) -> bool) -> Result<(), BatchError> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_text = matches!(Format::from_path(path), Some(Format::Csv | Format::Line | Format::Grid));
    let is_promise = Format::from_path(path).is_some() && !is_text || OTHER_KINDS.contains(&&*extension);
    if is_promise && !is_honoured(&extension) { Err(BatchError::Extension(path.to_owned())) } else { Ok(()) }
}

/// What a path leads to, however it is spelled.
pub(super) fn identity(path: &Path) -> Option<FileId> {
    get_file_id(path).ok()
}

/// Whether a write takes the place of what is there, unlike one to a stream or to a file that a process has open.
pub(super) fn is_replaceable(path: &Path) -> bool {
    path != "-" && !is_pipe_or_device(path) && !names_a_descriptor(&end_of_links(path))
}

pub(super) fn is_pipe_or_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

fn names_a_descriptor(path: &Path) -> bool {
    descriptor_named(path).is_some() || path.starts_with("/proc") && folder_of(path).ends_with("fd")
}

/// The descriptor of this process that a path stands for.
pub(super) fn descriptor_named(path: &Path) -> Option<i32> {
    match (path.parent()?.to_str()?, path.file_name()?.to_str()?) {
        ("/dev", "stdout") => Some(1),
        ("/dev", "stderr") => Some(2),
        ("/dev/fd" | "/proc/self/fd", number) => number.parse().ok(),
        _ => None,
    }
}

/// Where a link leads, even if nothing is there yet, so that it keeps pointing at the result.
pub(super) fn end_of_links(path: &Path) -> PathBuf {
    let start = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let read = |link: &Path| fs::read_link(link).ok().filter(|_| !names_a_descriptor(link));
    let follow = |link: &PathBuf| Some(folder_of(link).join(read(link)?));
    iter::successors(Some(start), follow).take(MOST_LINKS).last().unwrap_or_default()
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

pub(super) fn ends_as_folder(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().last().is_some_and(|&last| path::is_separator(last.into()))
}

/// The path by which to reach a place to write, where `-` is standard output.
pub(super) fn written_path(path: &Path) -> &Path {
    if path == "-" { Path::new("/dev/stdout") } else { path }
}

/// One spelling for a file that may not exist yet.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let path = end_of_links(path);
    let real = path.ancestors().find_map(|start| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?)));
    real.unwrap_or(path)
}

/// Names that differ only in case are one file on macOS and Windows, and on many network shares.
pub(super) fn folded(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.as_os_str().to_ascii_lowercase().into(), |text| text.to_lowercase().into())
}
