//! JUnit XML.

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
    let counts = |entries: &[Entry]| {
        let failures = entries.iter().filter(|entry| entry.failure.is_some()).count();
        let skipped = entries.iter().filter(|entry| entry.failure.is_none() && is_skipped(entry));
        let (tests, skipped) = (entries.len(), skipped.count());
        format!(r#"tests="{tests}" skipped="{skipped}" failures="{failures}" errors="0""#)
    };
    let suite = |entries: &[Entry]| {
        let cases: String =
            entries.iter().map(|entry| test_case(entry, is_skipped(entry))).collect();
        let (name, counts) = (attribute(&entries[0].suite), counts(entries));
        format!("    <testsuite name={name} {counts}>\n{cases}    </testsuite>\n")
    };
    let suites: String =
        entries.chunk_by(|left, right| left.suite == right.suite).map(suite).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name={} {}>\n{suites}</testsuites>\n",
        attribute(title),
        counts(&entries)
    )
}

fn test_case(Entry { suite, name, failure, detail }: &Entry, is_skipped: bool) -> String {
    let start = format!(
        r#"        <testcase name={} classname={} time="0.000""#,
        attribute(name),
        attribute(suite)
    );
    let inside = match failure {
        Some(failure) => {
            format!("<failure message={}>{}</failure>", attribute(failure), escaped(detail))
        }
        None if is_skipped => format!("<skipped message={}/>", attribute(detail)),
        None if detail.is_empty() => return format!("{start}/>\n"),
        None => format!("<system-out>{}</system-out>", escaped(detail)),
    };
    format!("{start}>\n            {inside}\n        </testcase>\n")
}

/// With its quotes. A parser would read a bare line break in it as a space.
fn attribute(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('\n', "&#10;"))
}

/// XML escapes the same characters as HTML.
fn escaped(text: &str) -> String {
    maud::html! { (legal(text)) }.into_string()
}

/// XML 1.0 cannot hold most control characters, nor U+FFFE and U+FFFF, even as references.
fn legal(text: &str) -> String {
    let lines: Vec<_> = text.lines().map(super::terminal::inert).collect();
    lines.join("\n").replace('\u{fffe}', "\\u{fffe}").replace('\u{ffff}', "\\u{ffff}")
}
