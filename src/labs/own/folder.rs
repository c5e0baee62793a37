//! The files of a lab.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use crate::engine::materials::FromFolder;
use crate::files::read_text;

pub const REFERENCE: &str = FromFolder::REFERENCE;
const CONTRACT: &str = "contract.py";
const SLIPS: [(&str, &str); 4] = [
    ("mutation", "mutations"),
    ("mutants", "mutations"),
    ("alternative", "alternatives"),
    ("contracts.py", CONTRACT),
];
const MOST_FILES: usize = 200;
/// A second look hands the reference over in a variable, and Linux takes none over 128 KiB.
const LARGEST_KIB: usize = 100;

pub struct Folder {
    pub name: String,
    /// By their paths in it.
    pub files: BTreeMap<String, String>,
}

impl Folder {
    pub fn read(path: &Path) -> Result<Folder> {
        ensure!(
            path.join(REFERENCE).is_file(),
            "{} has no {REFERENCE}; put the right answer there, as ordinary Python with a docstring for each function",
            path.display()
        );
        let mut names = Vec::from_iter(
            [REFERENCE, CONTRACT]
                .into_iter()
                .filter(|name| path.join(name).exists())
                .map(String::from),
        );
        for folder in
            ["mutations", "alternatives"].into_iter().filter(|folder| path.join(folder).exists())
        {
            let entries = fs::read_dir(path.join(folder))
                .with_context(|| format!("cannot read {}", path.join(folder).display()))?;
            for entry in entries {
                let name = entry?.file_name().to_string_lossy().into_owned();
                if name.to_lowercase().ends_with(".py")
                    && !name.starts_with('.')
                    && name != "__init__.py"
                {
                    names.push(format!("{folder}/{name}"));
                }
            }
        }
        if let Some((slip, right)) = SLIPS
            .into_iter()
            .find(|(slip, right)| path.join(slip).exists() && !path.join(right).exists())
        {
            bail!("{} would be ignored; name it {right}", path.join(slip).display());
        }
        ensure!(
            names.len() <= MOST_FILES,
            "{} has more than {MOST_FILES} Python files",
            path.display()
        );
        let read = |name: String| {
            let text = read_text(&path.join(&name))?.replace("\r\n", "\n").replace('\r', "\n");
            ensure!(
                text.len() <= LARGEST_KIB << 10,
                "{} is larger than {LARGEST_KIB} KiB",
                path.join(&name).display()
            );
            Ok((name, text.trim_end().to_owned() + "\n"))
        };
        let name =
            path.canonicalize()?.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Folder { name, files: names.into_iter().map(read).collect::<Result<_>>()? })
    }

    pub fn reference(&self) -> &str {
        &self.files[REFERENCE]
    }

    pub fn contract(&self) -> &str {
        self.files.get(CONTRACT).map_or("", String::as_str)
    }

    /// The path and the text of each.
    pub fn alternatives(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files.iter().filter(|(name, _)| name.starts_with("alternatives/"))
    }

    /// Changes with any file that bears on a mark.
    pub fn version(&self) -> String {
        let files = Vec::from_iter(
            self.files.iter().filter(|(name, _)| !name.starts_with("alternatives/")),
        );
        hex::encode(&Sha256::digest(serde_json::to_vec(&files).expect("files are JSON"))[..6])
    }
}

/// A mutation's or an alternative's name, from its path.
pub fn id_of(file: &str) -> &str {
    let name = file.split_once('/').map_or(file, |(_, name)| name);
    &name[..name.len() - ".py".len()]
}
