//! Finds the files that the binary carries: starters, workers' scripts, and the sources that a Rust
//! answer is built with. `src/engine/embedded.rs` looks them up.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDERS: [&str; 4] = ["mutations", "src/engine", "src/labs", "src/value"];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_CLI").is_none() {
        return Ok(());
    }
    // Windows gives the main thread an eighth of the stack that the limits on nesting were set for.
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|kind| kind == "msvc") {
        println!("cargo::rustc-link-arg-bins=/STACK:8388608");
    }
    let mut files = Vec::new();
    for folder in FOLDERS {
        println!("cargo::rerun-if-changed={folder}");
        find(folder, &mut files)?;
    }
    files.sort();
    let row = |file: &String| {
        format!(
            "({file:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),\n"
        )
    };
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(
        out.join("embedded.rs"),
        format!("&[\n{}]", files.iter().map(row).collect::<String>()),
    )
}

fn find(folder: &str, files: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = format!("{folder}/{}", entry?.file_name().display());
        // Editors and tools leave other files behind.
        let is_ours = [".rs", ".py", ".md", ".in"].iter().any(|kind| path.ends_with(kind));
        match Path::new(&path) {
            inner
                if inner.is_dir() && !["src/engine/tests", "src/labs/tests"].contains(&&*path) =>
            {
                find(&path, files)?
            }
            file if file.is_file() && is_ours => files.push(path),
            _ => {}
        }
    }
    Ok(())
}
