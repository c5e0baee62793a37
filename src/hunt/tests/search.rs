use crate::case::{Case, Data, Observation, Op, Outcome, Part};
use crate::hunt::evidence::Evidence;
use crate::hunt::kill::kill;
use crate::hunt::witness::Witness;
use crate::hunt::{Draw, Finding, check};
use crate::mutations;
use crate::script::brief;
use crate::subject::Subject;
use crate::testing::{Tampered, json, law_named, reference, send};

fn mutant(id: &str) -> Box<dyn Subject> {
    mutations::find(id).unwrap().subject()
}

fn key(text: &str) -> Case {
    Case::from([Op::ValidKey { value: Data::text(text) }])
}

#[test]
fn a_check_counts_the_cases_that_it_ran_and_stops_at_the_first_fault() {
    let unjudged = Case::from([Op::Again { call: 0 }]);
    let cases = [key("a"), unjudged, key("b"), key(&"z".repeat(100)), key("c")];
    let law = law_named("key-too-long");
    let (ran, finding) = check(law, cases.clone(), &mut *mutant("key-length-128"));
    assert_eq!((ran, finding.unwrap().case), (3, key(&"a".repeat(65))));
    let (ran, finding) = check(law, cases, &mut *reference(1));
    assert_eq!((ran, finding.is_none()), (4, true));
}

#[test]
fn a_fault_that_is_another_law_s_is_referred_to_it_and_never_to_the_simplest() {
    let found = |drawn_for, case: Case, subject: &mut dyn Subject| {
        check(law_named(drawn_for), [case], subject).1.unwrap().law.name
    };
    assert_eq!(found("key-plain", key(""), &mut *mutant("key-empty-accepted")), "key-not-empty");
    let mute = |_: &Op, seen: &mut Observation| seen.outcome = Outcome::Returned(Data::Null);
    let mute = &mut Tampered(reference(1), mute);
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
    let breaks = |id| Finding::of(law_named("execute-gives-copies"), &case, &mut *mutant(id));
    assert!(breaks("replayed-by-reference").is_some());
    assert!(breaks("action-on-replay").is_none());
}

#[test]
fn a_mutant_that_survives_its_own_step_is_hunted_in_the_others() {
    let draw = Draw { seed: 1, cases: 8 };
    let [own, other] = [2, 1].map(|step| kill(step, draw, &mut *mutant("unsorted-keys")).unwrap());
    assert_eq!([own.finding.law.name, other.finding.law.name], ["canonical-sorted"; 2]);
    assert!(0 < own.cases && own.cases < other.cases);
    assert_eq!(brief(&other.finding.case), r#"canonical({"b": 0, "a": 0})"#);
    assert!(kill(9, draw, &mut *reference(9)).is_none());
}

#[test]
fn evidence_reads_as_plain_lines_and_its_witness_reads_back() {
    let law = law_named("key-not-empty");
    let finding = Finding::of(law, &key(""), &mut *mutant("key-empty-accepted")).unwrap();
    let evidence = Evidence::of(&finding);
    assert_eq!(
        evidence.plain(),
        "key-not-empty: The empty string is a ValueError.\n\
         input     valid_key(\"\")\nexpected  ValueError\nobserved  \"\"\n"
    );
    assert!(Witness::read(&evidence.witness.json()).unwrap() == (law, key("")));
}

#[test]
fn a_witness_that_can_show_nothing_is_refused_with_the_cause() {
    let saved = |case: Case| Witness::new(law_named("key-plain"), &case).json();
    let table = [
        (saved(key("a")).replace(": 1", ": 2"), "version 2"),
        (saved(key("a")).replace("key-plain", "key"), "no law is named"),
        (saved([Op::Read { store: 0 }].into()), "calls none"),
        (saved([Op::Kept { store: 0 }].into()), "the other lesson"),
        (
            saved([Op::Canonical { body: json("{}") }, Op::Again { call: 5 }].into()),
            "does not judge",
        ),
        ("[]".to_owned(), "not a witness"),
    ];
    for (witness, cause) in table {
        assert!(Witness::read(&witness).err().unwrap().to_string().contains(cause), "{cause}");
    }
}
