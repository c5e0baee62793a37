//! The zip that Gradescope takes as an autograder.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use goblin::elf::{Elf, header};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::rubric::Rubric;
use crate::engine::materials::Language;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::{Entry, Tree, base_name, has_extension, is_archive};

/// Gradescope's default image is Ubuntu 22.04, with 768 MB.
const NEWEST_GLIBC: u32 = 35;
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";
const LIBRARIES: [&str; 8] = [
    "libc.so.6",
    "libm.so.6",
    "libgcc_s.so.1",
    "libpthread.so.0",
    "libdl.so.2",
    "librt.so.1",
    "libutil.so.1",
    "ld-linux-x86-64.so.2",
];
/// There are two workers at a time.
const WORKER_MEMORY_MIB: u64 = 320;

/// The program in a file that is one, or in a wheel or an archive.
pub fn read_binary(path: &Path) -> Result<Vec<u8>> {
    let name = path.to_string_lossy();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let tree = match has_extension(&name, "whl") {
        true => Tree::of_packed("wheel.zip", bytes),
        false if is_archive(&name) => Tree::of_packed(&name, bytes),
        false => return Ok(bytes),
    };
    let tree = tree.with_context(|| format!("cannot read {name}"))?;
    let is_program = |entry: &&Entry| entry.is_file() && base_name(&entry.name) == "samekey";
    let program = tree.entries.iter().find(is_program);
    tree.read(program.with_context(|| format!("{name} holds no samekey for Linux"))?, 1 << 30)
}

pub fn check_binary(binary: &[u8]) -> Result<()> {
    let elf = Elf::parse(binary).ok().context("it is not a Linux program")?;
    ensure!(
        elf.header.e_machine == header::EM_X86_64,
        "it is built for {}, not x86-64",
        header::machine_to_str(elf.header.e_machine)
    );
    for needed in elf.libraries.iter().chain(&elf.interpreter) {
        ensure!(*needed == LOADER || LIBRARIES.contains(needed), "it needs {needed}");
    }
    for library in elf.verneed.iter().flat_map(|section| section.iter()) {
        for version in library.iter().filter_map(|version| elf.dynstrtab.get_at(version.vna_name)) {
            let minor = version
                .strip_prefix("GLIBC_2.")
                .and_then(|rest| rest.split('.').next()?.parse::<u32>().ok());
            let is_there =
                minor.map_or(!version.starts_with("GLIBC_"), |minor| minor <= NEWEST_GLIBC);
            ensure!(is_there, "it needs {version}, and glibc there is 2.{NEWEST_GLIBC}");
        }
    }
    let script = include_bytes!("run_autograder.sh");
    ensure!(
        binary.windows(script.len()).any(|window| window == script),
        "it is not this version of samekey"
    );
    Ok(())
}

pub fn zip(
    binary: &[u8],
    mut rubric: Rubric,
    private: &Submission,
    language: Language,
) -> Result<Vec<u8>> {
    rubric.limits.memory_mib.get_or_insert(WORKER_MEMORY_MIB);
    let seconds = rubric.limits.on_platform();
    // Gradescope's machines are slow and grade one submission each, so it may use all of their time.
    let total = rubric.limits.total_seconds.get_or_insert(seconds);
    *total = total.min(seconds);
    let run = include_str!("run_autograder.sh").replace("@SECONDS@", &seconds.to_string());
    let rust = if language == Language::Rust { include_str!("setup_rust.sh") } else { "" };
    let pytest = if rubric.runs_tests() { include_str!("setup_pytest.sh") } else { "" };
    let mut own_files = Vec::new();
    for (number, check) in (1..).zip(&mut rubric.checks) {
        let folder = format!("checks/{number}");
        check.file = format!("{folder}/{}", check.check().file);
        own_files.extend(
            check.files.iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes.clone())),
        );
    }
    // Gradescope has a due time of its own.
    rubric.late = None;
    if let Some(files) = rubric.lab().materials().folder.and_then(|folder| folder.files) {
        rubric.lab_name = format!("lab/{}", rubric.lab_name);
        own_files.extend(
            files
                .iter()
                .map(|(name, text)| (format!("{}/{name}", rubric.lab_name), text.clone().into())),
        );
    }
    let (setup, rubric) =
        ([include_str!("setup.sh"), pytest, rust].concat(), toml::to_string(&rubric)?);
    let files: [(&str, &[u8], u32); 4] = [
        ("setup.sh", setup.as_bytes(), 0o755),
        ("run_autograder", run.as_bytes(), 0o755),
        ("rubric.toml", rubric.as_bytes(), 0o600),
        ("samekey", binary, 0o755),
    ];
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mutants =
        private.files.iter().map(|(name, bytes)| (format!("mutants/{name}"), &bytes[..], 0o600));
    let own_files = own_files.iter().map(|(name, bytes)| (name.clone(), &bytes[..], 0o600));
    for (name, bytes, mode) in files
        .map(|(name, bytes, mode)| (name.to_owned(), bytes, mode))
        .into_iter()
        .chain(mutants)
        .chain(own_files)
    {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
