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
        let (file, draft) = match nameless::create(&folder) {
            Ok(file) => (file, None),
            Err(_) => {
                let (file, draft) = draft_names().make_in(&folder, |draft| File::create_new(draft))?.into_parts();
                (file, Some(draft))
            }
        };
        if let Some(permissions) = existing {
            // The draft is ours, so only a file system whose mount sets all permissions can deny this.
            let is_denied = |error: &io::Error| error.kind() == io::ErrorKind::PermissionDenied;
            unless_unsupported(file.set_permissions(permissions))
                .or_else(|error| if is_denied(&error) { Ok(()) } else { Err(error) })?;
        }
        Ok(Self { file, target: Some(target), draft })
    }

    /// Whether `path` is a device or a pipe, or a plain file that a process has open and that must not be replaced.
    pub(crate) fn is_written_directly(path: &Path) -> bool {
        let is_special = fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir());
        is_special || names_a_descriptor(&Self::end_of_links(path))
    }

    /// Where a link leads, even if nothing is there yet, so that it keeps pointing at the result.
    pub(crate) fn end_of_links(path: &Path) -> PathBuf {
        let start = path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let follow = |link: &PathBuf| {
            fs::read_link(link).ok().filter(|_| !names_a_descriptor(link)).map(|next| folder_of(link).join(next))
        };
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
        let link = |draft: &Path| nameless::link(&self.file, draft);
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
    result.or_else(
        |error| if error.raw_os_error().is_some_and(|code| REFUSALS.contains(&code)) { Ok(()) } else { Err(error) },
    )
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
#[cfg(target_os = "linux")]
mod nameless {
    use std::fs::File;
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::{ffi::OsStrExt, fs::OpenOptionsExt};
    use std::{ffi::CString, path::Path};

    use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW, O_TMPFILE};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub(super) fn create(folder: &Path) -> io::Result<File> {
        Path::new(DESCRIPTORS).metadata()?;
        File::options().write(true).custom_flags(O_TMPFILE).open(folder)
    }

    pub(super) fn link(file: &File, name: &Path) -> io::Result<()> {
        let from = CString::new(format!("{DESCRIPTORS}/{}", file.as_raw_fd()))?;
        let to = CString::new(name.as_os_str().as_bytes())?;
        // SAFETY: both pointers are to NUL-terminated strings that outlive the call.
        let status = unsafe { libc::linkat(AT_FDCWD, from.as_ptr(), AT_FDCWD, to.as_ptr(), AT_SYMLINK_FOLLOW) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use std::{fs::File, io, path::Path};

    pub(super) fn create(_folder: &Path) -> io::Result<File> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(super) fn link(_file: &File, _name: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_file_stands_until_the_commit_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("answer.csv");
        fs::write(&path, "old").unwrap();
        let start = || {
            let mut file = OutputFile::create(&path).unwrap();
            file.write_all(b"new").unwrap();
            file
        };
        drop(start());
        let mut file = start();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        file.commit().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_refusal_to_sync_is_no_failure_but_a_lost_write_is() {
        let device = File::create("/dev/null").unwrap();
        assert!(device.sync_data().is_err() && OutputFile::sync(&device).is_ok());
        assert!(unless_unsupported(Err(io::Error::from_raw_os_error(libc::ENOSPC))).is_err());
    }

    #[test]
    fn a_missing_folder_is_found_at_the_start() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(
            OutputFile::create(folder.path().join("no/answer.csv")).unwrap_err().kind(),
            io::ErrorKind::NotFound
        );
    }
}
