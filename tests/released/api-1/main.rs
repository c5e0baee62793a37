//! A program written against 0.1.0. It names every public item, so that a rename or a changed
//! signature stops it compiling. It is never edited.

use std::collections::BTreeMap;
use std::error::Error as StdError;
use std::fmt::Debug;
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{fs, io};

use samekey::facts::{Keep, Recipe, RuleError};
use samekey::harness::{BrokenLaws, Laws, UnknownMutant, mutant, mutant_ids};
use samekey::lab::{
    self, Action, ActionError, Dict, Integer, Lab, List, ParseError, Place, Reference, Request,
    Value, spell_float,
};
use samekey::load::{Load, LoadError, Summary};
use samekey::{Error, ExecuteError, MAX_DEPTH, Record, Records, State};
use serde_json::{Value as Json, json};

#[cfg(all(
    feature = "default",
    not(all(
        feature = "facts",
        feature = "load",
        feature = "harness",
        feature = "cli",
        feature = "mutants-worksheet",
        feature = "mutants-field",
        feature = "mutants-loader",
        feature = "mutant-key-length-128",
        feature = "mutant-unsorted-keys",
        feature = "mutant-sha512-fingerprint",
        feature = "mutant-lowercased-path",
        feature = "mutant-conflict-replayed",
        feature = "mutant-stored-by-reference",
        feature = "mutant-replayed-by-reference",
        feature = "mutant-action-on-replay",
    ))
))]
compile_error!("a feature of 0.1.0 has gone, or is no longer on by default");

/// The fingerprint of `{}`.
const EMPTY: &str = "44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a";

macro_rules! implement {
    ($bounds:tt: $($type:ty),+) => { $(implement!(@one $bounds $type);)+ };
    (@one [$($bounds:tt)+] $type:ty) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            check::<$type>();
        };
    };
}

