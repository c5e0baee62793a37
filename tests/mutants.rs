//! The mutants that this build's features compile in: just those, each killed, each one fragment.

use samekey::harness::{Laws, mutant, mutant_ids};
use samekey::lab::{Lab, Records, Request, Value};

macro_rules! worksheet {
    ($($feature:literal $step:literal),*) => {
        [$(($feature, cfg!(feature = $feature), $step)),*]
    };
}

const WORKSHEET: [(&str, bool, u8); 8] = worksheet![
    "mutant-key-length-128" 1,
    "mutant-unsorted-keys" 2,
    "mutant-sha512-fingerprint" 3,
    "mutant-lowercased-path" 4,
    "mutant-conflict-replayed" 5,
    "mutant-stored-by-reference" 6,
    "mutant-replayed-by-reference" 7,
    "mutant-action-on-replay" 8
];

fn compiled_in() -> Vec<(&'static str, u8)> {
    let present = WORKSHEET.into_iter().filter(|(_, is_on, _)| *is_on);
    present.map(|(feature, _, step)| (&feature["mutant-".len()..], step)).collect()
}

#[test]
fn each_feature_adds_its_own_variant_and_no_other() {
    let expected: Vec<_> = compiled_in().into_iter().map(|(id, _)| id).collect();
    let (worksheet, field): (Vec<_>, Vec<_>) = mutant_ids()
        .partition(|id| WORKSHEET.iter().any(|(feature, ..)| *feature == format!("mutant-{id}")));
    assert_eq!(worksheet, expected);
    assert_eq!(field.len() >= 35, cfg!(feature = "mutants-field"));
    assert_eq!(field.is_empty(), !cfg!(feature = "mutants-field"));
}

#[test]
fn a_worksheet_mutant_breaks_its_own_step_and_none_before_it() {
    for (id, own) in compiled_in() {
        let breaks =
            |step: &u8| Laws::default().cases(12).check(*step, || mutant(id).unwrap()).is_err();
        assert_eq!((1..=8).find(breaks), Some(own), "{id}");
    }
}

#[test]
fn a_worksheet_file_is_the_reference_with_one_fragment_changed() {
    let read = |path: &str| {
        std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let squeezed = |code: &str| code.replace([' ', '\n', ','], "");
    let reference = squeezed(&read("src/labs/requests/reference/steps.rs"));
    for (feature, ..) in WORKSHEET {
        let source = read(&format!(
            "mutations/worksheet/{}.rs",
            feature["mutant-".len()..].replace('-', "_")
        ));
        let heading: Vec<_> = source.split('`').collect();
        let function = &source[source.find("\nfn ").unwrap()..];
        let (before, after) = function.rsplit_once(heading[1]).unwrap();
        assert!(!reference.contains(&squeezed(function)), "{feature}");
        assert!(reference.contains(&squeezed(&[before, heading[3], after].concat())), "{feature}");
    }
}

#[test]
fn a_copy_fault_really_aliases_and_execute_feels_it() {
    for (id, _) in compiled_in() {
        let (lab, mut records, response) = (mutant(id).unwrap(), Records::new(), Value::list([]));
        let request = Request::new("a", "POST", "/", "a", Value::dict([]));
        let result = lab.execute(&mut records, &request, &mut || Ok(response.clone())).unwrap();
        let stored = records.values().next().unwrap().response.id();
        assert_eq!(stored == response.id(), id == "stored-by-reference", "{id}");
        assert_eq!(stored == result.id(), id == "replayed-by-reference", "{id}");
    }
}

#[test]
#[should_panic = "at least one case"]
fn laws_refuse_to_pass_on_no_cases() {
    let _ = Laws::default().cases(0);
}
