use super::support::{LOADER, REQUESTS, Tampered, json, law_named, sampling, send};
use crate::engine::case::{Case as _, Subject};
use crate::engine::evidence::Evidence;
use crate::engine::hunt::{breaks, check, kill};
use crate::engine::mutant::MutantSet;
use crate::engine::witness::{self, Witness};
use crate::jobs::replay::Saved;
use crate::labs::LABS;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::requests::case::{Case, Op, Part};
use crate::value::data::Data;

fn mutant(id: &str) -> Box<dyn Subject<Case>> {
    let mut mutants = REQUESTS.mutants.iter().flat_map(MutantSet::mutants);
    (REQUESTS.subject)(Some(&mutants.find(|mutant| mutant.id == id).unwrap().rust))
}

fn key(text: &str) -> Case {
    Case::from([Op::ValidKey { value: Data::text(text) }])
}

#[test]
fn a_check_counts_the_cases_that_it_ran_and_stops_at_the_first_fault() {
    let unjudged = Case::from([Op::Again { call: 0 }]);
    let cases = [key("a"), unjudged, key("b"), key(&"z".repeat(100)), key("c")];
    let law = law_named("key-too-long");
    let hunted = check(REQUESTS.steps, law, cases.clone(), &mut *mutant("key-length-128"));
    assert_eq!((hunted.ran, hunted.found.unwrap().case), (3, key(&"a".repeat(65))));
    let hunted = check(REQUESTS.steps, law, cases, &mut *(REQUESTS.subject)(None));
    assert_eq!((hunted.ran, hunted.found.is_none()), (4, true));
}

#[test]
fn a_fault_that_is_another_law_s_is_referred_to_it_and_never_to_the_simplest() {
    let found = |drawn_for, case: Case, subject: &mut dyn Subject<Case>| {
        check(REQUESTS.steps, law_named(drawn_for), [case], subject).found.unwrap().law.name
    };
    assert_eq!(found("key-plain", key(""), &mut *mutant("key-empty-accepted")), "key-not-empty");
    let mute = |_: &Op, seen: &mut Observation| seen.outcome = Outcome::Returned(Data::Null);
    let mute = &mut Tampered((REQUESTS.subject)(None), mute);
    assert_eq!(found("key-plain", key("word"), mute), "key-plain");
    assert_eq!(found("key-not-empty", key("word"), mute), "key-accepted");
    assert_eq!(found("execute-replays", key("word"), mute), "key-accepted");
    assert_eq!(
        found("execute-replays", Case::from([Op::Read { store: 0 }]), mute),
        "execute-stores"
    );
}

#[test]
fn a_fault_that_the_control_shows_too_lies_elsewhere() {
    let request = send("a", "{}", "[]");
    let case = Case::from([request.clone(), Op::Edit { call: 0, part: Part::Result }, request]);
    let found = |id| breaks(law_named("execute-gives-copies"), &case, &mut *mutant(id));
    assert!(found("replayed-by-reference").is_some());
    assert!(found("action-on-replay").is_none());
}

#[test]
fn a_mutant_that_survives_its_own_step_is_hunted_in_the_others() {
    let [own, other] = [2, 1]
        .map(|step| kill(REQUESTS.steps, step, sampling(1, 8), &mut *mutant("unsorted-keys")));
    assert!(0 < own.ran && own.ran < other.ran);
    let [own, other] = [own, other].map(|hunted| hunted.found.unwrap());
    assert_eq!([own.law.name, other.law.name], ["canonical-sorted"; 2]);
    assert_eq!(other.case.describe(), r#"canonical({"b": 0, "a": 0})"#);
    let survived = kill(LOADER.steps, 1, sampling(1, 8), &mut *(LOADER.subject)(None));
    assert!(survived.found.is_none() && survived.ran > 12);
}

#[test]
fn evidence_reads_as_plain_lines_and_its_witness_reads_back() {
    let law = law_named("key-not-empty");
    let counterexample = breaks(law, &key(""), &mut *mutant("key-empty-accepted")).unwrap();
    let evidence = Evidence::of(counterexample, REQUESTS.write_test);
    assert_eq!(
        evidence.plain(),
        "key-not-empty: The empty string is a ValueError.\n\
         input     valid_key(\"\")\nexpected  ValueError\nobserved  \"\"\n"
    );
    let saved = evidence.witness.json();
    assert_eq!(
        (witness::law_of(&saved).unwrap(), witness::case_of(&saved, |case| case).unwrap()),
        (law.name.to_owned(), key(""))
    );
}

#[test]
fn a_witness_that_can_show_nothing_is_refused_with_the_cause() {
    let saved = |case: Case| Witness::new("key-plain", &case).json();
    let table = [
        (saved(key("a")).replace(": 1", ": 2"), "version 2"),
        (saved(key("a")).replace("key-plain", "key"), "no law is named"),
        (saved([Op::Read { store: 0 }].into()), "calls none"),
        (saved(key("a")).replace("valid_key", "kept"), "unknown variant `kept`"),
        (
            saved([Op::Canonical { body: json("{}") }, Op::Again { call: 5 }].into()),
            "does not judge",
        ),
        ("[]".to_owned(), "not a witness"),
    ];
    for (witness, cause) in table {
        assert!(
            Saved::read(LABS, "file", &witness).err().unwrap().to_string().contains(cause),
            "{cause}"
        );
    }
}
