//! Finds a Python project's modules and tests, and the names that they are imported by.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

const MOST_FILES: usize = 5_000;
const NOT_SOURCE: [&str; 12] = [
    "__pycache__",
    "node_modules",
    "build",
    "dist",
    "target",
    "site-packages",
    "mutants",
    "docs",
    "doc",
    "examples",
    "benchmarks",
    "scripts",
];
const NOT_MODULES: [&str; 5] =
    ["setup.py", "conftest.py", "noxfile.py", "manage.py", "__main__.py"];
/// In the order in which pytest looks for its settings, each with what it must hold.
const CONFIGS: [(&str, &str); 4] = [
    ("pytest.ini", ""),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];
const MARKS_A_ROOT: [&str; 4] = ["pyproject.toml", "setup.py", "setup.cfg", ".git"];

/// Each file is named by its path from the root.
#[derive(Clone, Serialize)]
pub struct Layout {
    pub root: PathBuf,
    /// The folders that imports start from.
    pub paths: Vec<String>,
    /// Each with the name that it is imported by.
    pub modules: BTreeMap<String, String>,
    pub tests: BTreeMap<String, String>,
    /// The modules that are audited.
    pub mutated: Vec<String>,
    /// The test file that the new one will lie beside.
    pub host: String,
    /// Whether a test file adds to `sys.path`, as the new one must then do too.
    pub edits_path: bool,
    pub needs_pytest: bool,
    config: Option<&'static str>,
}

impl Layout {
    /// `path` is a file or a folder. Its tests may lie in a folder above it, up to the project's root.
    pub fn find(path: &Path) -> Result<Layout> {
        let own = path.canonicalize()?;
        let folders = own.ancestors().filter(|it| it.is_dir() && !it.join("__init__.py").exists());
        let is_root = |folder: &Path| MARKS_A_ROOT.iter().any(|name| folder.join(name).exists());
        let mut layout = None::<Layout>;
        for folder in folders.take(3) {
            let holds_tests = || ["tests", "test"].iter().any(|name| folder.join(name).is_dir());
            match &layout {
                Some(inner) if !inner.tests.is_empty() || is_root(&inner.root) => break,
                Some(_) if !is_root(folder) && !holds_tests() => {}
                _ => layout = Some(Layout::of(folder, &own)?),
            }
        }
        let name = path.display();
        let layout = layout.filter(|it| !it.mutated.is_empty());
        let layout = layout.ok_or_else(|| anyhow::anyhow!("{name} is no crate and holds no Python to audit; give a folder with a Cargo.toml, or Python code that is not a test"))?;
        ensure!(
            !layout.tests.is_empty(),
            "{name} has no tests to audit; put them in a file such as test_NAME.py, beside the code or in tests/"
        );
        Ok(layout)
    }

    pub fn with(&self, modules: BTreeMap<String, String>, paths: Vec<String>) -> Layout {
        Layout { modules, paths, ..self.clone() }
    }

    /// The folders that a new test must put on `sys.path`, each from the test's own.
    pub fn paths_to_add(&self) -> Vec<String> {
        let start = |(file, module): (&String, &String)| {
            let parts = Vec::from_iter(file.trim_end_matches("/__init__.py").split('/'));
            let down =
                parts[..parts.len().saturating_sub(module.split('.').count())].iter().copied();
            let path = Vec::from_iter(self.host.matches('/').map(|_| "..").chain(down)).join("/");
            if path.is_empty() { ".".to_owned() } else { path }
        };
        Vec::from_iter(BTreeSet::from_iter(
            self.modules.iter().filter(|_| self.edits_path).map(start),
        ))
    }

    /// Audits what is in `audited`, and reads nothing above `root`.
    pub fn of(root: &Path, audited: &Path) -> Result<Layout> {
        let is_kept = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let is_package = entry.path().join("__init__.py").exists() && entry.depth() > 1;
            let is_other = name.starts_with('.')
                || (NOT_SOURCE.contains(&&*name) && !is_package)
                || entry.path().join("pyvenv.cfg").exists();
            audited.starts_with(entry.path()) || !is_other
        };
        let all =
            WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_kept).flatten();
        let files = all.filter(|it| {
            it.path().is_file() && it.path().extension().is_some_and(|kind| kind == "py")
        });
        let files = Vec::from_iter(files.take(MOST_FILES + 1).map(DirEntry::into_path));
        ensure!(
            files.len() <= MOST_FILES,
            "{} has more than {MOST_FILES} Python files",
            root.display()
        );
        let text =
            |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let config = CONFIGS.iter().find(|(name, mark)| {
            root.join(name).is_file() && text(&root.join(name)).contains(mark)
        });
        let (paths, modules, tests, mutated) = Default::default();
        let mut layout = Layout {
            root: root.to_owned(),
            paths,
            modules,
            tests,
            mutated,
            needs_pytest: false,
            host: String::new(),
            edits_path: false,
            config: config.map(|it| it.0),
        };
        let mut others = Vec::new();
        for path in &files {
            let file =
                Vec::from_iter(path.strip_prefix(root)?.iter().map(|part| part.to_string_lossy()))
                    .join("/");
            let ((start, module), name) =
                (imported_as(root, &file), file.rsplit('/').next().unwrap_or_default());
            let is_test = name.starts_with("test_")
                || name.ends_with("_test.py")
                || ["test.py", "tests.py"].contains(&name);
            let is_with_tests = file.split('/').any(|part| ["tests", "test"].contains(&part));
            let text = if is_test { text(path) } else { String::new() };
            let is_for_pytest = |line: &str| {
                line.starts_with("def test")
                    || line.contains("import pytest")
                    || line.starts_with("from pytest")
            };
            layout.needs_pytest |= name == "conftest.py"
                || text.lines().any(is_for_pytest)
                || (text.contains("class Test") && !text.contains("TestCase"));
            layout.edits_path |=
                ["sys.path.insert(", "sys.path.append("].iter().any(|code| text.contains(code));
            if is_test {
                layout.tests.insert(file.clone(), module);
            } else if is_with_tests || NOT_MODULES.contains(&name) || module.contains([' ', '-']) {
                continue;
            } else if path.starts_with(audited) {
                layout.mutated.push(file.clone());
                layout.modules.insert(file.clone(), module);
            } else {
                others.push((file.clone(), module));
            }
            layout.paths.extend((!layout.paths.contains(&start)).then_some(start));
        }
        // The rest of a package may be the way to reach one of its files. A script beside it is none of our business.
        let top = |module: &str| module.split('.').next().unwrap_or_default().to_owned();
        let tops = Vec::from_iter(layout.modules.values().map(|module| top(module)));
        layout.modules.extend(others.into_iter().filter(|(_, module)| tops.contains(&top(module))));
        layout.paths.extend((!layout.paths.contains(&String::new())).then(String::new));
        layout.host = layout
            .tests
            .keys()
            .min_by_key(|file| file.matches('/').count())
            .cloned()
            .unwrap_or_default();
        Ok(layout)
    }
}

/// The folder that an import of this file starts from, and its name from there.
fn imported_as(root: &Path, file: &str) -> (String, String) {
    let parts = Vec::from_iter(file.trim_end_matches(".py").split('/'));
    let is_package = |end: &usize| root.join(parts[..*end].join("/")).join("__init__.py").exists();
    let start = (1..parts.len()).find(is_package).unwrap_or(parts.len()) - 1;
    (parts[..start].join("/"), parts[start..].join(".").trim_end_matches(".__init__").to_owned())
}
