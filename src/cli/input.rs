//! Reads the text files that users name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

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
