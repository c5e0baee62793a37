//! Later loads into a target, which may have been changed since, or made in another way.

use crate::load::{TARGETS, counts};
use crate::load_doubts::stops;
use crate::support::Workdir;

#[test]
fn a_file_target_that_was_cut_short_or_edited_is_not_built_on() {
    for target in ["t.csv", "t.jsonl"] {
        let (dir, load) = (Workdir::new(), &format!("b.csv --key k --into {target}"));
        dir.write("a.csv", "k,v\n1,100\n2,12345\n").write("b.csv", "k,v\n3,7\n");
        counts(&dir, &format!("a.csv --key k --into {target}"));
        let whole = dir.read(target);
        dir.write(target, &whole[..whole.len() - 4])
            .samekey(&format!("load {load} --exact"))
            .cannot_run("cut short");
        let last_line = whole.trim_end().rfind('\n').unwrap() + 1;
        for (text, total) in
            [(&whole[..last_line], 2), ("", 1), (&whole.replace("12345", "54321"), 3)]
        {
            assert_eq!(stops(dir.write(target, text), load, "cut short or changed"), total);
        }
        assert_eq!(counts(dir.write(target, whole.trim_end()), load)[5], 3);
        stops(dir.write(target, &whole), load, "cut short or changed");
        // A load that is killed between its two renames leaves the earlier file, and says so beside it.
        let sidecar = &format!("{target}.samekey.json");
        let before = format!(
            r#""before":[{},{}],"contents""#,
            whole.len(),
            crc32fast::hash(whole.as_bytes())
        );
        dir.write(sidecar, dir.read(sidecar).replace(r#""contents""#, &before));
        assert_eq!(counts(dir.write(target, &whole), load)[5], 3);
    }
}

#[test]
fn a_table_whose_key_has_been_tampered_with_is_not_built_on() {
    for (change, cause) in [
        ("ALTER TABLE facts RENAME COLUMN k TO id", "no longer has the key's column \"k\""),
        ("UPDATE facts SET k = trim(k)", "values that it no longer has"),
    ] {
        let dir = Workdir::new();
        counts(dir.write("a.csv", "v,k\n1, a\n"), "a.csv --key k --into t.db");
        samekey::durable::rusqlite::Connection::open(dir.path("t.db"))
            .unwrap()
            .execute_batch(change)
            .unwrap();
        dir.samekey("load a.csv --key k --trim --into t.db").cannot_run(cause);
    }
}

#[test]
fn a_column_may_not_mix_local_times_with_converted_ones() {
    for target in TARGETS {
        let (dir, zoned) = (Workdir::new(), "--time at --timezone Europe/Oslo");
        dir.write("a.csv", "k,at\n1,2025-03-04 10:00:00\n");
        let load = |options: &str, prefix: &str| {
            format!("a.csv --key k {options} --into {prefix}{target}")
        };
        for (options, prefix) in [("", "raw"), (zoned, "zoned"), (zoned, "zoned")] {
            counts(&dir, &load(options, prefix));
        }
        stops(&dir, &load(zoned, "raw"), "loaded without --time");
        stops(&dir, &load("", "zoned"), "Pass --time at --timezone Europe/Oslo again");
    }
}

#[test]
fn a_later_load_may_not_move_the_key_to_another_column_or_another_hour() {
    for target in TARGETS {
        let dir = Workdir::new();
        dir.write("a.csv", "K\n2025-03-04T10:00:00Z\n").write("b.csv", "K,k\n1,2\n");
        let load = |arguments: &str| {
            dir.samekey(&format!(
                "load {arguments} --key k --time k --timezone +01:00 --into {target}"
            ))
        };
        load("a.csv").exits(0);
        load("b.csv").cannot_run("could mean");
        load("a.csv --time-format %FT%TZ").cannot_run("as another time");
    }
}

#[test]
fn trimming_may_begin_only_where_it_changes_no_stored_key_and_is_then_part_of_the_recipe() {
    for target in TARGETS {
        let dir = Workdir::new();
        dir.write("clean.csv", "v,k\n1,a\n").write("spaced.csv", "v, k\n1, a\n");
        let load = |arguments: &str| dir.samekey(&format!("load --key k {arguments}{target}"));
        load("spaced.csv --into spaced-").exits(0);
        load("spaced.csv --trim --into spaced-").cannot_run("from values such as \" a\"");
        load("clean.csv --into ").exits(0);
        assert_eq!(load("spaced.csv --trim --format json --into ").exits(0).json()["total"], 1);
        load("spaced.csv --into ").cannot_run("its keys were made with `--key k --trim`");
    }
}

#[test]
fn a_stored_word_gives_way_once_its_column_is_declared() {
    let dir = Workdir::new();
    dir.write("a.csv", "k,v\n1,N/A\n").write("b.csv", "k,v\n1,7\n");
    counts(&dir, "a.csv --key k --into t.csv");
    assert_eq!(counts(&dir, "b.csv --key k --keep max:v --number v --into t.csv")[2], 1);
}

#[test]
fn names_that_differ_only_in_case_keep_their_columns_in_later_loads() {
    let dir = Workdir::new();
    dir.write("a.jsonl", r#"{"k":1,"e":"trade","E":1741085460000}"#)
        .write("b.jsonl", r#"{"k":2,"E":0}"#);
    for (target, source) in
        ["t.db", "t.csv"].into_iter().flat_map(|target| [(target, "a"), (target, "b")])
    {
        counts(
            &dir,
            &format!("{source}.jsonl --key k --time E --time-format unix-ms --into {target}"),
        );
    }
    let stored =
        crate::load::query(&dir, "SELECT ifnull(e, '') || ',' || E_2 FROM facts ORDER BY k");
    assert_eq!(stored, ["trade,2025-03-04 10:51:00", ",1970-01-01 00:00:00"]);
    counts(dir.write("c.csv", "k,e_2\n3,own\n"), "c.csv --key k --into t.db");
    assert_eq!(crate::load::query(&dir, "SELECT e_2_2 FROM facts WHERE E_2 IS NULL"), ["own"]);
    let file = dir.read("t.csv");
    assert!(
        file.starts_with("fact_key,k,e,E\n") && file.ends_with(",2,,1970-01-01 00:00:00\n"),
        "{file}"
    );
    dir.write("c.jsonl", "{\"k\":1,\"e\":1}\n{\"k\":2,\"E\":2}\n{\"k\":3,\"e\":3,\"E\":4}");
    dir.samekey("load c.jsonl --key k --into u.db").cannot_run("earlier rows had them as one");
}

#[test]
fn a_file_that_would_not_change_is_not_written_even_if_another_program_saved_it() {
    for target in ["t.csv", "t.jsonl"] {
        let dir = Workdir::new();
        let load = || counts(&dir, &format!("a.csv --key k --into {target}"));
        dir.write("a.csv", "k,v\n1,a\n2,b\n1,c\n");
        load();
        for saved in [dir.read(target), dir.read(target).replace('\n', "\r\n")] {
            dir.write(target, &saved);
            let before = same_file::Handle::from_path(dir.path(target)).unwrap();
            assert_eq!(load(), [3, 0, 0, 3, 0, 2]);
            assert!(
                before == same_file::Handle::from_path(dir.path(target)).unwrap()
                    && dir.read(target) == saved
            );
        }
        // An edit of the same length is not taken for the file that the last load left.
        let lines = Vec::from_iter(dir.read(target).lines().map(|line| format!("{line}\n")));
        dir.write(
            target,
            [&lines[..lines.len() - 1], &lines[lines.len() - 2..][..1]].concat().concat(),
        );
        dir.samekey(&format!("load a.csv --key k --into {target} --exact")).cannot_run("twice");
    }
}
