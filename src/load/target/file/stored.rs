//! What the file beside a target says of it, and the quick way to read a target that is as we left it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use super::copies::Copies;
use super::line_reader::LineReader;
use super::lines::Lines;
use crate::facts::Recipe;
use crate::load::columns::Columns;
use crate::load::layout::Layout;
use crate::load::stamp::Stamp;

#[derive(Serialize)]
pub struct Sidecar<'a> {
    #[serde(flatten)]
    pub stamp: &'a Stamp,
    pub contents: Contents,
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
        serde_json::from_value(
            serde_json::from_str::<serde_json::Value>(json).ok()?.get("contents")?.clone(),
        )
        .ok()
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
