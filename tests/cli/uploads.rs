//! Archives, and which of several files is the answer.

use std::io::Write;

use crate::support::{LAB, Workdir, by_id, edited, graded, samekey};

fn tarred(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        // `set_path` would refuse the names that are under test.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        tar.append(&header, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(bytes).unwrap();
    gzip.finish().unwrap()
}

#[test]
fn a_tar_file_is_opened_as_a_zip_is() {
    let tar = tarred(&[("./work/._lab.py", b"def valid_key("), ("./work/lab.py", LAB.as_bytes())]);
    let dir = Workdir::new();
    dir.write("class/a.tar.gz", gzipped(&tar))
        .write("class/b/x.TGZ", gzipped(&tar))
        .write("class/c.tar.gz", &tar);
    dir.write("class/d.tgz", &gzipped(&tar)[..200])
        .write("class/e.tar", tarred(&[("../lab.py", LAB.as_bytes())]));
    let grades =
        by_id(&dir.samekey("grade-class class --through 1 --cases 1 --format json").exits(0));
    let told = grades.iter().map(|(id, grade)| {
        format!("{id} {} {}", grade["status"].as_str().unwrap(), grade["score"])
    });
    assert_eq!(
        Vec::from_iter(told),
        ["a graded 10", "b graded 10", "c graded 10", "d refused 0", "e refused 0"]
    );
    dir.samekey("grade class/a.tar.gz --through 1 --cases 1").exits(0);
}

#[test]
fn the_file_that_the_student_means_is_graded_and_the_others_are_named() {
    let dir = Workdir::new();
    dir.samekey("new . --lang python").exits(0);
    let (own, other) = (edited(LAB, &[("{1,64}", "{1,128}")]), format!("{LAB}# mine"));
    let reference = samekey("show unsorted-keys --only python-lab")
        .out
        .replace("sort_keys=False", "sort_keys=True");
    let files = [
        ("a/lab.py", &own),
        ("a/lab_old.py", &other),
        ("a/solution.py", &other),
        ("b/Lab.py", &own),
        ("b/given/lab.py", &other),
        ("c/lab.py", &(dir.read("lab.py") + "# A. Student")),
        ("c/mine.py", &own),
        ("d/mine.py", &own),
        ("d/mine - Copy.py", &other),
        ("d/answers.py", &reference),
        ("e/old/lab.py", &other),
        ("e/new/lab.py", &own),
        ("f/lab.py", &dir.read("lab.py")),
        ("f/given.py", &reference),
    ];
    let grades =
        graded(files.map(|(name, source)| (name, source.clone())), "--through 1 --cases 1");
    let chosen = grades.values().map(|grade| grade["file"].as_str().unwrap());
    assert_eq!(
        Vec::from_iter(chosen),
        ["lab.py", "Lab.py", "mine.py", "mine.py", "new/lab.py", "lab.py"]
    );
    assert_eq!(grades["b"]["notes"][0], "Lab.py was graded, and not given/lab.py.");
}
