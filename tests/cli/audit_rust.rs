//! The audit of an ordinary crate. Its survivors are written down here, so that cargo-mutants is not needed.

use serde_json::{Value, json};

use crate::support::{Ran, Workdir};

/// A file, some text in it, what a mutant has in its place, and the status that this must get.
type Survivor<'a> = (&'a str, &'a str, &'a str, &'a str);

/// Audits with `--write`. The tests must then pass, with no warning, and fail on each gap.
#[track_caller]
fn audited(dir: &Workdir, survivors: &[Survivor]) -> Vec<Value> {
    let outcome = |(index, (file, old, new, _)): (usize, &Survivor)| {
        let text = dir.read(file);
        let (number, line) = (1..).zip(text.lines()).find(|(_, line)| line.contains(old)).unwrap();
        let changed = line.replacen(old, new, 1);
        dir.write(
            &format!("out/{index}.diff"),
            format!("@@ -{number},1 +{number},1 @@\n-{line}\n+{changed}\n"),
        );
        let column = line.find(old).unwrap() + 1;
        let span = json!({"start": {"line": number, "column": column}, "end": {"line": number, "column": column + old.len()}});
        let mutant = json!({"name": format!("{index:02}: {new}"), "file": file, "genre": "BinaryOperator", "span": span});
        json!({"scenario": {"Mutant": mutant}, "summary": "MissedMutant", "diff_path": format!("{index}.diff")})
    };
    let outcomes = Vec::from_iter(survivors.iter().enumerate().map(outcome));
    dir.write("out/outcomes.json", json!({"end_time": "", "outcomes": outcomes}).to_string());
    let audit = dir.samekey("audit --from out --write --cases 64 --format json").exits(1).json();
    let mut rows = audit["mutants"].as_array().unwrap().clone();
    rows.sort_by_key(|row| row["name"].to_string());
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| row["status"].as_str().unwrap())),
        Vec::from_iter(survivors.iter().map(|it| it.3)),
        "{audit:#}"
    );
    let test = || {
        Ran::of(
            dir.command("cargo")
                .args(["test", "--workspace", "--tests"])
                .env_remove("CARGO_TARGET_DIR"),
            b"",
        )
    };
    let passed = test().exits(0);
    assert!(!passed.err.contains("gaps.rs:"), "{}", passed.err);
    // One gap stands for all here. samekey has run each test itself.
    let (file, old, new, _) = survivors.iter().find(|it| it.3 == "gap").unwrap();
    dir.write(file, dir.read(file).replacen(old, new, 1));
    assert!(test().exits(101).out.contains("test result: FAILED"));
    rows
}

