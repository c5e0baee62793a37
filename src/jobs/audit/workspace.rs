//! Copies a workspace to a place where it still builds.
//!
//! `cargo mutants` works on a copy too, but leaves the relative path of a dev-dependency as it is,
//! and samekey is usually such a dependency.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use toml::{Table, Value};
use walkdir::{DirEntry, WalkDir};

const LEFT_OUT: [&str; 5] = [".git", "target", "node_modules", "mutants.out", "mutants.out.old"];

/// The files of a crate or workspace, without what tools have made.
pub fn files(root: &Path) -> impl Iterator<Item = DirEntry> {
    let is_kept = |entry: &DirEntry| {
        let is_in_src =
            entry.path().ancestors().take(entry.depth()).any(|folder| folder.ends_with("src"));
        entry.depth() == 0 || is_in_src || !LEFT_OUT.iter().any(|name| entry.file_name() == *name)
    };
    let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_kept).flatten();
    entries.filter(|entry| entry.file_type().is_file())
}

pub fn copy(workspace: &Path, to: &Path) -> Result<()> {
    let workspace = workspace.canonicalize()?;
    for entry in files(&workspace) {
        let (file, copy) = (entry.path(), to.join(entry.path().strip_prefix(&workspace)?));
        copy.parent().map_or(Ok(()), fs::create_dir_all)?;
        let manifest = (entry.file_name() == "Cargo.toml")
            .then(|| fs::read_to_string(file).ok()?.parse::<Table>().ok());
        let copied = match manifest.flatten() {
            Some(mut manifest) => {
                make_absolute(&mut manifest, &file.with_file_name(""), &workspace);
                fs::write(copy, manifest.to_string())
            }
            None => fs::copy(file, copy).map(drop),
        };
        copied.with_context(|| format!("cannot copy {}", file.display()))?;
    }
    Ok(())
}

/// Does it to each `path` that leads out of the workspace.
fn make_absolute(table: &mut Table, folder: &Path, workspace: &Path) {
    for (name, value) in table.iter_mut() {
        match value {
            Value::Table(inner) => make_absolute(inner, folder, workspace),
            Value::String(path) if name == "path" => {
                let place = folder.join(&path).canonicalize().ok();
                if let Some(outside) = place.filter(|place| !place.starts_with(workspace)) {
                    *path = outside.display().to_string();
                }
            }
            _ => {}
        }
    }
}
