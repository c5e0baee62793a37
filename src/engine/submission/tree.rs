//! The files in a folder or an archive. A folder's and a zip's are read only when asked for.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;
use zip::ZipArchive;

/// What tools leave behind. No answer lies there, and some of them are huge.
const CLUTTER: [&str; 9] = [
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
    "target",
    "venv",
    "mutants.out",
    "mutants.out.old",
    "Thumbs.db",
];

const ARCHIVES: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];
/// A tar file has no index, so it is read whole, into memory.
const LARGEST_TAR_MIB: u64 = 256;

trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

pub struct Tree {
    pub entries: Vec<Entry>,
    zip: Option<Mutex<ZipArchive<Box<dyn Source>>>>,
}

#[derive(Clone)]
pub struct Entry {
    /// Its parts are joined by `/`.
    pub name: String,
    place: Place,
}

#[derive(Clone)]
enum Place {
    /// A folder, or a link. A link is never followed: it could lead to another student's work.
    Nothing,
    Disk(PathBuf),
    Zip(usize),
    Memory(Arc<[u8]>),
}

impl Entry {
    pub fn is_file(&self) -> bool {
        !matches!(self.place, Place::Nothing)
    }

    pub fn renamed(&self, name: &str) -> Entry {
        Entry { name: name.to_owned(), place: self.place.clone() }
    }
}

impl Tree {
    /// A folder, an archive, or any other file alone.
    pub fn open(path: &Path) -> Result<Tree> {
        let open = || {
            if path.metadata()?.is_dir() {
                Tree::of_folder(path)
            } else if is_archive(&path.to_string_lossy()) {
                Tree::of_archive(
                    &path.to_string_lossy(),
                    Box::new(BufReader::new(File::open(path)?)),
                )
            } else {
                let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
                Ok(Tree {
                    entries: vec![Entry { name, place: Place::Disk(path.to_owned()) }],
                    zip: None,
                })
            }
        };
        open().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn of_packed(name: &str, bytes: Vec<u8>) -> Result<Tree> {
        Tree::of_archive(name, Box::new(Cursor::new(bytes)))
    }

    fn of_archive(name: &str, mut source: Box<dyn Source>) -> Result<Tree> {
        if has_extension(name, "zip") {
            return Tree::of_zip(source);
        }
        // `tar cf x.tar.gz` compresses nothing, and a browser may have undone the compression.
        let mut start = [0; 2];
        source.read_exact(&mut start)?;
        source.rewind()?;
        match start {
            [0x1f, 0x8b] => Tree::of_tar(MultiGzDecoder::new(source)),
            _ => Tree::of_tar(source),
        }
    }

    fn of_tar(source: impl Read) -> Result<Tree> {
        let mut tar = tar::Archive::new(source.take(LARGEST_TAR_MIB << 20));
        let mut read = || -> Result<Vec<Entry>> {
            let mut entries = Vec::new();
            for file in tar.entries()? {
                let mut file = file?;
                let kind = file.header().entry_type();
                let name = inner_name(&String::from_utf8_lossy(&file.path_bytes()))?;
                let Some(name) = name.filter(|_| !kind.is_pax_global_extensions()) else {
                    continue;
                };
                let mut bytes = Vec::new();
                let place = match kind.is_file() {
                    true => file.read_to_end(&mut bytes).map(|_| Place::Memory(bytes.into()))?,
                    false => Place::Nothing,
                };
                entries.push(Entry { name, place });
            }
            Ok(entries)
        };
        let entries = read();
        ensure!(tar.into_inner().limit() > 0, "it unpacks to more than {LARGEST_TAR_MIB} MiB");
        let mut entries = entries?;
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(Tree { entries, zip: None })
    }

    fn of_folder(root: &Path) -> Result<Tree> {
        let walk = WalkDir::new(root).min_depth(1).sort_by_file_name().into_iter();
        let mut entries = Vec::new();
        for found in walk.filter_entry(|found| !is_clutter(&found.file_name().to_string_lossy())) {
            // A folder that cannot be listed has its entry already, and spoils no other.
            let found = match found {
                Err(error) if error.depth() > 0 => continue,
                found => found?,
            };
            let parts: Vec<_> = found
                .path()
                .strip_prefix(root)?
                .iter()
                .map(|part| part.to_string_lossy())
                .collect();
            let place = if found.file_type().is_file() {
                Place::Disk(found.path().to_owned())
            } else {
                Place::Nothing
            };
            entries.push(Entry { name: parts.join("/"), place });
        }
        Ok(Tree { entries, zip: None })
    }

    fn of_zip(source: Box<dyn Source>) -> Result<Tree> {
        let mut zip = ZipArchive::new(source)?;
        let mut entries = Vec::new();
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index)?;
            // macOS writes UTF-8 names without saying so, and old Windows tools write backslashes.
            let name = str::from_utf8(file.name_raw())
                .map(String::from)
                .or_else(|_| file.name().map(String::from))?
                .replace('\\', "/");
            ensure!(file.enclosed_name().is_some(), escapes(&name));
            let place = if name.ends_with('/') || file.is_symlink() {
                Place::Nothing
            } else {
                Place::Zip(index)
            };
            entries.extend(inner_name(&name)?.map(|name| Entry { name, place }));
        }
        entries.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(Tree { entries, zip: Some(Mutex::new(zip)) })
    }

    /// The first `most` bytes. A zip's own word on sizes is not taken.
    pub fn read(&self, entry: &Entry, most: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match (&entry.place, &self.zip) {
            (Place::Disk(path), _) => File::open(path)?.take(most).read_to_end(&mut bytes)?,
            (Place::Zip(index), Some(zip)) => zip
                .lock()
                .expect("reading does not panic")
                .by_index(*index)?
                .take(most)
                .read_to_end(&mut bytes)?,
            (Place::Memory(held), _) => (&held[..]).take(most).read_to_end(&mut bytes)?,
            _ => 0,
        };
        Ok(bytes)
    }
}

/// A name in an archive, tidied. `None` for clutter.
fn inner_name(name: &str) -> Result<Option<String>> {
    let parts: Vec<_> = name.split('/').filter(|part| !["", "."].contains(part)).collect();
    let is_outside = name.starts_with('/') || parts.contains(&"..") || name.get(1..2) == Some(":");
    ensure!(!is_outside && !name.contains(['\0', '\\']), escapes(name));
    Ok((!parts.is_empty() && !parts.iter().any(|part| is_clutter(part))).then(|| parts.join("/")))
}

fn escapes(name: &str) -> String {
    format!("{name:?} would be unpacked outside the archive's own folder")
}

pub fn is_archive(name: &str) -> bool {
    ARCHIVES.iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

/// Without its extension, or both of those in `.tar.gz`.
pub fn stem(name: &str) -> &str {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    if is_archive(name) && has_extension(stem, "tar") { self::stem(stem) } else { stem }
}

fn is_clutter(name: &str) -> bool {
    name.starts_with('.') || CLUTTER.contains(&name)
}

pub fn has_extension(name: &str, extension: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| own.eq_ignore_ascii_case(extension))
}

pub fn base_name(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}
