//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use tempfile::{Builder, TempPath};

/// As many as the kernel follows.
const MOST_LINKS: usize = 40;

/// A file that takes its name only on [`commit`](Self::commit). Until then, an existing file is untouched.
///
/// A device, a pipe or a descriptor such as `/dev/stdout` is simply written to. Writes are not buffered.
#[derive(Debug)]
pub(crate) struct OutputFile {
    file: File,
    /// Absent for what is simply written to, and after the commit.
    target: Option<PathBuf>,
    /// The name of the draft, where the system could not make one without a name.
    draft: Option<TempPath>,
}

impl OutputFile {
    /// Starts a file, failing now if it could not be written.
    pub(crate) fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let (path, direct) = (path.as_ref(), |file| Self { file, target: None, draft: None });
        let target = Self::end_of_links(path);
        if let Some(descriptor) = descriptor_named(path).or(descriptor_named(&target)) {
            return duplicate(descriptor).map(direct);
        }
        let existing = match File::options().append(true).open(path) {
            Ok(file) if Self::is_written_directly(path) => return Ok(direct(file)),
            Ok(file) => Some(file.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        if target.as_os_str().as_encoded_bytes().last().is_some_and(|&last| path::is_separator(last.into())) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let folder = fs::canonicalize(folder_of(&target))?;
        let named = || draft_names().make_in(&folder, |draft| File::create_new(draft)).map(|it| it.into_parts());
        let (file, draft) = match create_nameless(&folder) {
            Ok(file) => (file, None),
            Err(_) => named().map(|(file, draft)| (file, Some(draft)))?,
        };
        match existing.map(|permissions| unless_unsupported(file.set_permissions(permissions))) {
            // The draft is ours, so only a file system whose mount sets all permissions can deny this.
            Some(Err(error)) if error.kind() != io::ErrorKind::PermissionDenied => Err(error),
            _ => Ok(Self { file, target: Some(target), draft }),
        }
    }

    /// Whether `path` is a device or a pipe, or a plain file that a process has open and that must not be replaced.
    pub(crate) fn is_written_directly(path: &Path) -> bool {
        let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
        is_special || names_a_descriptor(&Self::end_of_links(path))
    }

    /// Where a link leads, even if nothing is there yet, so that it keeps pointing at the result.
    pub(crate) fn end_of_links(path: &Path) -> PathBuf {
        let start = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let read = |link: &Path| fs::read_link(link).ok().filter(|_| !names_a_descriptor(link));
        let follow = |link: &PathBuf| Some(folder_of(link).join(read(link)?));
        std::iter::successors(Some(start), follow).take(MOST_LINKS).last().unwrap_or_default()
    }

    /// Gives the file another name in the same folder, to take on the commit.
    pub(crate) fn rename(&mut self, path: &Path) {
        self.target.iter_mut().for_each(|target| *target = path.to_owned());
    }

    /// Puts what was written on the disk under the file's name. Later writes are added to it.
    pub(crate) fn commit(&mut self) -> io::Result<()> {
        self.commit_as(true)
    }

    /// Unless it `is_durable`, a new file is left for the system to write out, and a power cut may lose it. That saves
    /// milliseconds for each of many small files. One that replaces another always reaches the disk first.
    pub(crate) fn commit_as(&mut self, is_durable: bool) -> io::Result<()> {
        let Some(target) = self.target.take() else { return Ok(()) };
        if is_durable || target.exists() {
            Self::sync(&self.file)?;
        }
        let link = |draft: &Path| link_nameless(&self.file, draft);
        match self.draft.take() {
            Some(draft) => draft.persist(&target)?,
            // A new file needs no draft name, which a kill could leave behind.
            None if link(&target).is_ok() => {}
            None => draft_names().make_in(folder_of(&target), link)?.into_temp_path().persist(&target)?,
        }
        // The name is the folder's data. Some folders cannot be opened or synced, and the file is saved all the same.
        if is_durable {
            File::open(folder_of(&target)).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }

    /// Puts a file's data on the disk, where its file system can be asked to.
    pub(crate) fn sync(file: &File) -> io::Result<()> {
        unless_unsupported(file.sync_data())
    }

    pub(crate) fn truncate(&self, length: u64) -> io::Result<()> {
        self.file.set_len(length)
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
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

fn names_a_descriptor(path: &Path) -> bool {
    descriptor_named(path).is_some() || path.starts_with("/proc") && folder_of(path).ends_with("fd")
}

/// The descriptor of this process that a path stands for.
fn descriptor_named(path: &Path) -> Option<i32> {
    match (path.parent()?.to_str()?, path.file_name()?.to_str()?) {
        ("/dev", "stdout") => Some(1),
        ("/dev", "stderr") => Some(2),
        ("/dev/fd" | "/proc/self/fd", number) => number.parse().ok(),
        _ => None,
    }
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

fn folder_of(target: &Path) -> &Path {
    target.parent().unwrap_or(target)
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
        return File::options().write(true).custom_flags(libc::O_TMPFILE).open(folder);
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
        OutputFile::create(&path).unwrap().write_all(b"dropped").unwrap();
        let mut file = OutputFile::create(&path).unwrap();
        file.write_all(b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        file.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(OutputFile::create(folder.path().join("no/a.csv")).unwrap_err().kind(), io::ErrorKind::NotFound);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_refusal_to_sync_is_no_failure_but_a_lost_write_is() {
        let device = File::create("/dev/null").unwrap();
        assert!(device.sync_data().is_err() && OutputFile::sync(&device).is_ok());
        assert!(unless_unsupported(Err(io::Error::from_raw_os_error(libc::ENOSPC))).is_err());
    }
}
