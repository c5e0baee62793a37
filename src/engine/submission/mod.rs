//! What one student handed in, however it was packed.

mod answer;
mod code;
mod definitions;
pub mod suite;
pub mod tree;
mod written;

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use regex_lite::Regex;
use tempfile::TempDir;

use super::materials::Language;
pub use answer::Answer;
use tree::{Entry, Tree, base_name, has_extension, is_archive, stem};
pub use written::WrittenAnswer;

const LARGEST_MIB: u64 = 64;
const MOST_FILES: usize = 2_000;
const DEEPEST_ARCHIVE: usize = 3;

#[derive(Default)]
pub struct Submission {
    pub files: BTreeMap<String, Vec<u8>>,
    /// Set if the user named one file, which is then the answer whatever it holds.
    pub named: Option<String>,
    /// An archive inside it that could not be opened, which matters only if no answer lies elsewhere.
    pub damage: Option<String>,
    unpacked_bytes: u64,
    unpacked_files: usize,
}

/// A private copy on disk, which is all that its worker may read.
pub struct Unpacked(TempDir);

impl Submission {
    pub fn of(files: BTreeMap<String, Vec<u8>>) -> Submission {
        Submission { files, ..Submission::default() }
    }

    /// A folder, an archive, or a file with the modules beside it that it imports.
    pub fn open(path: &Path) -> Result<Submission> {
        let tree = Tree::open(path)?;
        let mut submission = Submission::read(&tree, &tree.entries)?;
        if let (true, [only]) =
            (path.is_file() && !is_archive(&path.to_string_lossy()), &tree.entries[..])
        {
            let name = submission.files.keys().next().unwrap_or(&only.name).clone();
            submission.add_imports(path.parent().unwrap_or(path), &name)?;
            submission.named = Some(name);
            submission.add_module(path.parent().unwrap_or(path), "conftest.py")?;
        }
        Ok(submission)
    }

    pub fn read(tree: &Tree, entries: &[Entry]) -> Result<Submission> {
        let mut submission = Submission::default();
        submission.add(tree, entries, "", 0)?;
        submission.take_code_from_text();
        Ok(submission)
    }

    /// Code in a `.txt` is only someone's notes, unless no source file has any but tests.
    fn take_code_from_text(&mut self) {
        static FUNCTION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?m)^(def|pub fn) (\w+)\(").expect("a valid pattern"));
        let ending = |file: &str| {
            let code = self.code(file);
            let found =
                FUNCTION.captures_iter(&code).find(|found| !found[2].starts_with("test"))?;
            Some(if &found[1] == "def" { "py" } else { "rs" })
        };
        if self.files.keys().any(|file| Language::of(file).is_some() && ending(file).is_some()) {
            return;
        }
        let texts = self.files.iter().filter(|(file, _)| has_extension(file, "txt"));
        let sources = Vec::from_iter(texts.filter_map(|(file, bytes)| {
            Some((format!("{}.{}", stem(file), ending(file)?), bytes.clone()))
        }));
        sources.into_iter().for_each(|(file, bytes)| _ = self.files.entry(file).or_insert(bytes));
    }

    fn add(&mut self, tree: &Tree, entries: &[Entry], folder: &str, archives: usize) -> Result<()> {
        // A tar file beside source code holds data or a backup.
        let is_source = |entry: &Entry| {
            Language::of(&entry.name).is_some() && !base_name(&entry.name).contains("test")
        };
        let opens_tar = !entries.iter().any(is_source);
        for entry in entries.iter().filter(|entry| entry.is_file()) {
            let name = format!("{folder}{}", entry.name);
            let room = (LARGEST_MIB << 20) - self.unpacked_bytes;
            let bytes =
                tree.read(entry, room + 1).with_context(|| format!("cannot read {name}"))?;
            self.unpacked_bytes += bytes.len() as u64;
            self.unpacked_files += 1;
            let name = Some(true_name(&name, &bytes))
                .filter(|own| entries.iter().all(|it| format!("{folder}{}", it.name) != *own))
                .unwrap_or(name);
            ensure!(
                bytes.len() as u64 <= room,
                "the submission unpacks to more than {LARGEST_MIB} MiB"
            );
            ensure!(
                self.unpacked_files <= MOST_FILES,
                "the submission has more than {MOST_FILES} files"
            );
            if has_extension(&name, "zip") || (opens_tar && is_archive(&name)) {
                ensure!(
                    archives < DEEPEST_ARCHIVE,
                    "{name} lies inside {DEEPEST_ARCHIVE} other archives"
                );
                match Tree::of_packed(&name, bytes).with_context(|| format!("cannot read {name}")) {
                    Ok(inner) => {
                        self.add(&inner, &inner.entries, &format!("{name}/"), archives + 1)?
                    }
                    Err(error)
                        if error.is::<zip::result::ZipError>() || !has_extension(&name, "zip") =>
                    {
                        self.damage = Some(format!("{error:#}"))
                    }
                    Err(error) => return Err(error),
                }
            } else {
                self.files.insert(name, bytes);
            }
        }
        Ok(())
    }

