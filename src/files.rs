//! Reads and writes the files that users name.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::load::draft::Draft;

const LARGEST_MIB: u64 = 64;

/// The whole of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take((LARGEST_MIB << 20) + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let bytes = match path == Path::new("-") {
        true => read(&mut io::stdin()),
        false => File::open(path).and_then(|mut file| read(&mut file)),
    };
    let bytes = bytes.with_context(|| format!("cannot read {}", name(path)))?;
    ensure!(
        bytes.len() as u64 <= LARGEST_MIB << 20,
        "{} is larger than {LARGEST_MIB} MiB",
        name(path)
    );
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    let line = || 1 + text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count();
    ensure!(
        !is_damaged,
        "{} is not {} text at line {}; save it as UTF-8",
        name(path),
        encoding.name(),
        line()
    );
    Ok(text.into_owned())
}

pub fn name(path: &Path) -> String {
    if path == Path::new("-") { "standard input".to_owned() } else { path.display().to_string() }
}

/// That file, or the JSON files in that folder.
pub fn json_files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries =
        fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> =
        entries.with_context(|| format!("cannot read {}", path.display()))?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
    });
    files.sort();
    ensure!(!files.is_empty(), "{} holds no .json file", path.display());
    Ok(files)
}

pub fn write_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, content))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// The file is made if it is not there.
pub fn append(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    let file = folder.and_then(|()| File::options().create(true).append(true).open(path));
    file.and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write {}", path.display()))
}

/// A reader finds the old file or the new one, and never a part of either.
pub fn replace_file(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let replace = || {
        let mut draft = Draft::begin(path)?;
        draft.file.write_all(content.as_ref())?;
        draft.publish(|| Ok(()))
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
