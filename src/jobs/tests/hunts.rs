use crate::engine::lab::{AnyLab, Lab};
use crate::engine::mutant::{Fragment, MutantSet};
use crate::jobs::hunt::hunt;
use crate::labs::requests::case::Case;
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::labs::tests::support::{REQUESTS, sampling};
use crate::report::{self, terminal::uncoloured};

const EQUIVALENT: Mutant = Mutant {
    id: "copied-twice",
    summary: "The response is copied twice, which no caller can tell.",
    python: Fragment { right: "", broken: "" },
    rust: Replacement::Replay(|record| steps::replay(record).deep_copy()),
};
const OBVIOUS: Mutant =
    Mutant { id: "obvious", rust: Replacement::Replay(|_| "wrong".into()), ..EQUIVALENT };
static LAB: Lab<Case, Replacement> = Lab {
    mutants: &[MutantSet { name: "own", summary: "", lists: &[&[EQUIVALENT, OBVIOUS]] }],
    ..REQUESTS
};

#[test]
fn a_mutant_that_cannot_be_killed_survives() {
    let hunt = hunt(&[&LAB], &LAB.mutants(), sampling(1, 8), false).unwrap();
    assert_eq!(hunt.percent(false), 50.0);
    assert!(uncoloured(&hunt.text(false)).contains("1 of 2 mutants killed; 1 survived."));
    assert_eq!(hunt.junit().matches("<failure message=\"survived\">").count(), 1);
    let json: serde_json::Value = serde_json::from_str(&report::json(&hunt)).unwrap();
    let survivor = json["mutants"][0].as_object().unwrap();
    assert_eq!(survivor["status"], "survived");
    assert_eq!(survivor["killed_by"], serde_json::json!([]));
    assert!(survivor["witness"].is_null() && survivor["cases_to_kill"].is_null());
}

#[test]
fn a_faulty_reference_is_an_error() {
    static FAULTY: Lab<Case, Replacement> =
        Lab { subject: |_| (REQUESTS.subject)(Some(&OBVIOUS.rust)), ..LAB };
    let error = hunt(&[&FAULTY], &FAULTY.mutants(), sampling(1, 8), false).err().unwrap();
    assert!(error.to_string().contains("the reference breaks replay-returns"));
}

#[test]
fn a_hunt_with_no_mutants_is_an_error() {
    assert!(
        hunt(&[&LAB], &[], sampling(1, 8), false).err().unwrap().to_string().contains("no mutants")
    );
}
