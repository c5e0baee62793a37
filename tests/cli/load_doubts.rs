//! Loads that could give the wrong table, and must say so.

use crate::load::{TARGETS, counts};
use crate::support::Workdir;

fn warnings(dir: &Workdir, arguments: &str) -> String {
    dir.samekey(&format!("load {arguments}")).exits(0).err
}

#[test]
fn the_same_facts_in_another_spelling_are_noticed_in_either_order_and_in_every_target() {
    let clean = "k,at\n3,2025-03-04 10:00:00\n";
    for (name, saved, option) in [
        ("b.csv", "k, at\n3, 2025-03-04 10:00:00\n", "--trim"),
        ("b.csv", "k, at\n3, \"2025-03-04 10:00:00\"\n", "--trim"),
        ("b.csv", "k,at\n3.0,2025-03-04 10:00:00\n", "--number k"),
        ("b.json", r#"[{"k": 3, "at": "2025-03-04 10:00:00"}]"#, "--number k"),
        ("b.csv", "k,at\n3,2025-03-04T10:00:00Z\n", "--time at"),
    ] {
        for target in TARGETS {
            let dir = Workdir::new();
            dir.write("a.csv", clean).write(name, saved);
            for (prefix, [first, second]) in [("x", ["a.csv", name]), ("y", [name, "a.csv"])] {
                let alone = warnings(&dir, &format!("{first} --key k,at --into {prefix}{target}"));
                let shows = first == name && (saved.contains(", at") || saved.contains("3.0"));
                assert!(if shows { alone.contains(option) } else { alone.is_empty() }, "{alone}");
                let told = warnings(
                    &dir,
                    &format!("{second} --key k,at --into {prefix}{target} --dry-run"),
                );
                assert!(
                    told.ends_with(&format!("a new target with {option}.\n")),
                    "{target}: {told}"
                );
            }
            assert_eq!(
                counts(&dir, &format!("a.csv {name} --key k,at --into {target} {option}"))[5],
                1
            );
        }
    }
}

#[test]
fn an_accent_that_is_encoded_in_two_ways_is_noticed() {
    let dir = Workdir::new();
    dir.write("a.csv", "k\nZo\u{eb}\nZoe\n").write("b.csv", "k\nZoe\u{308}\n");
    assert_eq!(warnings(&dir, "a.csv --key k --into t.db"), "");
    assert!(warnings(&dir, "b.csv --key k --into t.db").contains("Unicode form NFC"));
}

#[test]
fn rows_that_may_not_mean_what_they_seem_to_are_loaded_with_one_warning() {
    for (text, options, told) in [
        (
            "k,v,w\n1,2,\n2,1,200,\n3,1,900,\n",
            "",
            "line 3 has more cells than the header, and than line 2",
        ),
        ("k,v\n1,2,\n2,3,\n", "", ""),
        ("k,v\n1,a\nV,K\nv,k\n", "", "line 3 has the header's names"),
        ("k,v\n1,a\n\"k\",\"v\"\n", "", "line 3 has the header's names"),
        ("k,v\nk,k\n", "", ""),
        ("k;12345;\n\nat;k;v\n1;2;3\n", "", "with --skip 2"),
        ("k,v,w\n1,\",a\n2,\",b\n3,\",c\n4,\",d\n", "", "line 4: quotes join 2 lines"),
        ("k\n김\n깁\n", "--encoding euc-kr", "Check the file's --encoding"),
        ("k\n1\n\u{feff}1\n", "", "a byte-order mark"),
        ("k\n\"a\"\na\n", "--quote none", "the same --quote"),
        ("k\n2025-03-04T10Z\n", "--time k --time-format %FT%HZ --timezone +01:00", "write %z"),
    ] {
        let dir = Workdir::new();
        let warned =
            warnings(dir.write("a.csv", text), &format!("a.csv --key k --into t.db {options}"));
        let count = usize::from(!told.is_empty());
        assert!(warned.contains(told) && warned.lines().count() == count, "{text}: {warned}");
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
fn ids_in_hex_are_not_taken_for_numbers() {
    let dir = Workdir::new();
    assert_eq!(
        warnings(dir.write("a.csv", "k\n1e3\n10e2\n1000\n"), "a.csv --key k --into t.csv"),
        ""
    );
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
fn text_that_beats_a_number_or_a_time_is_named() {
    for target in ["t.db", "t.csv"] {
        for (values, told) in [
            (["7", "N/A"], "`--number v`"),
            (["none", "2025-03-04"], "`--time v`"),
            (["7", ""], ""),
            (["a", "b"], ""),
        ] {
            let dir = Workdir::new();
            dir.write("a.csv", format!("k,v\n1,{}\n1,{}\n", values[0], values[1]));
            let warned = warnings(&dir, &format!("a.csv --key k --keep max:v --into {target}"));
            assert!(warned.contains(told) && warned.is_empty() == told.is_empty(), "{warned}");
        }
    }
}

#[test]
fn quotes_that_may_be_inch_marks_must_be_ruled_on() {
    let dir = Workdir::new();
    dir.write("a.tsv", "k\tsize\n1\t\"big\n2\tsmall\n3\t12\"\n")
        .write("b.tsv", "k\tnote\n1\t\"two\nlines\"\n");
    dir.samekey("load a.tsv --key k --into t.db").cannot_run("line 2: quotes join 3 lines");
    for ragged in ["2\tsmall\t", "2"] {
        dir.write("c.tsv", dir.read("a.tsv").replace("2\tsmall", ragged));
        dir.samekey("load c.tsv --key k --into t.db").cannot_run("--quote none");
    }
    dir.write("d.tsv", "k\n \"a\"\na\n");
    let total =
        |arguments: &str| counts(&dir, &format!("{arguments} --key k --into t.db --dry-run"))[5];
    assert_eq!(
        ["a.tsv --quote none", "a.tsv --quote double", "b.tsv", "d.tsv --quote none --trim"]
            .map(total),
        [3, 1, 1, 2]
    );
    dir.write("a.csv", dir.read("a.tsv").replace('\t', ","));
    assert!(warnings(&dir, "a.csv --key k --into t.db").contains("--quote none"));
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
        dir.samekey(&format!("load a.csv --key k --into {target}")).cannot_run("twice");
    }
}
