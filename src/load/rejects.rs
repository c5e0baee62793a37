//! Bad rows: each stops the load, or is set aside whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::draft::Draft;
use super::error::{LoadErrorKind, RowProblem};
use super::paths::is_file_or_absent;

pub struct Rejects {
    most: Option<u64>,
    file: Option<RejectsFile>,
    pub count: u64,
}

struct RejectsFile {
    path: PathBuf,
    out: BufWriter<File>,
    /// Not set for a device or a pipe, which is written to and never replaced.
    draft: Option<Draft>,
}

impl RejectsFile {
    fn open(path: &Path) -> io::Result<RejectsFile> {
        let draft = is_file_or_absent(path).then(|| Draft::begin(path)).transpose()?;
        let file =
            draft.as_ref().map_or_else(|| File::create(path), |draft| draft.file.try_clone())?;
        Ok(RejectsFile { path: path.to_owned(), out: BufWriter::new(file), draft })
    }
}

impl Rejects {
    pub fn new(wanted: Option<&(PathBuf, u64)>, is_dry_run: bool) -> Result<Rejects> {
        let open = |path: &Path| RejectsFile::open(path).map_err(|cause| cannot_write(path, cause));
        let file = wanted.filter(|_| !is_dry_run).map(|(path, _)| open(path)).transpose()?;
        Ok(Rejects { most: wanted.map(|(_, most)| *most), file, count: 0 })
    }

    pub fn take(
        &mut self,
        source: &str,
        line: u64,
        raw: &[u8],
        RowProblem { column, cause, can_set_aside }: &RowProblem,
    ) -> Result<()> {
        if !can_set_aside {
            bail!(LoadErrorKind::Doubt.saying(format!("line {line}: {cause}")));
        }
        self.count += 1;
        let advice = match self.most {
            None => Some("--rejects FILE would set such rows aside.".to_owned()),
            Some(most) => (self.count > most)
                .then(|| format!("That is more bad rows than the {most} of --max-rejects.")),
        };
        if let Some(advice) = advice {
            let kind =
                LoadErrorKind::BadRow { source: source.to_owned(), line, column: column.clone() };
            bail!(kind.saying(format!("line {line}, column {column}: {cause}\n{advice}")));
        }
        let Some(RejectsFile { path, out, .. }) = &mut self.file else { return Ok(()) };
        let mut reject = serde_json::json!({"file": source, "line": line, "column": column, "cause": cause, "row": String::from_utf8_lossy(raw)});
        if str::from_utf8(raw).is_err() {
            reject["row_hex"] = hex::encode(raw).into();
        }
        writeln!(out, "{reject}").map_err(|cause| cannot_write(path, cause))
    }

    /// Comes before the target's commit, so that no row is ever in neither place.
    pub fn keep(&mut self) -> Result<()> {
        let Some(RejectsFile { path, mut out, draft }) = self.file.take() else { return Ok(()) };
        out.flush().map_err(|cause| cannot_write(&path, cause))?;
        draft
            .map_or(Ok(()), |draft| draft.publish(|| Ok(())))
            .map_err(|cause| cannot_write(&path, cause))
    }
}

fn cannot_write(path: &Path, cause: impl Into<anyhow::Error>) -> anyhow::Error {
    LoadErrorKind::Rejects
        .of(cause.into().context(format!("cannot write {}", path.display())))
        .into()
}
