//! The next version of a file. It takes the file's place all at once, and is the lock on it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::paths::{draft_of, folder_of, resolved};

pub struct Draft {
    pub file: File,
    path: PathBuf,
    /// The file that the draft will replace. `None` once it has done so.
    target: Option<PathBuf>,
}

impl Draft {
    /// Waits for any other load of `target`. What a killed one left is taken over.
    pub fn begin(target: &Path) -> io::Result<Draft> {
        let (target, path) = (resolved(target), draft_of(target));
        loop {
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(&path)?;
            file.lock()?;
            // The lock's last holder may have published or removed this file, so check the path again.
            if Handle::from_path(&path).ok() == Some(Handle::from_file(file.try_clone()?)?) {
                file.set_len(0)?;
                if let Ok(metadata) = target.metadata() {
                    file.set_permissions(metadata.permissions())?;
                }
                return Ok(Draft { file, path, target: Some(target) });
            }
        }
    }

    /// `first` runs once the draft is safe on disk.
    pub fn publish(mut self, first: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<()> {
        self.file.sync_all()?;
        first()?;
        self.target.iter().try_for_each(|target| fs::rename(&self.path, target))?;
        self.target = None;
        // Not every system can sync a folder.
        let _ = File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if self.target.is_some() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
