use crate::support::{PYTHON, Ran, Workdir, in_project};

const EMPTY: &str = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a\n";

fn piped(input: &[u8]) -> Ran {
    Ran::of(&mut Workdir::new().binary("fingerprint"), input)
}

#[test]
fn both_outputs_agree_with_cpython_byte_for_byte() {
    let dir = Workdir::new();
    Ran::of(dir.command(PYTHON).arg(in_project("tests/python/bodies.py")), b"").exits(0);
    for (flag, file) in [("--canonical", "canonical.txt"), ("", "fingerprint.txt")] {
        let (ours, theirs) =
            (dir.samekey(&format!("fingerprint bodies.jsonl {flag}")).exits(0).out, dir.read(file));
        assert!(theirs.lines().count() > 6_000);
        ours.lines().zip(theirs.lines()).for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(ours.len(), theirs.len());
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_lines() {
    let utf16: Vec<u8> = "\u{feff}{}\r\n{\r\n}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for input in [b"{}{}", "\u{feff}{}\r\n\r\n{ }\r\n".as_bytes(), &utf16] {
        assert_eq!(piped(input).exits(0).out, EMPTY.repeat(2));
    }
}

#[test]
fn bad_input_is_refused_with_its_place_and_prints_nothing() {
    piped(b"{}\n{\"a\": tru}").cannot_run("standard input: line 2, column 7");
    piped(b"{}\n  [1]").cannot_run("line 2, column 3: expected a JSON object, found [1]");
    piped(b"{\"a\":\"\\ud800\"}").cannot_run("line 1, column 6");
    piped(b"{\"a\":\"\xe9\"}").cannot_run("not UTF-8");
    piped(&b"{\"a\":".repeat(100_000)).cannot_run("nested more than 256 levels deep");
    piped(&vec![b' '; (64 << 20) + 1]).cannot_run("larger than 64 MiB");
    piped(b" \n").cannot_run("holds no JSON object");
    Workdir::new().samekey("fingerprint missing.json").cannot_run("cannot read missing.json");
}
