//! The project's own files that the binary carries. `build.rs` finds them.

static FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Each file's path, with `/` between its parts, and its text.
pub type Files = Vec<(String, String)>;

/// The files in the folder `from`, as they would lie in `to`. A template loses its `.in`.
pub fn folder(from: &str, to: &str) -> Files {
    let moved = |(path, text): &(&str, &str)| {
        let name = path.strip_prefix(from)?.strip_prefix('/')?.trim_end_matches(".in");
        Some((format!("{to}{name}"), (*text).to_owned()))
    };
    FILES.iter().filter_map(moved).collect()
}

/// The files of these Rust modules, each of which is a file or a folder, at their own paths.
pub fn modules(modules: &[&str]) -> Files {
    let is_wanted = |path: &str| {
        let mut rests = modules.iter().filter_map(|module| path.strip_prefix(module));
        rests.any(|rest| rest == ".rs" || rest.starts_with('/'))
    };
    let wanted = FILES.iter().filter(|(path, _)| is_wanted(path));
    wanted.map(|(path, text)| ((*path).to_owned(), (*text).to_owned())).collect()
}
