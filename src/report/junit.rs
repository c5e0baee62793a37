//! JUnit XML.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

/// One `testcase`. Its name must be unique within its suite.
pub struct Entry {
    pub suite: String,
    pub name: String,
    /// A line that says what failed.
    pub failure: Option<String>,
    pub detail: String,
}

pub fn xml(title: &str, entries: impl IntoIterator<Item = Entry>) -> String {
    xml_skipping(title, entries, |_| false)
}

pub fn xml_skipping(
    title: &str,
    entries: impl IntoIterator<Item = Entry>,
    is_skipped: impl Fn(&Entry) -> bool,
) -> String {
    let entries: Vec<Entry> = entries.into_iter().collect();
    let mut report = Report::new(title);
    for entries in entries.chunk_by(|left, right| left.suite == right.suite) {
        let mut suite = TestSuite::new(legal(&entries[0].suite));
        suite.add_test_cases(entries.iter().map(|entry| test_case(entry, is_skipped(entry))));
        report.add_test_suite(suite);
    }
    report.to_string().expect("writing to memory succeeds")
}

fn test_case(entry: &Entry, is_skipped: bool) -> TestCase {
    let mut case = TestCase::new(legal(&entry.name), TestCaseStatus::success());
    case.set_classname(legal(&entry.suite)).set_time(std::time::Duration::ZERO);
    match &entry.failure {
        Some(failure) => {
            case.status = TestCaseStatus::non_success(NonSuccessKind::Failure);
            case.status.set_message(legal(failure)).set_description(legal(&entry.detail));
        }
        None if is_skipped => {
            case.status = TestCaseStatus::skipped();
            case.status.set_message(legal(&entry.detail));
        }
        None if entry.detail.is_empty() => {}
        None => drop(case.set_system_out(legal(&entry.detail))),
    }
    case
}

/// XML 1.0 cannot hold most control characters, nor U+FFFE and U+FFFF, even as references.
fn legal(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(super::terminal::inert).collect();
    lines.join("\n").replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}
