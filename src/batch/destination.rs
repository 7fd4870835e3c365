//! Where bytes go: standard output, or a file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::cannot_write;
use super::paths::{descriptor_named, end_of_links, ends_as_folder, folder_of, is_replaceable, written_path};

/// A file that takes its name only on [`commit`](Self::commit). Until then, an existing file is untouched.
///
/// A device, a pipe or a descriptor such as `/dev/stdout` is simply written to. Writes are not buffered.
pub struct Destination {
    pub(super) path: PathBuf,
    /// Even standard output, since `io::Stdout` searches all that it is given for line ends.
    pub(super) file: File,
    /// Where the links of `path` lead. Absent for what is simply written to, and after the commit.
    pub(super) target: Option<PathBuf>,
    /// The name of the draft, where the system could not make one without a name.
    draft: Option<TempPath>,
}

impl Destination {
    /// Opens a file, failing now if it could not be written. No path, or `-`, is standard output.
    pub fn open(path: Option<&Path>) -> io::Result<Self> {
        let path = path.unwrap_or(Path::new("-"));
        Self::create(path).map_err(|cause| cannot_write(name_of(path), cause))
    }

    fn create(path: &Path) -> io::Result<Self> {
        let direct = |file| Self { path: path.to_owned(), file, target: None, draft: None };
        let target = end_of_links(written_path(path));
        if let Some(descriptor) = descriptor_named(written_path(path)).or(descriptor_named(&target)) {
            return duplicate(descriptor).map(direct);
        }
        let existing = match File::options().append(true).open(path) {
            Ok(file) if !is_replaceable(path) => return Ok(direct(file)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(_) if ends_as_folder(&target) => return Err(io::ErrorKind::IsADirectory.into()),
            Err(_) => None,
        };
        let folder = fs::canonicalize(folder_of(&target))?;
        let named = || draft_names().make_in(&folder, |draft| File::create_new(draft)).map(|it| it.into_parts());
        let (file, draft) = match create_nameless(&folder) {
            Ok(file) => (file, None),
            Err(_) => named().map(|(file, draft)| (file, Some(draft)))?,
        };
        match existing.map(|permissions| unless_unsupported(file.set_permissions(permissions))) {
            // The draft is ours, so only a file system whose mount sets all permissions can deny this.
            Some(Err(error)) if error.kind() != io::ErrorKind::PermissionDenied => Err(error),
            _ => Ok(Self { target: Some(target), draft, ..direct(file) }),
        }
    }

    /// Makes a folder, and fails now if it takes no files.
    pub(super) fn prepare_folder(folder: &Path) -> io::Result<()> {
        let probe = fs::create_dir_all(folder).and_then(|()| Self::create(&folder.join(".probe")));
        probe.map(drop).map_err(|cause| cannot_write(format_args!("into the folder {}", folder.display()), cause))
    }

    /// Whether this is standard output and a person is looking at it.
    pub fn is_terminal(&self) -> bool {
        self.path == *"-" && io::stdout().is_terminal()
    }

    /// Whether the file at `path` has just the bytes of this draft.
    pub(super) fn equals(&self, path: &Path) -> io::Result<bool> {
        let (mut ours, theirs) = (BufReader::new(&self.file), BufReader::new(File::open(path)?));
        let is_as_long = ours.rewind().is_ok() && self.file.metadata()?.len() == fs::metadata(path)?.len();
        Ok(is_as_long && ours.bytes().zip(theirs.bytes()).all(|pair| matches!(pair, (Ok(a), Ok(b)) if a == b)))
    }

    /// Puts what was written on the disk under the file's name. Without this, it is discarded.
    pub fn commit(mut self) -> io::Result<()> {
        self.publish(true)
    }

    /// Commits, and later writes are added to the file.
    ///
    /// Unless it `is_durable`, a new file is left for the system to write out, and a power cut may lose it. That saves
    /// milliseconds for each of many small files. One that replaces another always reaches the disk first.
    pub(super) fn publish(&mut self, is_durable: bool) -> io::Result<()> {
        let Some(target) = self.target.take() else { return Ok(()) };
        let synced = if is_durable || target.exists() { sync(&self.file) } else { Ok(()) };
        let link = |name: &Path| link_nameless(&self.file, name);
        let named = synced.and_then(|()| match self.draft.take() {
            Some(draft) => Ok(draft.persist(&target)?),
            // A new file needs no draft name, which a kill could leave behind.
            None if link(&target).is_ok() => Ok(()),
            None => Ok(draft_names().make_in(folder_of(&target), link)?.into_temp_path().persist(&target)?),
        });
        // The name is the folder's data. Some folders cannot be opened or synced, and the file is saved all the same.
        is_durable.then(|| File::open(folder_of(&target)).and_then(|folder| folder.sync_all()));
        named.map_err(|cause| cannot_write(name_of(&self.path), cause))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|cause| cannot_write(name_of(&self.path), cause))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn name_of(path: &Path) -> String {
    if path == "-" { "standard output".to_owned() } else { path.display().to_string() }
}

/// Puts a file's data on the disk, where its file system can be asked to.
pub(super) fn sync(file: &File) -> io::Result<()> {
    unless_unsupported(file.sync_data())
}

/// Network shares and foreign file systems refuse some calls outright, which is no failure to write.
fn unless_unsupported(result: io::Result<()>) -> io::Result<()> {
    #[cfg(unix)]
    const REFUSALS: &[i32] = &[libc::EINVAL, libc::ENOSYS, libc::ENOTSUP, libc::EOPNOTSUPP, libc::ENOTTY];
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    const REFUSALS: &[i32] = &[1, 50];
    let code = result.as_ref().err().and_then(io::Error::raw_os_error);
    if code.is_some_and(|code| REFUSALS.contains(&code)) { Ok(()) } else { result }
}

/// Opening the path instead would give a plain file a second position, and would fail on a socket.
#[cfg(unix)]
fn duplicate(descriptor: i32) -> io::Result<File> {
    use std::os::fd::FromRawFd;
    // SAFETY: the call takes only numbers, and fails on a descriptor that is not open.
    match unsafe { libc::fcntl(descriptor, libc::F_DUPFD_CLOEXEC, 3) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the copy is open, and nothing else owns it.
        copy => Ok(unsafe { File::from_raw_fd(copy) }),
    }
}

#[cfg(windows)]
fn duplicate(descriptor: i32) -> io::Result<File> {
    use std::os::windows::io::AsHandle;
    match descriptor {
        1 => io::stdout().as_handle().try_clone_to_owned().map(File::from),
        2 => io::stderr().as_handle().try_clone_to_owned().map(File::from),
        _ => Err(io::ErrorKind::NotFound.into()),
    }
}

fn draft_names() -> Builder<'static, 'static> {
    let mut names = Builder::new();
    names.prefix(".monster-sudoku-").suffix(".tmp");
    names
}

/// A draft without a name leaves nothing behind when the process is killed.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
fn create_nameless(folder: &Path) -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if Path::new("/proc/self/fd").exists() {
        use std::os::unix::fs::OpenOptionsExt;
        return File::options().read(true).write(true).custom_flags(libc::O_TMPFILE).open(folder);
    }
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(target_os = "linux")]
fn link_nameless(file: &File, name: &Path) -> io::Result<()> {
    use rustix::fs::{AtFlags, CWD, linkat};
    let from = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file));
    Ok(linkat(CWD, from, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
}

#[cfg(not(target_os = "linux"))]
fn link_nameless(_file: &File, _name: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_stands_until_the_commit_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("answer.csv");
        fs::write(&path, "old").unwrap();
        Destination::create(&path).unwrap().write_all(b"dropped").unwrap();
        let mut file = Destination::create(&path).unwrap();
        file.write_all(b"new").unwrap();
        assert!(fs::read(&path).unwrap() == b"old" && !file.equals(&path).unwrap());
        file.commit().unwrap();
        assert_eq!((fs::read(&path).unwrap(), fs::read_dir(&folder).unwrap().count()), (b"new".into(), 1));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_refusal_to_sync_is_no_failure_but_a_lost_write_is() {
        let device = File::create("/dev/null").unwrap();
        assert!(device.sync_data().is_err() && sync(&device).is_ok());
        assert!(unless_unsupported(Err(io::Error::from_raw_os_error(libc::ENOSPC))).is_err());
    }
}
