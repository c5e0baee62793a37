//! Bad rows: each stops the load, or is set aside whole.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::source::Flaw;

pub struct Rejects {
    most: Option<u64>,
    file: Option<(PathBuf, BufWriter<NamedTempFile>)>,
    pub count: u64,
}

impl Rejects {
    pub fn new(wanted: Option<&(PathBuf, u64)>, is_dry_run: bool) -> Result<Rejects> {
        let open = |path: &Path| {
            let draft = tempfile::Builder::new()
                .make_in(super::folder_of(path), |name| std::fs::File::create_new(name));
            draft
                .map(|draft| (path.to_owned(), BufWriter::new(draft)))
                .with_context(|| format!("cannot write {}", path.display()))
        };
        let file = wanted.filter(|_| !is_dry_run).map(|(path, _)| open(path)).transpose()?;
        Ok(Rejects { most: wanted.map(|(_, most)| *most), file, count: 0 })
    }

    pub fn take(
        &mut self,
        source: &str,
        line: u64,
        raw: &[u8],
        Flaw { column, cause }: &Flaw,
    ) -> Result<()> {
        self.count += 1;
        match self.most {
            None => bail!(
                "line {line}, column {column}: {cause}\n--rejects FILE would set such rows aside."
            ),
            Some(most) if self.count > most => bail!(
                "line {line}, column {column}: {cause}\nThat is more bad rows than the {most} of --max-rejects."
            ),
            Some(_) => {}
        }
        let Some((path, file)) = &mut self.file else { return Ok(()) };
        let mut reject = serde_json::json!({"file": source, "line": line, "column": column, "cause": cause, "row": String::from_utf8_lossy(raw)});
        if str::from_utf8(raw).is_err() {
            reject["row_hex"] = hex::encode(raw).into();
        }
        writeln!(file, "{reject}").with_context(|| format!("cannot write {}", path.display()))
    }

    /// Comes before the target's commit, so that no row is ever in neither place.
    pub fn keep(&mut self) -> Result<()> {
        let Some((path, file)) = self.file.take() else { return Ok(()) };
        let keep = || -> Result<_> {
            let file = file.into_inner().map_err(|error| error.into_error())?;
            file.as_file().sync_all()?;
            Ok(file.persist(&path)?)
        };
        keep().map(drop).with_context(|| format!("cannot write {}", path.display()))
    }
}
