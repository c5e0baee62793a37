use std::fs;
use std::path::Path;

use crate::fuzzing;

/// Each input that a fuzzer has found a fault with is among them.
#[test]
fn what_the_fuzz_targets_assert_holds_on_their_seeds() {
    type Target = fn(&[u8]);
    let targets: [(&str, Target); 6] = [
        ("json", fuzzing::json),
        ("replies", fuzzing::replies),
        ("witness", fuzzing::witness),
        ("notebook", fuzzing::notebook),
        ("delimited", fuzzing::delimited),
        ("times", fuzzing::times),
    ];
    for (name, target) in targets {
        let seeds =
            fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name));
        assert!(
            seeds.unwrap().map(|seed| target(&fs::read(seed.unwrap().path()).unwrap())).count() > 0
        );
    }
}
