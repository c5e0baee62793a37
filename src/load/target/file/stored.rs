//! What the file beside a target says of it, and the quick way to read a target that is as we left it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::bail;
use crc32fast::Hasher;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::line_reader::LineReader;
use super::lines::Lines;
use crate::facts::Recipe;
use crate::load::columns::Columns;
use crate::load::doubts::Doubt;
use crate::load::layout::Layout;
use crate::load::stamp::Stamp;

#[derive(Serialize)]
pub struct Sidecar<'a> {
    #[serde(flatten)]
    pub stamp: &'a Stamp,
    pub contents: &'a Contents,
    /// The file's length and checksum before a load that may not have finished.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<(u64, u32)>,
}

fn member<T: DeserializeOwned>(sidecar: &str, name: &str) -> Option<T> {
    serde_json::from_value(
        serde_json::from_str::<serde_json::Value>(sidecar).ok()?.get(name)?.clone(),
    )
    .ok()
}

impl Sidecar<'_> {
    pub fn text(&self) -> String {
        serde_json::to_string(self).expect("it is JSON") + "\n"
    }
}

/// Whether the file is not known to be as a load left it, given the length and checksum of its rows as we spell them.
/// So one that was only saved with other quotes or line ends is no doubt.
pub fn is_unaccounted_for(
    path: &Path,
    sidecar: &Path,
    found: (u64, u32),
    is_exact: bool,
) -> anyhow::Result<bool> {
    let recorded = if sidecar.try_exists()? { fs::read_to_string(sidecar)? } else { String::new() };
    let left = Contents::in_sidecar(&recorded).map(|contents| (contents.bytes, contents.crc32));
    if [left, member(&recorded, "before")].contains(&Some(found)) {
        return Ok(false);
    }
    let (mut file, mut last) = (File::open(path)?, [b'\n']);
    if found.0 > 0 {
        file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last))?;
    }
    let remedy = "Restore it, or load all the sources into a new file";
    if !b"\r\n".contains(&last[0]) {
        let remedy = format!("{remedy}. If that line is whole, add a line break");
        bail!(Doubt::new("its last line has no end, so it may have been cut short", remedy).stop());
    }
    if left.is_some() {
        Doubt::new("it has been cut short or changed since the last load", remedy)
            .stop_unless(is_exact)?;
    }
    Ok(true)
}

/// The file as the last load wrote it. Any other file is read row by row, like a source.
#[derive(Serialize, Deserialize)]
pub struct Contents {
    pub bytes: u64,
    pub crc32: u32,
    pub columns: Vec<String>,
}

impl Contents {
    pub fn in_sidecar(json: &str) -> Option<Contents> {
        member(json, "contents")
    }

    /// Hands the file's keys to `copies`, and its lines to `lines`. Gives its columns, or `None` if
    /// the file has been changed, and `copies` is then of no use.
    pub fn read(
        &self,
        path: &Path,
        layout: Layout,
        recipe: &Recipe,
        (lines, copies): (&mut Lines, &mut Copies),
    ) -> anyhow::Result<Option<Columns>> {
        let (file, mut columns) = (File::open(path)?, Columns::default());
        if file.metadata()?.len() != self.bytes {
            return Ok(None);
        }
        for name in &self.columns {
            columns.add_among(name, |_| true, &[], recipe, layout == Layout::JsonLines)?;
        }
        let mut reader = LineReader::new(layout, file.try_clone()?);
        reader.stored = Some((file, self.bytes));
        match self.index(&mut reader, layout, &layout.header(&columns), copies) {
            Ok(true) => lines.begin_with(reader, copies.count, self.crc32, &columns),
            Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error.into()),
            _ => return Ok(None),
        }
        Ok(Some(columns))
    }

    fn index(
        &self,
        reader: &mut LineReader,
        layout: Layout,
        header: &str,
        copies: &mut Copies,
    ) -> io::Result<bool> {
        let (mut checksum, mut keys) = (Hasher::new(), Vec::new());
        if !reader.skip_if_next(header)? {
            return Ok(false);
        }
        checksum.update(header.as_bytes());
        let mut offset = header.len() as u64;
        while offset < self.bytes {
            let (held, mut taken) = (reader.lines_from(offset)?, 0);
            while let Some(length) = layout.line_length(&held[taken..]) {
                let Some(key) = layout.key_in(&held[taken..]) else { return Ok(false) };
                keys.push((key, offset + taken as u64));
                taken += length;
            }
            checksum.update(&held[..taken]);
            offset += taken as u64;
            copies.note_stored(&keys)?;
            keys.clear();
        }
        Ok(checksum.finalize() == self.crc32)
    }
}