#[test]
fn objects_generics_iterators_and_constants_get_tests_and_effects_do_not() {
    let dir = Workdir::new();
    dir.write(
        "Cargo.toml",
        "[package]\nname = 'own-lib'\nedition = '2015'\nautotests = false\n[workspace]",
    );
    dir.write(
        "src/lib.rs",
        "#![forbid(unsafe_code)]\n#![deny(warnings)]\nmod inner;\npub use inner::*;\n",
    );
    let inner = r#"
use std::collections::HashMap;
use std::time::{SystemTime, UNIX_EPOCH};
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum End { Front, Back }
pub struct Pile<T> { items: Vec<T> }
impl<T> Pile<T> {
    pub fn new() -> Self { Pile { items: Vec::new() } }
    pub fn put(&mut self, item: T, end: End) {
        let at = if end == End::Front { 0 } else { self.items.len() };
        self.items.insert(at, item);
    }
    pub fn odd(&self) -> impl Iterator<Item = &T> + '_ {
        self.items.iter().skip(1).step_by(2)
    }
    pub fn top(&self) -> &T { assert!(self.items.len() < 3); &self.items[0] }
}
pub fn shout<S: AsRef<str>>(text: S, out: &mut String) { out.push_str(&text.as_ref().to_uppercase()) }
pub fn counts(text: &str) -> HashMap<char, u8> {
    let mut all = HashMap::new();
    for next in text.chars().take(9) { *all.entry(next).or_insert(0) += 1; }
    all
}
pub const fn double(n: u8) -> u16 { n as u16 * 2 }
#[allow(dead_code)]
const fn unused(n: u8) -> u8 { n / 3 }
pub fn day() -> u64 { SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() / 86_400 }
pub fn wipe(path: &str) -> bool { std::fs::remove_dir_all(path).is_ok() }
pub fn peer(socket: &std::net::TcpStream) -> bool { socket.peer_addr().is_err() }
pub fn most(a: u8, b: u8) -> u8 { println!("noise"); if a > b { a } else { b } }
static SEEN: std::sync::atomic::AtomicU8 = std::sync::atomic::AtomicU8::new(0);
pub fn see() -> u8 { SEEN.fetch_add(1, std::sync::atomic::Ordering::Relaxed) }
pub fn user() -> bool { std::env::var("USER").is_ok_and(|it| it.len() > 1) }
pub fn least(a: i64, b: i64) -> i64 { if a <= b { a } else { b } }
"#;
    dir.write("src/inner.rs", inner.replace('\n', "\r\n"));
    let file = "src/inner.rs";
    let rows = audited(
        &dir,
        &[
            (file, "end == End", "end != End", "gap"),
            (file, "self.items.iter().skip(1).step_by(2)", "::std::iter::empty()", "gap"),
            (file, "< 3", "<= 3", "gap"),
            (file, "to_uppercase", "to_lowercase", "gap"),
            (file, "+= 1", "*= 1", "gap"),
            (file, "* 2", "+ 2", "gap"),
            (file, "/ 3", "% 3", "never-reached"),
            (file, "/ 86_400", "% 86_400", "no-difference"),
            (file, "is_ok", "is_err", "never-reached"),
            (file, "peer_addr().is_err", "peer_addr().is_ok", "never-reached"),
            (file, "a > b", "a >= b", "no-difference"),
            (file, "fetch_add", "fetch_sub", "never-reached"),
            (file, "is_ok_and(|it| it.len() > 1)", "is_err()", "never-reached"),
            (file, "a <= b", "a < b", "no-difference"),
        ],
    );
    assert!(rows[2]["test"].as_str().unwrap().contains("#[should_panic]"));
    assert!(rows[5]["test"].as_str().unwrap().contains("    assert_eq!(own_lib::double(0), 0);\n"));
    for (index, words) in
        [(7, "varies"), (8, "touches files"), (9, "`socket` of peer needs a `std::net::TcpStream`")]
    {
        assert!(rows[index]["reason"].as_str().unwrap().contains(words), "{:#}", rows[index]);
    }
}

#[test]
fn a_program_gets_its_tests_inside_it_and_may_take_a_sister_crate_s_types() {
    let dir = Workdir::new();
    dir.write("Cargo.toml", "[package]\nname = 'own'\nedition = '2024'\n[workspace]\n[dependencies]\nparts.path = 'parts'");
    dir.write("parts/Cargo.toml", "[package]\nname = 'parts'\nedition = '2021'");
    let parts = "#![no_std]\npub struct Part(u8);\nimpl Part {\n    pub fn of(n: u8) -> Option<Part> { (n != 0).then_some(Part(n)) }\n    pub fn size(&self) -> u8 { self.0 }\n}\n";
    let main = "fn large(parts: &[parts::Part]) -> usize { parts.iter().filter(|it| it.size() > 70).count() }\nfn main() { large(&[]); }\n";
    dir.write("parts/src/lib.rs", parts)
        .write("parts/tests/gaps.rs", "")
        .write("src/main.rs", main);
    audited(
        &dir,
        &[("parts/src/lib.rs", "n != 0", "n == 0", "gap"), ("src/main.rs", "> 70", ">= 70", "gap")],
    );
    assert!(
        dir.read("src/main.rs").starts_with(main)
            && dir.read("src/main.rs").contains("Part::of(70)")
    );
    assert!(
        dir.read("parts/tests/gaps.rs").is_empty()
            && dir.read("parts/tests/gaps_2.rs").contains("#[test]")
    );
}
