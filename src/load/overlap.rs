//! The check that no file which a load writes has another use.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use same_file::Handle;

use super::paths::{beside, draft_of, is_file_or_absent, resolved, sidecar_of};
use super::target::Address;

/// The target, the file of rejects, and every file that a load writes beside them.
pub fn written(target: &OsStr, rejects: Option<&Path>) -> Vec<PathBuf> {
    let with_draft = |file: &Path| vec![file.to_owned(), draft_of(file)];
    let mut files = match Address::parse(target) {
        Ok(Address::File(file, _)) => [with_draft(&file), with_draft(&sidecar_of(&file))].concat(),
        Ok(Address::Sqlite(file)) => {
            let journals = ["-journal", "-wal", "-shm"].map(|suffix| beside(&file, suffix));
            [file].into_iter().chain(journals).collect()
        }
        #[cfg(feature = "duckdb")]
        Ok(Address::DuckDb(file)) => {
            [with_draft(&file), [".wal", ".new"].map(|suffix| beside(&file, suffix)).into()]
                .concat()
        }
        Ok(Address::Postgres(_)) => Vec::new(),
        Err(_) => vec![target.into()],
    };
    files.extend(rejects.into_iter().flat_map(with_draft));
    files
}

pub fn keep_apart(sources: &[PathBuf], written: &[PathBuf]) -> Result<()> {
    let input = sources.iter().any(|source| source == Path::new("-")).then(Handle::stdin);
    let input = input.and_then(Result::ok);
    for (index, path) in written.iter().enumerate() {
        let is_same = |other: &PathBuf| {
            resolved(path) == resolved(other)
                || (other.is_file() && same_file::is_same_file(path, other).unwrap_or(false))
        };
        // Opening a pipe to see what it is would wait for the other end.
        let is_file = is_file_or_absent(path);
        let is_piped_in = || input.is_some() && input == Handle::from_path(path).ok();
        let mut others = sources.iter().chain(&written[..index]);
        ensure!(
            !is_file || !(is_piped_in() || others.any(is_same)),
            "{} is named twice; a source, the target, the rejects and what a load keeps beside them are separate files",
            path.display()
        );
    }
    Ok(())
}