    /// Only these, since the folder may hold other students' files too.
    fn add_imports(&mut self, folder: &Path, file: &str) -> Result<()> {
        static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^\s*(?:from|import|(?:pub\S* )?mod) ([^;#\n]+)")
                .expect("a valid pattern")
        });
        let text = self.text(file);
        let lists = IMPORT.captures_iter(&text).filter_map(|found| found.get(1));
        let modules = lists.flat_map(|list| {
            list.as_str().split(|next: char| !next.is_alphanumeric() && next != '_')
        });
        let extension = if has_extension(file, "rs") { "rs" } else { "py" };
        for name in modules
            .filter(|module| !module.is_empty())
            .flat_map(|module| [format!("{module}.{extension}"), module.to_owned()])
        {
            self.add_module(folder, &name)?;
        }
        Ok(())
    }

    fn add_module(&mut self, folder: &Path, name: &str) -> Result<()> {
        let path = folder.join(name);
        let is_module = if name.contains('.') { path.is_file() } else { path.is_dir() };
        if is_module && !self.files.keys().any(|known| known.split('/').next() == Some(name)) {
            let tree = Tree::open(&path)?;
            self.add(
                &tree,
                &tree.entries,
                &if path.is_dir() { format!("{name}/") } else { String::new() },
                0,
            )?;
            self.add_imports(folder, name)?;
        }
        Ok(())
    }

    pub fn text(&self, file: &str) -> String {
        encoding_rs::UTF_8.decode(self.files.get(file).map_or(&[], Vec::as_slice)).0.into_owned()
    }

    pub fn unpack(&self) -> Result<Unpacked> {
        let unpacked = Unpacked(tempfile::tempdir()?);
        fs::create_dir(unpacked.files())?;
        fs::create_dir(unpacked.products())?;
        for (name, bytes) in &self.files {
            let path = unpacked.files().join(name);
            // Python and rustc read no UTF-16, which is what PowerShell's `>` writes.
            let is_marked_source =
                Language::of(name).is_some() && encoding_rs::Encoding::for_bom(bytes).is_some();
            fs::create_dir_all(path.parent().unwrap_or(&path))
                .and_then(|()| {
                    if is_marked_source {
                        fs::write(&path, self.text(name))
                    } else {
                        fs::write(&path, bytes)
                    }
                })
                // A stray file whose name this system does not allow must not cost the answer its mark.
                .or_else(|error| match error.kind() {
                    ErrorKind::InvalidFilename if Language::of(name).is_none() => Ok(()),
                    _ => Err(error),
                })
                .with_context(|| format!("cannot unpack {name}"))?;
        }
        Ok(unpacked)
    }
}

/// Browsers add `.txt` or `.json` to a name, or put another ending in place of the real one.
fn true_name(name: &str, bytes: &[u8]) -> String {
    if !["txt", "json", "py"].iter().any(|ending| has_extension(name, ending)) {
        return name.to_owned();
    }
    let is_notebook =
        || !definitions::cells(&encoding_rs::UTF_8.decode(bytes).0, "code").is_empty();
    match stem(name) {
        rest if Language::of(rest).is_some() && !has_extension(name, "py") => rest.to_owned(),
        rest if is_notebook() => format!("{rest}.ipynb"),
        _ => name.to_owned(),
    }
}

impl Unpacked {
    pub fn files(&self) -> PathBuf {
        self.0.path().join("files")
    }

    /// For what is built from the files.
    pub fn products(&self) -> PathBuf {
        self.0.path().join("products")
    }
}
