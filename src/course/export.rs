//! Sorts the files of a class's export by student.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use regex_lite::Regex;

use super::upload::{Platform, Upload, gradescope_metadata};
use crate::engine::materials::Language;
use crate::engine::submission::tree::{Entry, Tree, is_archive, stem};
use crate::labs;

const GRADESCOPE_METADATA: &str = "submission_metadata.yml";
const LARGEST_METADATA_MIB: u64 = 1_024;

/// One submission in the export.
pub struct Student {
    pub upload: Upload,
    pub entries: Vec<Entry>,
}

/// Each matches the start of a path, up to the student's own file name.
static LAYOUTS: LazyLock<[(Platform, Regex); 3]> = LazyLock::new(|| {
    [
        (Platform::Moodle, r"^(?<name>[^/]*?)(?:_(?<number>\d+))?_assignsubmission_(?:file|onlinetext)_?/?"),
        (Platform::Gradescope, r"^(?<name>submission)_(?<number>\d+)(?:/|$)"),
        (Platform::Canvas, r"^(?:(?<late_anon>LATE_)?(?<anon>anon)_(?<code>[^_/]+)|(?<name>[^/]+?)(?<late>_LATE|_late)?_(?<number>\d+))_(?:(?<next>\d+)_|(?:text|link)\b)"),
    ]
    .map(|(platform, pattern)| (platform, Regex::new(pattern).expect("a valid pattern")))
});

/// `known` has the ids of an earlier run, which tell one student's folder from a folder of students.
pub fn students(tree: &Tree, known: &[&str]) -> Result<Vec<Student>> {
    let is_notice = |entry: &Entry| {
        entry.is_file()
            && ["readme.md", "readme.txt", "index.html"]
                .contains(&entry.name.to_lowercase().as_str())
    };
    let entries =
        unwrapped(tree.entries.iter().filter(|entry| !is_notice(entry)).cloned().collect(), known);
    let is_known_section =
        |entry: &Entry| known.iter().any(|id| id.contains('/') && top(id) == top(&entry.name));
    let is_sectioned = is_sectioned(&entries) || entries.iter().all(is_known_section);
    let is_lookalike = only_looks_like_canvas(&entries);
    let read = |entry| {
        gradescope_metadata(&String::from_utf8_lossy(
            &tree.read(entry, LARGEST_METADATA_MIB << 20)?,
        ))
    };
    let metadata = entries.iter().find(|entry| entry.name == GRADESCOPE_METADATA).map(read);
    let metadata =
        metadata.transpose().with_context(|| format!("cannot read {GRADESCOPE_METADATA}"))?;
    let mut metadata = metadata.unwrap_or_default();
    let mut students = BTreeMap::new();
    for entry in entries.iter().filter(|entry| entry.name != GRADESCOPE_METADATA) {
        let (mut upload, file) = match entry.name.split_once('/') {
            Some((section, rest)) if is_sectioned => {
                let (upload, file) = owner(&entry.renamed(rest));
                (Upload { id: format!("{section}/{}", upload.id), ..upload }, file)
            }
            None if is_sectioned => continue,
            _ if is_lookalike => owner_among(&[], entry),
            _ => owner(entry),
        };
        let names =
            if upload.platform == Some(Platform::Canvas) { own_names(file) } else { vec![file] };
        if let Some(about) = metadata.remove(&upload.id) {
            (upload.submitters, upload.submitted_at) = about;
            upload.submitters.iter().take(1).for_each(|first| upload.name.clone_from(&first.name));
        }
        let student = students.entry(upload.id.clone());
        let entries = &mut student.or_insert(Student { upload, entries: Vec::new() }).entries;
        for file in names {
            let is_taken = entries.iter().any(|known: &Entry| known.name == file);
            entries.push(entry.renamed(if is_taken || file.is_empty() {
                &entry.name
            } else {
                &file
            }));
        }
    }
    Ok(students.into_values().collect())
}

/// Canvas adds a number to a second upload of `helpers.py`, and a UUID to a ninth. Either would break its
/// import. A data file keeps its name as well, since the number in `events-2024.csv` may be the student's.
fn own_names(file: String) -> Vec<String> {
    static RESUBMITTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"-(?:\d+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})((?:\.[A-Za-z]\w*)*\.\w+)$",
        )
        .expect("a valid pattern")
    });
    let first = RESUBMITTED.replace(&file, "$1").into_owned();
    let is_work = |part: &str| Language::of(part).is_some() || is_archive(part);
    if first == file || is_work(&file) || is_work(stem(&file)) {
        vec![first]
    } else {
        vec![first, file]
    }
}

/// Whose file this is, and what they called it.
fn owner(entry: &Entry) -> (Upload, String) {
    owner_among(&*LAYOUTS, entry)
}

