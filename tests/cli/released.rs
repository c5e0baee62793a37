//! What an earlier release stored still opens whole. Files in `tests/released` are never edited.

use std::fs;

use crate::load::counts;
use crate::support::{Desk, in_project};

#[test]
fn targets_of_version_1_know_their_rows_and_take_more() {
    let desk = Desk::new();
    for file in fs::read_dir(in_project("tests/released/load-1")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), desk.path("").join(file.file_name())).unwrap();
    }
    let database = rusqlite::Connection::open(desk.path("t.db")).unwrap();
    database.execute_batch(&desk.read("t.sql")).unwrap();
    desk.write("more.csv", "id,at\n3,2025-03-04\n");
    let before = ["t.csv", "t.jsonl"].map(|name| (name, desk.read(name)));
    for target in ["t.csv", "t.jsonl", "t.db"] {
        let options = format!("--key id,at --time at --number n --keep last --into {target}");
        assert_eq!(counts(&desk, &format!("e.csv more.csv {options}")), [3, 1, 0, 2, 0, 3]);
    }
    assert!(before.iter().all(|(name, text)| desk.read(name).starts_with(text)));
}
