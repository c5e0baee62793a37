//! Where a file really is, and the names of the files that a load keeps beside it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// With its links followed. A file that is not there yet is known by its folder.
pub fn resolved(file: &Path) -> PathBuf {
    let unborn = || Some(folder_of(file).canonicalize().ok()?.join(file.file_name()?));
    file.canonicalize().ok().or_else(unborn).unwrap_or_else(|| file.to_owned())
}

/// Not a folder, a device or a pipe.
pub fn is_file_or_absent(path: &Path) -> bool {
    path.is_file() || !path.exists()
}

pub fn beside(file: &Path, suffix: &str) -> PathBuf {
    OsString::from_iter([resolved(file).as_os_str(), suffix.as_ref()]).into()
}

pub fn draft_of(file: &Path) -> PathBuf {
    beside(file, ".partial")
}

pub fn sidecar_of(file: &Path) -> PathBuf {
    beside(file, ".samekey.json")
}