fn owner_among(layouts: &[(Platform, Regex)], entry: &Entry) -> (Upload, String) {
    let path = entry.name.as_str();
    for (platform, layout) in layouts {
        let is_flat = !path.contains('/') && entry.is_file();
        let Some(found) =
            layout.captures(path).filter(|_| *platform != Platform::Canvas || is_flat)
        else {
            continue;
        };
        let either = |names: [&str; 2]| {
            names.iter().find_map(|name| found.name(name)).map_or("", |part| part.as_str())
        };
        let (name, number, file) =
            (either(["name", "anon"]), either(["number", "code"]), &path[found[0].len()..]);
        // In `team_3_102_902_lab.py` the student's number is the second. That shows in its length: it is
        // longer than the group's number, and no longer than the attachment's.
        let third =
            file.split_once('_').map(|(first, _)| first).filter(|it| it.parse::<u64>().is_ok());
        let next = found.name("next").map(|next| next.as_str());
        let next = next.filter(|next| {
            number.len() < next.len() && third.is_some_and(|it| it.len() >= next.len())
        });
        let upload = Upload {
            // Moodle's default team has no number.
            id: if number.is_empty() { name.to_owned() } else { format!("{name}_{number}") },
            name: name.to_owned(),
            platform: Some(*platform),
            number: number.to_owned(),
            next_number: next.unwrap_or_default().to_owned(),
            is_anonymous: found.name("anon").is_some(),
            is_late: !either(["late", "late_anon"]).is_empty(),
            ..Upload::default()
        };
        return (upload, file.to_owned());
    }
    let (name, file) = match path.split_once('/') {
        Some(split) => split,
        None if entry.is_file() => (stem(path), path),
        None => (path, ""),
    };
    (Upload { id: name.to_owned(), name: name.to_owned(), ..Upload::default() }, file.to_owned())
}

/// Whether three or more answers all parse as one Canvas student's, as `lab_2025_1001_a.py` and
/// `lab_2025_1002_b.py` do. Names that fit the pattern by chance are likelier than a class of one.
fn only_looks_like_canvas(entries: &[Entry]) -> bool {
    let owners: Vec<Upload> = entries.iter().map(|entry| owner(entry).0).collect();
    let is_one = owners
        .iter()
        .all(|owner| owner.platform == Some(Platform::Canvas) && owner.id == owners[0].id);
    is_one
        && entries
            .iter()
            .filter(|entry| Language::of(&entry.name).is_some() || is_archive(&entry.name))
            .count()
            > 2
}

/// Whether each top folder is a group of students: it holds only folders, two or more of which have
/// a source file of one name.
fn is_sectioned(entries: &[Entry]) -> bool {
    let mut sections = BTreeMap::<&str, Vec<&str>>::new();
    for entry in entries {
        match entry.name.splitn(3, '/').collect::<Vec<_>>()[..] {
            [section, _, file] if Language::of(file).is_some() => {
                sections.entry(section).or_default().push(file)
            }
            [_] | [_, _] if entry.is_file() => return false,
            [section, ..] => _ = sections.entry(section).or_default(),
            [] => {}
        }
    }
    let has_twins = |files: &Vec<&str>| files.iter().collect::<BTreeSet<_>>().len() < files.len();
    sections.len() > 1
        && sections.values().all(has_twins)
        && entries.iter().all(|entry| owner(entry).0.platform.is_none())
}

/// Takes off the folders that an export wraps the whole class in, but not the folder of a class of one.
fn unwrapped(entries: Vec<Entry>, known: &[&str]) -> Vec<Entry> {
    let is_known = entries.iter().any(|entry| known.iter().any(|id| top(id) == top(&entry.name)));
    let top = |entry: &Entry| top(&entry.name).to_owned();
    let is_export =
        |entries: &[Entry]| entries.iter().any(|entry| owner(entry).0.platform.is_some());
    if entries.iter().map(top).collect::<BTreeSet<_>>().len() != 1
        || is_known
        || is_export(&entries)
    {
        return entries;
    }
    let inside: Vec<Entry> = entries
        .iter()
        .filter_map(|entry| Some(entry.renamed(entry.name.split_once('/')?.1)))
        .collect();
    let inside = unwrapped(inside, known);
    let tops: BTreeSet<_> = inside.iter().map(top).collect();
    let answers = labs::graded().map(|lab| lab.materials().python_file());
    let mut usual = answers
        .flat_map(|file| [format!("test_{file}"), file])
        .chain(["ANSWERS.md", "Cargo.toml", "src"].map(String::from));
    let is_loose_work = |entry: &&Entry| {
        entry.name.contains('/') || Language::of(&entry.name).is_some() || is_archive(&entry.name)
    };
    let is_one_students =
        usual.any(|name| tops.contains(&name)) || inside.iter().filter(is_loose_work).count() == 1;
    if is_export(&inside) || (tops.len() > 1 && !is_one_students) { inside } else { entries }
}

fn top(path: &str) -> &str {
    path.split('/').next().unwrap_or_default()
}
