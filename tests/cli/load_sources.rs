use crate::load::counts;
use crate::support::Workdir;

const CLEAN: &str = "id,name\n1,\"Zoë, Z\"\n2,b\n1,c\n";

fn loaded(bytes: impl AsRef<[u8]>, options: &str) -> String {
    let dir = Workdir::new();
    assert_eq!(
        counts(dir.write("e.csv", bytes), &format!("e.csv --key id --into t.csv {options}")),
        [3, 2, 0, 1, 0, 2]
    );
    dir.read("t.csv").to_lowercase()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    std::io::Write::write_all(&mut packed, text.as_bytes()).unwrap();
    packed.finish().unwrap()
}

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, options: &str, cause: &str) {
    let dir = Workdir::new();
    dir.write(name, bytes)
        .samekey(&format!("load {name} --key id --into t.db {options}"))
        .cannot_run(cause);
    assert_eq!(std::fs::read_dir(dir.path("")).unwrap().count(), 1);
}

#[test]
fn a_file_as_people_save_it_gives_the_clean_file_s_result() {
    let utf16: Vec<u8> = "\u{feff}id\tname\r\n1\tZoë, Z\r\n2\tb\r\n1\tc"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let saved = [
        loaded(format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")), ""),
        loaded(CLEAN.replace('\n', "\r"), ""),
        loaded("ID ; Name\n1;Zoë, Z\n;\n\n2;b\n1;c", ""),
        loaded(CLEAN.replace('\n', ",,\n"), ""),
        loaded(utf16, ""),
        loaded(format!("Export\n\n{CLEAN}"), "--skip 2"),
        loaded(b"id,name\n1,\"Zo\xeb, Z\"\n2,b\n1,c\n", "--encoding windows-1252"),
        loaded("id:name\n1:Zoë, Z\n2:b\n1:c", "--delimiter :"),
        loaded(format!("Events, March\n\n{CLEAN}"), ""),
        loaded(format!("Export\r\nof March\r\n{CLEAN}"), ""),
        loaded("\"sep=:\"\r\nid:name\n1:Zoë, Z\n2:b\n1:c", ""),
        loaded("sep=^\nExport^March\nid^name\n1^Zoë, Z\n2^b\n1^c", "--skip 2"),
        loaded("id; \"name\"\n1; Zoë, Z \n2; \"b\"\n 1; c", "--trim"),
        loaded([gzip(&CLEAN[..9]), gzip(&CLEAN[9..])].concat(), ""),
        loaded(
            [&CLEAN[..9], &CLEAN[9..]]
                .map(|part| zstd::encode_all(part.as_bytes(), 1).unwrap())
                .concat(),
            "",
        ),
    ];
    assert_eq!(saved, [(); 15].map(|()| loaded(CLEAN, "")));
}

#[test]
fn what_is_ambiguous_or_bad_names_its_place_and_its_cure_and_leaves_nothing() {
    refused("e.csv", format!("Export,March\n{CLEAN}"), "", "pass --skip 1");
    refused("e.csv", "field,value\nid,7\n", "", "line 1 has no key column \"id\"");
    refused("e.csv.gz", &gzip(CLEAN)[..30], "", "gzip data cannot be unpacked");
    refused("e.tsv", "id\tv\n1\t\"Alive\" (demo)\n", "", "--quote none");
    refused(
        "e.csv",
        "ident,name\n1,2",
        "",
        "no key column \"id\"; the columns are \"ident\", \"name\"",
    );
    refused("e.csv", "ID,Id\n1,2", "", "could mean \"ID\" or \"Id\"");
    refused("e.jsonl", "{\"ID\":1}\n{\"ID\":1,\"id\":7}", "", "could mean \"ID\" or \"id\"");
    refused("e.csv", "id, v, w\n1, \"a, b\",", "--trim", "column v: a quote after a space");
    refused("e.tar.gz", gzip(&format!("{:\0<257}ustar", "e.csv")), "", "a tar archive");
    refused("e.csv", "id,v,id\n1,2,3", "", "two columns are named");
    refused(
        "e.csv",
        b"id,v\r\n\r\n1,\"a\r\nb\"\r\n2,\xeb",
        "",
        "e.csv: line 5, column v: the value is not UTF-8",
    );
    refused("e.csv", "id,v\n1,\"open\n2,b\n", "", "line 2, column v: a quote is not closed");
    refused("e.csv", "id,v\n1,\"open\n2,\"b\"\n", "", "line 2, column v: a quote");
    refused(
        "e.csv",
        "id,v\n1,\"open\n2,b\n",
        "--rejects bad.jsonl",
        "where the row ends is not known",
    );
    refused("e.csv", format!("\u{feff}{CLEAN}").repeat(2), "", "the header is repeated");
    refused("e.csv", "id,v,v\n1,2,3", "--keep max:v", "two columns are named");
    refused("e.csv", CLEAN, "--skip 9", "leaves nothing");
    refused("e.csv", CLEAN, "--report json=t.db", "would overwrite");
    refused("e.csv", "id,v\n1\n", "", "line 2, column v: the row has 1 cells");
    refused("e.csv", "id,v\n1,2,3\n", "", "line 2, column 3");
    refused("e.csv", CLEAN.repeat(2), "", "line 5, column id: the header is repeated");
    refused("e.csv", "id,at\n1,01/02/2025\n", "--time at", "--time-format");
    refused("e.csv", CLEAN, "--keep max:nme", "there is no column \"nme\"");
    refused(
        "e.csv",
        format!("id\n\"{}", "a\n".repeat(5 << 20)),
        "",
        "line 2: a record of more than 8 MiB",
    );
    refused("e.jsonl", "{\"id\": 1}\n\n{\"id\": 2,}", "", "line 3, column 10");
    refused(
        "e.jsonl",
        "{\"v\": 1}",
        "",
        "column id: this key column is missing; the row's columns are \"v\"",
    );
    refused("e.jsonl", "{\"id\":\n1}", "", "one whole object on each line");
    refused(
        "e.json",
        "[{\"id\": 1},\n{\"id\": 2}",
        "",
        "line 2: the file ends before its array does",
    );
    refused("e.json", "[{\"id\": 1}\n{\"id\": 2}]", "", "line 2: this is not JSON");
    refused("e.json", "[{\"id\": 1 2}]", "", "line 1, column");
    refused("e.json", "[{\"id\": 1},\n\n7]", "", "line 3, column 1");
    refused("e.jsonl", format!("{{\"id\": {}", "[".repeat(100_000)), "", "nested more than");
}

#[test]
fn bad_rows_are_set_aside_whole_up_to_the_limit() {
    let dir = Workdir::new();
    dir.write("e.csv", b"id,v\n1,a\nx,\"b\nc\"\n2,\xeb\n");
    let options = "e.csv --key id --number id --into t.db --rejects bad.jsonl";
    dir.samekey(&format!("load {options} --max-rejects 1")).cannot_run("--max-rejects");
    assert!(!dir.path("t.db").exists() && !dir.path("bad.jsonl").exists());
    assert_eq!(counts(&dir, options), [3, 1, 0, 0, 2, 1]);
    let rejects: Vec<serde_json::Value> =
        dir.read("bad.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        (&rejects[0]["row"], &rejects[0]["line"], &rejects[1]["row_hex"]),
        (&"x,\"b\nc\"".into(), &3.into(), &"322ceb".into())
    );
}

#[test]
fn an_array_gives_the_rows_of_its_json_lines_however_it_is_laid_out() {
    let rows =
        [serde_json::json!({"id": 1, "v": {"a": [1, "] ,\"} \\"]}}), serde_json::json!({"id": 2})];
    let array = serde_json::json!(rows);
    let [lines, pretty] =
        [format!("{}\n{}", rows[0], rows[1]), format!("{:#}\n{:#}", rows[0], rows[1])];
    let stored =
        [lines, pretty, format!("{array}"), format!("{array:#}\n[]").replace('\n', "\r\n")].map(
            |text| {
                let dir = Workdir::new();
                counts(dir.write("e.json.gz", gzip(&text)), "e.json.gz --key id --into t.jsonl");
                dir.read("t.jsonl")
            },
        );
    assert!(
        stored.iter().all(|text| *text == stored[0] && text.lines().count() == 2),
        "{stored:?}"
    );
}

#[test]
fn a_repeated_name_is_numbered_without_taking_another_column_s() {
    let dir = Workdir::new();
    counts(dir.write("e.csv", "id,v,v,v_2,V\n1,a,b,c,d\n"), "e.csv --key id --into t.db");
    assert_eq!(crate::load::query(&dir, "SELECT v || v_3 || v_2 || V_4 FROM facts"), ["abcd"]);
}

#[test]
fn a_rejected_row_adds_no_column() {
    let dir = Workdir::new();
    dir.write("e.jsonl", "{\"id\": 1}\n{\"id\": \"x\", \"stray\": 1}\n{\"id\": 2, \"v\": 3}\n");
    let options = "e.jsonl --key id --number id --into t.csv --rejects bad.jsonl";
    assert_eq!(counts(&dir, options), [3, 2, 0, 0, 1, 2]);
    assert_eq!(dir.read("t.csv").lines().next(), Some("fact_key,id,v"));
}