implement!([Send + Sync + Unpin + 'static]: Load, LoadError, BrokenLaws, Recipe);
implement!([Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static]:
    Error, ExecuteError, ActionError, Record, Records, State, Request, Reference, ParseError, Value,
    List, Dict, Integer, Place<'static>, Keep, Recipe, RuleError, Summary, Laws, UnknownMutant);
implement!([Clone + Debug + Eq]: Error, ExecuteError, ExecuteError<u8>, ActionError, State,
    ParseError, Value, Integer, Keep, RuleError, Summary, UnknownMutant);
implement!([Clone + Debug]: Request, Recipe);
implement!([Debug + Eq]: Record);
implement!([Copy + Debug]: State, Reference, Place<'static>, Laws);
implement!([Clone + Default]: Reference, List, Dict, Keep, Summary, Laws);
implement!([Hash]: Integer);
implement!([serde::Serialize]: Summary);
implement!([serde::ser::Error]: Error);
implement!([StdError]: Error, ExecuteError, ExecuteError<io::Error>, ActionError, ParseError,
    RuleError, LoadError, BrokenLaws, UnknownMutant);

// Each of these has two paths.
const _: fn(lab::Error) -> Error = |same| same;
const _: fn(lab::ExecuteError) -> ExecuteError<ActionError> = |same| same;
const _: fn(lab::Record) -> Record = |same| same;
const _: fn(lab::Records) -> BTreeMap<String, Record> = |same| same;
const _: fn(lab::State) -> State = |same| same;

#[test]
fn the_eight_functions() {
    let valid_key: fn(&str) -> Result<&str, Error> = samekey::valid_key;
    assert_eq!(valid_key("k-1"), Ok("k-1"));
    let text: Result<String, Error> = samekey::canonical(&json!({"b": 0.00001, "a": "é"}));
    assert_eq!(text.unwrap(), r#"{"a":"é","b":1e-05}"#);
    let digest: Result<String, Error> = samekey::fingerprint(&BTreeMap::<String, u8>::new());
    assert_eq!(digest.unwrap(), EMPTY);
    let scope: Result<String, Error> = samekey::scoped_key("t", "post", "/A", "k");
    assert_eq!(scope.unwrap(), r#"["t","POST","/A","k"]"#);

    let mut records = Records::new();
    let classify: fn(Option<&Record>, &str) -> State = samekey::classify;
    let stored: Result<(), Error> = samekey::remember(&mut records, "s", "d", &[1, 2][..]);
    assert_eq!(stored, Ok(()));
    let states = [("x", "d"), ("s", "d"), ("s", "e")].map(|(key, digest)| {
        // No wildcard: a new variant would break such a match.
        match classify(records.get(key), digest) {
            State::New => 0,
            State::Replay => 1,
            State::Conflict => 2,
        }
    });
    assert_eq!(states, [0, 1, 2]);
    let replay: fn(&Record) -> Result<Json, Error> = samekey::replay;
    assert_eq!(replay(&records["s"]), Ok(json!([1, 2])));

    // The action may be `FnOnce`, and its error any type.
    let mut pay = |key, amount: u8, reply: Result<Json, u8>| -> Result<Json, ExecuteError<u8>> {
        let body = json!({"amount": amount});
        samekey::execute(&mut records, "t", "POST", "/pay", key, &body, move || reply)
    };
    assert_eq!(pay("k", 5, Err(7)), Err(ExecuteError::Action(7)));
    assert_eq!(pay("k", 5, Ok(json!(1))), Ok(json!(1)));
    assert_eq!(pay("k", 5, Ok(json!(2))), Ok(json!(1)));
    assert!(matches!(pay("k", 6, Ok(json!(3))), Err(ExecuteError::Refused(Error::Conflict(_)))));
}

#[test]
fn each_refusal_has_its_variant() {
    let limit: usize = MAX_DEPTH;
    assert_eq!(limit, 256);
    let mut records = Records::new();
    samekey::remember(&mut records, "s", "d", "text").unwrap();
    let cycle = Value::dict([]);
    cycle.set("self", cycle.clone());
    let deep = (0..limit).fold(json!({}), |inner, _| json!({"a": inner}));
    let errors = [
        samekey::valid_key("").unwrap_err(),
        samekey::scoped_key("t", "GET", "a", "k").unwrap_err(),
        samekey::canonical("text").unwrap_err(),
        samekey::fingerprint(&[1][..]).unwrap_err(),
        samekey::canonical(&BTreeMap::from([("a", f64::NAN)])).unwrap_err(),
        Reference.canonical(&cycle).unwrap_err(),
        samekey::canonical(&deep).unwrap_err(),
        samekey::remember(&mut records, "s", "d", &()).unwrap_err(),
    ];
    assert!(matches!(
        errors,
        [
            Error::InvalidKey(_),
            Error::InvalidPath(_),
            Error::NotAnObject(_),
            Error::NotAnObject(_),
            Error::NotJson(_),
            Error::Cycle,
            Error::TooDeep,
            Error::AlreadyStored(_),
        ]
    ));
    let with_text: [fn(String) -> Error; 6] = [
        Error::InvalidKey,
        Error::InvalidPath,
        Error::NotAnObject,
        Error::NotJson,
        Error::AlreadyStored,
        Error::Conflict,
    ];
    assert!(with_text.iter().all(|make| make("xyz".to_owned()).to_string().contains("xyz")));

    let failed = ActionError("KeyError".to_owned());
    assert!(failed.to_string().contains(&failed.0));
    for error in [ExecuteError::from(Error::Cycle), ExecuteError::Action(failed)] {
        let inner = match &error {
            ExecuteError::Refused(inner) => inner.to_string(),
            ExecuteError::Action(inner) => inner.to_string(),
        };
        assert_eq!(error.to_string(), inner);
    }
}

#[test]
fn values() {
    let made = [
        Value::Null,
        Value::Bool(true),
        Value::Int(Integer::from(1_i128)),
        Value::Float(1.0_f64),
        Value::Str(Arc::<str>::from("a")),
        Value::List(List::default()),
        Value::Dict(Dict::default()),
        Value::Other(Arc::<str>::from("set")),
    ];
    let kinds = made.each_ref().map(|value| match value {
        Value::Null => 0,
        Value::Bool(_) => 1,
        Value::Int(_) => 2,
        Value::Float(_) => 3,
        Value::Str(_) => 4,
        Value::List(_) => 5,
        Value::Dict(_) => 6,
        Value::Other(_) => 7,
    });
    assert_eq!(kinds, [0, 1, 2, 3, 4, 5, 6, 7]);
    assert_eq!([Value::from(true), 1.into(), 1.0.into(), "a".into()], made[1..5]);
    assert_eq!([Value::from(1_i32), Value::from(1_i64)], [Value::from(1_i128), made[2].clone()]);
    assert_eq!(Value::from("a".to_owned()).as_str(), Some("a"));
    assert_ne!(made[2], made[3]);

    let value = Value::dict(vec![("b", Value::list(vec![1.into()])), ("a", Value::Null)]);
    let (alias, copy): (Value, Value) = (value.clone(), value.deep_copy());
    value.at("b").push(2.into());
    value.at(Place::Name("b")).set(0_usize, 3.into());
    value.set(Place::from("a"), value.at("b").at(Place::Index(1)));
    let json: Result<Json, Error> = alias.to_json();
    assert_eq!(json, Ok(json!({"a": 2, "b": [3, 2]})));
    let from: Result<Value, Error> = Value::from_serialize(&json!({"a": null, "b": [1]}));
    assert_eq!(from.as_ref(), Ok(&copy));
    assert_eq!(Value::from_serialize("a"), Ok("a".into()));
    let ids: [Option<usize>; 4] = [&value, &alias, &copy, &made[0]].map(Value::id);
    assert!(ids[0] == ids[1] && ids[0] != ids[2] && ids[3].is_none());
    let brief: String = Value::from("a".repeat(1_000)).brief();
    assert!(brief.contains("aaa") && brief.len() < 1_000);
    let lengths = [Place::from(2_usize), Place::from("abc")].map(|place| match place {
        Place::Index(index) => index,
        Place::Name(name) => name.len(),
    });
    assert_eq!(lengths, [2, 3]);
}

#[test]
fn lists_dicts_and_numbers() {
    let list = List::from_iter([Value::Null]);
    list.clone().push(true.into());
    let (items, item): (Vec<Value>, Option<Value>) = (list.items(), list.get(2_usize));
    assert_eq!((items, item), (vec![Value::Null, true.into()], None));

    let dict = Dict::from_iter([("b".to_owned(), Value::Null)]);
    dict.insert("a", 1.into());
    dict.insert(Arc::<str>::from("b"), 2.into());
    let members: Vec<(Arc<str>, Value)> = dict.members();
    assert_eq!(members, [("b".into(), 2.into()), ("a".into(), 1.into())]);
    assert_eq!(dict.get("a"), Some(1.into()));

    let digits = "-340282366920938463463374607431768211457";
    let big: Integer = Integer::parse(digits).unwrap();
    assert_eq!((big.as_str(), big.to_string()), (digits, digits.to_owned()));
    assert_eq!(Integer::parse("01"), None);
    assert_eq!([1e16, f64::NAN].map(spell_float), [Some("1e+16".to_owned()), None]);

    assert_eq!(digits.parse(), Ok(Value::Int(big)));
    let error: ParseError = "[\n ?".parse::<Value>().unwrap_err();
    let (line, column, problem): (usize, usize, &String) =
        (error.line, error.column, &error.problem);
    assert_eq!((line, column), (2, 2));
    assert!(error.to_string().contains(problem));
}

/// Implements the eight methods and no other, so a new one without a default would break it.
struct Own<L>(L);

impl<L: Lab> Lab for Own<L> {
    fn valid_key(&self, value: &Value) -> Result<String, Error> {
        self.0.valid_key(value)
    }

    fn canonical(&self, body: &Value) -> Result<String, Error> {
        self.0.canonical(body)
    }

    fn fingerprint(&self, body: &Value) -> Result<String, Error> {
        self.0.fingerprint(body)
    }

    fn scoped_key(
        &self,
        tenant: &Value,
        method: &str,
        path: &Value,
        key: &Value,
    ) -> Result<String, Error> {
        self.0.scoped_key(tenant, method, path, key)
    }

    fn classify(&self, record: Option<&Record>, digest: &str) -> State {
        self.0.classify(record, digest)
    }

    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error> {
        self.0.remember(records, key, digest, response)
    }

    fn replay(&self, record: &Record) -> Value {
        self.0.replay(record)
    }

    fn execute(
        &self,
        records: &mut Records,
        request: &Request,
        action: Action<'_>,
    ) -> Result<Value, ExecuteError> {
        let action: &mut dyn FnMut() -> Result<Value, ActionError> = action;
        self.0.execute(records, request, action)
    }
}

#[test]
fn a_lab_as_a_trait_object() {
    let lab: &dyn Lab = &Own(Reference);
    let Request { tenant, method, path, key, body } =
        Request::new("t", "post", "/".to_owned(), Value::from("k"), Value::dict([]));
    let _: (&Value, &String, &Value, &Value, &Value) = (&tenant, &method, &path, &key, &body);
    let scope = lab.scoped_key(&tenant, &method, &path, &key).unwrap();
    let (request, mut records) = (Request { tenant, method, path, key, body }, Records::new());
    assert_eq!(lab.execute(&mut records, &request, &mut || Ok(7.into())), Ok(7.into()));
    assert_eq!(records[&scope], Record { fingerprint: EMPTY.to_owned(), response: 7.into() });
}

mod laws_by_default {
    samekey::laws!(samekey::lab::Reference);
}

mod laws_with_settings {
    samekey::laws!(super::Own(super::Reference), super::Laws::default().seed(7).cases(4),);

    // Users pick these tests by name.
    const _: [fn(); 8] = [
        step_1_valid_key,
        step_2_canonical,
        step_3_fingerprint,
        step_4_scoped_key,
        step_5_classify,
        step_6_remember,
        step_7_replay,
        step_8_execute,
    ];
}

#[test]
fn the_harness() {
    let laws: Laws = Laws::default().seed(7_u64).cases(32_u32).big_integers();
    let mut made = 0;
    let held: Result<(), BrokenLaws> = laws.check(2_u8, || {
        made += 1;
        Reference
    });
    assert!(held.is_ok() && made > 1);
    let broken = laws.check(2, || mutant("unsorted-keys").unwrap()).unwrap_err();
    let names: Vec<&'static str> = broken.names().collect();
    assert!(names.contains(&"canonical-sorted"), "{names:?}");
    assert!(broken.to_string().contains("canonical-sorted"));
    assert!(catch_unwind(|| laws.cases(0)).is_err());
    assert!(catch_unwind(|| laws.check(0, || Reference).is_ok()).is_err());

    let ids: Vec<&'static str> = mutant_ids().collect();
    for id in include_str!("mutants.txt").lines() {
        assert!(ids.contains(&id) && mutant(id).is_ok(), "{id}");
    }
    // A mutant outlives its id, and may go to another thread.
    let lab = mutant(&String::from("key-length-128")).unwrap();
    let key = std::thread::spawn(move || lab.valid_key(&"a".repeat(65).into()));
    assert_eq!(key.join().unwrap(), Ok("a".repeat(65)));
    let unknown: UnknownMutant = mutant("unsorted-key").err().unwrap();
    assert!(unknown.to_string().contains("unsorted-keys"));
}

#[test]
fn facts() {
    let recipe: Result<Recipe, RuleError> = Recipe::new(vec!["n".to_owned(), "at".to_owned()])
        .number("n")
        .time("at")
        .time_format("%d/%m/%Y %H:%M")
        .timezone("Europe/Oslo");
    let recipe = recipe.unwrap();
    let key: Result<String, RuleError> = recipe.key(&json!({"N": "03", "at": "04/03/2025 11:51"}));
    let fact = json!({"n": 3, "at": "2025-03-04 10:51:00"});
    assert_eq!(key.unwrap(), samekey::fingerprint(&fact).unwrap());
    assert!(recipe.key("no row").is_err());
    assert!(Recipe::new(["a"]).timezone("Nowhere").unwrap_err().to_string().contains("Nowhere"));

    let keeps = [Keep::First, Keep::Last, Keep::Min("n".to_owned()), Keep::Max("n".to_owned())];
    let parsed: [Result<Keep, RuleError>; 4] = ["first", "last", "min:n", "max:n"].map(str::parse);
    assert_eq!(parsed, keeps.clone().map(Ok));
    assert_eq!(Keep::default(), Keep::First);
    let (kept, newer) = (json!({"n": "9"}), json!({"n": "10"}));
    let replaced: [Result<bool, RuleError>; 4] =
        keeps.map(|keep| keep.replaces::<Json>(&recipe, &kept, &newer));
    assert_eq!(replaced, [false, true, false, true].map(Ok));
}

#[test]
fn a_load_with_every_setting() {
    let folder = tempfile::tempdir().unwrap();
    let [source, target, rejects] = ["e.csv", "t.db", "bad"].map(|name| folder.path().join(name));
    fs::write(&source, b"title\nid:n\n\xe9:1\nb:01\nc:2\nd:x\n").unwrap();
    let load = |table: &str| {
        Load::new(Recipe::new(["n"]).number("n"))
            .keep(Keep::Last)
            .table(table)
            .rejects(&rejects, 1_u64)
            .delimiter(b':')
            .skip(1_usize)
            .encoding("windows-1252")
    };
    let dry: Result<Summary, LoadError> = load("a").dry_run(true).run([&source], &target);
    assert!(!target.exists());
    let summary = load("a").run(vec![source.clone()], target.to_str().unwrap()).unwrap();
    assert_eq!(dry.unwrap(), summary);
    let Summary { read, inserted, updated, duplicates, rejected, total, differing, .. } = summary;
    let counts: [u64; 7] = [read, inserted, updated, duplicates, rejected, total, differing];
    assert_eq!(counts, [4, 2, 0, 1, 1, 2, 1]);
    assert_eq!(summary.differing_columns, BTreeMap::from([("id".to_owned(), 1_u64)]));
    assert_eq!(serde_json::to_value(&summary).unwrap()["inserted"], 2);
    assert_eq!(fs::read_to_string(&rejects).unwrap().lines().count(), 1);
    let inserted = ["a", "b"].map(|table| load(table).run([&source], &target).unwrap().inserted);
    assert_eq!(inserted, [0, 2]);
    let error = load("a").run::<&str>(["absent.csv"], &target).unwrap_err();
    assert!(error.to_string().contains("absent.csv"));
}

#[test]
fn a_long_load_tells_of_its_progress() {
    static READ: AtomicU64 = AtomicU64::new(0);
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("e.csv");
    fs::write(&source, format!("n\n{}", "1\n".repeat(70_000))).unwrap();
    let load = Load::new(Recipe::new(["n"])).on_progress(|read| READ.store(read, Ordering::SeqCst));
    assert_eq!(load.run([source], folder.path().join("t.csv")).unwrap().total, 1);
    assert!((1..=70_000).contains(&READ.load(Ordering::SeqCst)));
}
