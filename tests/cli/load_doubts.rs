//! Loads that could give the wrong table, and must say so.

use crate::load::{TARGETS, counts};
use crate::support::Workdir;

fn warnings(dir: &Workdir, arguments: &str) -> String {
    dir.samekey(&format!("load {arguments}")).exits(0).err
}

/// The load names the cause and changes nothing. Gives the total that it has under `--exact`.
pub fn stops(dir: &Workdir, arguments: &str, cause: &str) -> u64 {
    let target = dir.path(arguments.rsplit(' ').next().unwrap());
    let before = std::fs::read(&target).ok().filter(|bytes| !bytes.is_empty());
    dir.samekey(&format!("load {arguments}")).cannot_run(cause);
    assert_eq!(
        std::fs::read(&target).ok().filter(|bytes| !bytes.is_empty()),
        before,
        "{arguments}"
    );
    counts(dir, &format!("{arguments} --exact --dry-run"))[5]
}

#[test]
fn the_same_fact_in_another_spelling_stops_a_load_in_either_order_and_in_every_target() {
    let clean = "k,at\n3,2025-03-04 10:00:00\n";
    for (name, saved, option) in [
        ("b.csv", "k, at\n3, 2025-03-04 10:00:00\n", "--trim"),
        ("b.csv", "k, at\n3, \"2025-03-04 10:00:00\"\n", "--trim"),
        ("b.csv", "k,at\n3.0,2025-03-04 10:00:00\n", "--number k"),
        ("b.csv", "k,at\n003,2025-03-04 10:00:00\n", "--number k"),
        ("b.json", r#"[{"k": 3, "at": "2025-03-04 10:00:00"}]"#, "--number k"),
        ("b.csv", "k,at\n3,2025-03-04T10:00:00Z\n", "--time at"),
    ] {
        for target in TARGETS {
            let dir = Workdir::new();
            dir.write("a.csv", clean).write(name, saved);
            for (prefix, [first, second]) in [("x", ["a.csv", name]), ("y", [name, "a.csv"])] {
                let into = format!("--key k,at --into {prefix}{target}");
                assert_eq!(warnings(&dir, &format!("{first} {into}")), "");
                assert_eq!(
                    stops(&dir, &format!("{second} {into}"), &format!("target with {option}.")),
                    2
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
fn keys_look_alike_only_if_they_may_be_one_value() {
    for (keys, cause) in [
        ("Zo\u{eb}\nZoe\u{308}", "Unicode form NFC"),
        ("Zo\u{eb}\nZo\u{c3}\u{ab}", "one encoding"),
        ("1\n\u{feff}1", "invisible characters"),
        ("1000\n\"1,000\"", "no separators"),
        ("true\nTRUE", "spell them alike"),
        ("007\n\"=\"\"007\"\"\"", "no extra quotes"),
        ("2025-03-04\n4/3/2025", "--time-format"),
        ("03/04/2025\n3/4/2025", "--time-format"),
        ("1e3\n10e2\n1000", ""),
        ("007\n008\n70", ""),
        ("2025-03-04 10:51:23\n3/4/2025 10:51", "times in two forms"),
        ("04-Mar-25\n04.03.2025", "times in two forms"),
        ("09:05:00\n9:05:00", "--time-format"),
        ("1234.5\n\"1.234,50\"", "no separators"),
        (
            "0c6d7a1e-1111-4222-8333-44445555aaaa\n0C6D7A1E-1111-4222-8333-44445555AAAA",
            "spell them alike",
        ),
        ("03/04/2025\n04/03/2025\n13/1/2025", ""),
        ("\"Tue, 4 Mar 2025 10:51:00 GMT\"\n04MAR2025", "times in two forms"),
        ("\"March 4th, 2025\"\n2025-03-04", "times in two forms"),
        ("2025-03-04\n20250304", "--time-format"),
        ("1250.00\n\"$1,250.00\"", "currency signs"),
        ("Sat Dec  7 02:57:44 2024\nMon Apr 29 04:31:23 2024", ""),
        ("Sat Dec  7 02:57:44 2024\nSat Dec 07 02:57:44 2024", "--time-format"),
        ("t\ntrue", "spell them alike"),
        ("12dec34\n1feb205\n\"12 Market St, Apt 4\"\nmarketing-2024-01\nMars 2 pack 50 g", ""),
        ("10.15.17\n12.6.1\n2024.1.2\n10.0.1904\n3.1.0", ""),
        ("ann\nAnn\n1.2.3\n1.2.30\n10.0.0.1\n10.0.0.10", ""),
    ] {
        let dir = Workdir::new();
        dir.write("a.csv", format!("k\n{keys}\n"));
        let load = "a.csv --key k --into t.csv";
        let total = if cause.is_empty() { counts(&dir, load)[5] } else { stops(&dir, load, cause) };
        assert_eq!(total, keys.lines().count() as u64, "{keys}");
    }
}

#[test]
fn many_random_ids_raise_no_doubt() {
    use sha2::{Digest, Sha256};
    let hashes =
        Vec::from_iter((0..20_000).map(|seed| hex::encode(Sha256::digest(seed.to_string()))));
    let digits = |hash: &str| String::from_iter(hash.bytes().map(|byte| (byte % 10).to_string()));
    let grouped = |text: &str, ends: &[usize]| {
        Vec::from_iter(ends.windows(2).map(|part| &text[part[0]..part[1]])).join("-")
    };
    let kinds: [&dyn Fn(&str) -> String; 6] = [
        &|hash| grouped(hash, &[0, 8, 12, 16, 20, 32]),
        &|hash| grouped(hash, &[0, 8, 12, 16, 20, 32]).to_uppercase(),
        &|hash| hash[..32].to_owned(),
        &|hash| hash[..7].to_owned(),
        &|hash| grouped(hash, &[0, 4, 8, 12]),
        &|hash| grouped(&digits(hash), if hash < "8" { &[0, 4, 6, 8] } else { &[0, 2, 4, 8] }),
    ];
    for kind in kinds {
        let (dir, ids) = (Workdir::new(), Vec::from_iter(hashes.iter().map(|hash| kind(hash))));
        dir.write("a.csv", format!("k\n{}\n", ids.join("\n")));
        let distinct = std::collections::HashSet::<_>::from_iter(&ids).len() as u64;
        assert_eq!(counts(&dir, "a.csv --key k --into t.csv")[5], distinct, "{}", ids[0]);
    }
}

#[test]
fn one_respelled_row_among_many_is_found_and_a_pair_that_was_accepted_stops_no_other_load() {
    for target in ["t.db", "t.csv"] {
        let dir = Workdir::new();
        let ids = String::from_iter((0..45_000).map(|id| format!("{id}\n")));
        dir.write("a.csv", format!("k\n{ids}"))
            .write("b.csv", "k\n44321.0\n")
            .write("c.csv", "k\nnew\n");
        counts(&dir, &format!("a.csv --key k --into {target}"));
        stops(&dir, &format!("b.csv --key k --into {target}"), "44321.0");
        counts(&dir, &format!("b.csv --key k --exact --into {target}"));
        assert_eq!(counts(&dir, &format!("c.csv --key k --into {target}"))[5], 45_002);
    }
}

#[test]
fn a_row_that_may_not_mean_what_it_seems_to_stops_the_load() {
    // An empty cause is a file that lies close to a doubt, and has none.
    for (text, options, cause, total) in [
        (
            "k,v,w\n1,2,\n2,1,200,\n",
            "",
            "line 3 has more cells than the header, and than line 2",
            2,
        ),
        ("k,v\n1,2,\n2,3,\n", "", "", 2),
        ("k,v\n1,a\nV,K\n", "--rejects r.jsonl", "line 3: this row has the names of the header", 2),
        ("k\na\nk\nb\n", "", "the names of the header", 3),
        ("k,v\nk,k\n", "", "", 1),
        ("k;12345;\n\nat;k;v\n1;2;3\n", "", "pass --skip 2", 2),
        ("k,v\n,ann\n ,bo\n", "", "blank or null", 2),
        ("{\"k\":null,\"v\":1}\n{\"k\":2}", "", "blank or null", 2),
        ("k,v\nN/A,ann\nN/A,bo\n", "", "only \"N/A\" in k", 1),
        ("k,v\nNA,Namibia\nNA,Namibia\n", "", "", 1),
        ("k,v\n1.23457E+11,a\n", "", "a spreadsheet has rounded", 1),
        ("k,v\na,1\nTotal,1\n", "", "a spreadsheet's total", 2),
        ("k,v\na,1\nTotal,1\n,\nExported on Monday,\n", "", "a spreadsheet's total", 3),
        ("n,k,v\n1,x,1\n2,Total,1\n", "", "a spreadsheet's total", 2),
        ("k,n,v\n1,Average,\n2,Total,1\n", "", "", 2),
        ("k,v\na,5 hours\nTotal work,5 hours\n", "", "a spreadsheet's total", 2),
        ("k,v\na,1\n,\nMade on 4 March,\n", "", "a note below the table", 2),
        ("k\n1\n(1 row)\n", "", "a note below the table", 2),
        ("k,v\nA text with no label,\nAnother one of those,\n", "", "", 2),
        ("k,v\n#DIV/0!,ann\n#DIV/0!,bo\n", "", "only \"#DIV/0!\" in k", 1),
        ("k,v\n1.23E+08,a\n", "", "a spreadsheet has rounded", 1),
        (r#"[{"k": 1, "items": [{"k": "a"}], "has_more": false}]"#, "", "inside the member", 1),
        ("k,n,v\na,x,1\nEast Total,,1\nb,y,2\n", "", "a spreadsheet's total", 3),
        ("k,n,v\na,EUR,1\nTotal général,EUR,1\n", "", "a spreadsheet's total", 2),
        ("k,n,v\nTotal Recall,1990,\nrequests_total,,3\n", "", "", 2),
        ("k,type,label\ntype,select,K\n", "", "", 1),
        (",k,n\n0,k,5\n", "", "", 1),
        ("k,v\nAnn,\"1 High St,\nOslo,\nNorway\"\n", "", "", 1),
        ("{\"k\":1,\"data\":{\"items\":[{\"k\":3}]}}\n{\"k\":2}", "", "", 2),
        (r#"{"k": "parks", "features": [{"properties": {"k": "a"}}]}"#, "", "inside the member", 1),
        ("k,v\nTotal,1\nShell,2\n", "", "", 2),
        ("k,v\nShell,Britain\nTotal,France\n", "", "", 2),
        (
            r#"{"k": "March", "items": [{"k": "a"}, {"k": "b"}]}"#,
            "",
            "inside the member \"items\"",
            1,
        ),
        (
            "{\"k\":1,\"data\":[{\"k\":3}]}\n{\"k\":2,\"data\":[]}",
            "",
            "inside the member \"data\"",
            2,
        ),
        (r#"{"k": {"0": "a", "1": "b"}}"#, "", "inside the member \"k\"", 1),
        (r#"{"k": 1, "items": [{"sku": "a"}]}"#, "", "", 1),
        (r#"[{"k": 1, "items": [{"k": "a"}]}]"#, "", "", 1),
        ("k\nZo\u{eb}\n", "--encoding windows-1252", "it looks like UTF-8", 1),
        ("\u{feff}k\nZo\u{eb}\n", "--encoding windows-1252", "", 1),
        ("k\nZo\u{fffd}\n", "", "Check the file's --encoding", 1),
        ("k\n\"a\"\na\n", "--quote none", "the same --quote", 2),
        ("k\n2025-03-04T10Z\n", "--time k --time-format %FT%HZ --timezone +01:00", "write %z", 1),
    ] {
        let (dir, load) = (Workdir::new(), format!("a.txt --key k {options} --into t.db"));
        dir.write("a.txt", text);
        assert_eq!(
            if cause.is_empty() { counts(&dir, &load)[5] } else { stops(&dir, &load, cause) },
            total,
            "{text}"
        );
    }
}

#[test]
fn a_total_is_seen_wherever_a_batch_ends_and_can_be_set_aside() {
    // A batch is 65,536 bytes of rows, which is 6,554 of these.
    for (rows, notes) in (6_552..6_556).flat_map(|rows| [(rows, 0), (rows, 1)]) {
        let dir = Workdir::new();
        let facts = String::from_iter((0..rows).map(|k| format!("{},1\n", 100_000 + k)));
        dir.write(
            "a.csv",
            format!("k,v\n{facts}Total,1\n{}", "Exported,\n".repeat(notes as usize)),
        );
        let counts = counts(&dir, "a.csv --key k --into t.csv --rejects r.jsonl");
        assert_eq!(counts[4..], [1, rows + notes]);
    }
}

#[test]
fn a_zone_s_name_is_read_as_python_reads_it() {
    let dir = Workdir::new();
    dir.write("a.csv", "k\n4/3/2025_10:51_UTC\n04/03/2025_10:51_GMT\n")
        .write("b.csv", "k\n4/3/2025_10:51_CET\n");
    let options = "--key k --time k --time-format %d/%m/%Y_%H:%M_%Z --timezone +05:00 --into t.csv";
    assert_eq!(counts(&dir, &format!("a.csv {options}"))[5], 1);
    assert!(dir.read("t.csv").ends_with(",2025-03-04 10:51:00\n"));
    dir.samekey(&format!("load b.csv {options}")).cannot_run("fits no --time-format");
}

#[test]
fn values_that_may_be_put_in_the_wrong_order_stop_the_load() {
    for target in ["t.db", "t.csv"] {
        for ([first, second], cause) in [
            (["7", "N/A"], "--number v"),
            (["none", "2025-03-04"], "--time v"),
            (["31/01/2024", "01/02/2025"], "--time-format"),
            (["v9", "v10"], "pad its numbers with zeros"),
            (["1.2.3", "TBD"], "letter by letter"),
            (["9:00 AM", "1:00 PM"], "--time-format"),
            (["2025/03/04 12:30 AM", "2025/03/04 01:30 AM"], "--time-format"),
            (["2025/03/04 10:00 +0100", "2025/03/04 09:30 +0000"], "--time-format"),
            (["12-2024", "01-2025"], "letter by letter"),
            (["January", "February"], "letter by letter"),
            (["($20.00)", "$5.00"], "letter by letter"),
            (["$-3", "$-5"], "letter by letter"),
            (["2025/03/04 09:30", "2025/03/04 10:00"], ""),
            (["b", "null"], "Leave the cell blank"),
            (["7", ""], ""),
            (["a", "b"], ""),
            (["v1", "v2"], ""),
        ] {
            let (dir, load) =
                (Workdir::new(), format!("a.csv --key k --keep max:v --into {target}"));
            dir.write("a.csv", format!("k,v\n1,{first}\n1,{second}\n"));
            assert_eq!(
                if cause.is_empty() { counts(&dir, &load)[5] } else { stops(&dir, &load, cause) },
                1
            );
        }
    }
}

#[test]
fn quotes_that_may_be_inch_marks_must_be_ruled_on() {
    let dir = Workdir::new();
    dir.write("a.tsv", "k\tsize\n1\t\"big\n2\tsmall\n3\t12\"\n")
        .write("b.tsv", "k\tnote\n1\t\"two\nlines\"\n");
    dir.samekey("load a.tsv --key k --into t.db").cannot_run("line 2: quotes join several lines");
    for ragged in ["2\tsmall\t", "2", "2\n4"] {
        dir.write("c.tsv", dir.read("a.tsv").replace("2\tsmall", ragged));
        dir.samekey("load c.tsv --key k --into t.db").cannot_run("--quote none");
    }
    dir.write("d.tsv", "k\n \"a\"\na\n");
    let total =
        |arguments: &str| counts(&dir, &format!("{arguments} --key k --into t.db --dry-run"))[5];
    assert_eq!(
        [
            "a.tsv --quote none",
            "a.tsv --quote double",
            "b.tsv",
            "d.tsv --quote none --trim --exact"
        ]
        .map(total),
        [3, 1, 1, 2]
    );
    dir.write("a.csv", dir.read("a.tsv").replace('\t', ","));
    dir.samekey("load a.csv --key k --into t.db").cannot_run("--quote none");
    assert_eq!(
        total(
            dir.write("e.csv", "k,to\nAnn,\"1 High St\nOslo, Norway\"\n")
                .path("e.csv")
                .to_str()
                .unwrap()
        ),
        1
    );
    dir.write(
        "f.csv",
        r#"k,v
1,"a 12\" pipe"
"#,
    );
    dir.samekey("load f.csv --key k --into t.db").cannot_run("with a backslash");
}
