//! Runs the laws on your own implementation of [`Lab`], and gives the mutants to try tests on.
//!
//! [`laws!`](crate::laws) is the one line that most users need.

use std::fmt;

use crate::engine::case::{Case as _, within};
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::mutant::MutantSet;
use crate::engine::strategy::Sampling;
use crate::engine::{audit_log, hunt, suggestion};
use crate::labs::layer;
use crate::labs::requests::adapter::InProcess;
use crate::labs::requests::case::Case;
use crate::labs::requests::interface::Lab;
use crate::labs::requests::laws::STEPS;
use crate::labs::requests::mutants::SETS;
use crate::labs::requests::variant::{Mutant, Variant};
use crate::labs::requests::wording::{self, Rust};
use crate::value::data::Lack;

/// Which cases to run the laws on. The default is seed 1 and 256 cases a law.
///
/// ```
/// use samekey::harness::Laws;
/// use samekey::lab::Reference;
///
/// Laws::default().seed(7).cases(32).check(1, || Reference)?;
/// # Ok::<(), samekey::harness::BrokenLaws>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Laws {
    sampling: Sampling,
    has_big_integers: bool,
}

impl Laws {
    /// The same seed draws the same cases.
    pub fn seed(self, seed: u64) -> Laws {
        Laws { sampling: Sampling { seed, ..self.sampling }, ..self }
    }

    /// How many cases to draw for each law.
    ///
    /// # Panics
    /// On 0, under which anything would pass.
    #[track_caller]
    pub fn cases(self, cases: u32) -> Laws {
        assert!(cases > 0, "a law needs at least one case");
        Laws { sampling: Sampling { cases, ..self.sampling }, ..self }
    }

    /// Also tries integers beyond 64 bits, which the contract asks of Python alone.
    pub fn big_integers(self) -> Laws {
        Laws { has_big_integers: true, ..self }
    }

    /// Runs every law of one step, the leniencies too, on a new implementation for each case.
    ///
    /// Some bodies contain themselves. An implementation that follows them for ever overflows its
    /// stack, which ends the process and cannot be reported.
    ///
    /// # Errors
    /// With each law that was broken, and the smallest case found that breaks it.
    ///
    /// # Panics
    /// If `step` is not 1 to 8.
    #[track_caller]
    pub fn check<L: Lab>(self, step: u8, new_lab: impl FnMut() -> L) -> Result<(), BrokenLaws> {
        assert!((1..=8).contains(&step), "the steps are 1 to 8, not {step}");
        let subject = &mut InProcess(new_lab);
        let mut findings: Vec<Counterexample<Case>> = Vec::new();
        let lacks = if self.has_big_integers { &[][..] } else { &[Lack::BigIntegers] };
        let check = |law: &'static Law<Case>| {
            let cases = law.cases(self.sampling).filter_map(|case| within(case, lacks));
            hunt::check(&STEPS, law, cases, subject).found
        };
        for found in STEPS[usize::from(step) - 1].laws.iter().filter_map(check) {
            if !findings.iter().any(|known| known.law == found.law || known.case == found.case) {
                findings.push(found);
            }
        }
        let name =
            std::any::type_name::<L>().split('<').next().and_then(|path| path.rsplit("::").next());
        let lab = format!("{}::default()", name.unwrap_or_default());
        if findings.is_empty() { Ok(()) } else { Err(BrokenLaws { findings, lab }) }
    }
}

/// The laws that an implementation broke. It prints as a report, with a test for each.
pub struct BrokenLaws {
    findings: Vec<Counterexample<Case>>,
    /// An expression that the user may have to adapt.
    lab: String,
}

impl BrokenLaws {
    /// The laws' stable names.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.findings.iter().map(|finding| finding.law.name)
    }
}

impl fmt::Display for BrokenLaws {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.findings.iter().try_for_each(|finding| {
            let [expected, observed] = finding.contrast();
            let law = finding.law;
            writeln!(out, "\nstep {}, {}: {}", law.step, law.name, law.sentence)?;
            writeln!(out, "  input     {}", finding.case.describe())?;
            writeln!(out, "  expected  {expected}\n  observed  {observed}\n")?;
            out.write_str(&wording::test(&Rust::of_lab(&self.lab), law.name, finding))
        })
    }
}

/// The same as `Display`, so that `unwrap` and `?` show the report.
impl fmt::Debug for BrokenLaws {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for BrokenLaws {}

/// Ends a test that `laws!` made. `lab` is the text of the macro's expression.
#[doc(hidden)]
#[track_caller]
pub fn conclude(result: Result<(), BrokenLaws>, lab: &str) {
    if audit_log::is_on_mutant() {
        let first = result.as_ref().err().map(|broken| &broken.findings[0]);
        let test = |found| wording::test(&Rust::of_lab(lab), audit_log::TEST_NAME, found);
        audit_log::tell(first.map(|found| (found, test(found))));
    } else if let Err(broken) = result {
        panic!("{broken}");
    }
}

/// The ids of the mutants of [`Lab`] that this build's features compiled in.
pub fn mutant_ids() -> impl Iterator<Item = &'static str> {
    lab_mutants().map(|mutant| mutant.id)
}

fn lab_mutants() -> impl Iterator<Item = &'static Mutant> {
    SETS.iter().flat_map(MutantSet::mutants)
}

/// The reference with one fragment broken.
///
/// # Errors
/// If no mutant in this build has that id.
pub fn mutant(id: &str) -> Result<impl Lab + use<>, UnknownMutant> {
    let found = lab_mutants().find(|mutant| mutant.id == id);
    found
        .map(|mutant| Variant::new(&mutant.rust))
        .ok_or_else(|| UnknownMutant { id: id.to_owned() })
}

/// No mutant in this build has the id that was asked for. The message names the nearest that does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownMutant {
    id: String,
}

impl fmt::Display for UnknownMutant {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let id = &self.id;
        let others = layer::mutants::SET.mutants().map(|mutant| (mutant.id, "layer"));
        #[cfg(feature = "mutants-loader")]
        let others = others
            .chain(crate::labs::loader::mutants::SET.mutants().map(|mutant| (mutant.id, "loader")));
        match { others }.find(|(other, _)| other == id) {
            Some((_, lab)) => write!(
                out,
                "{id} is a mutant of the {lab}, which `samekey hunt --mutant {id}` runs"
            ),
            None => out.write_str(&suggestion::no_mutant_named(id, mutant_ids())),
        }
    }
}

impl std::error::Error for UnknownMutant {}

/// Runs every law on an implementation of [`Lab`], as one `#[test]` for each step.
///
/// The expression is evaluated again for each case. A second argument, a
/// [`Laws`](crate::harness::Laws), sets the seed and the number of cases.
///
/// ```
/// samekey::laws!(samekey::lab::Reference);
/// ```
#[macro_export]
macro_rules! laws {
    ($lab:expr $(,)?) => {
        $crate::laws!($lab, $crate::harness::Laws::default());
    };
    ($lab:expr, $laws:expr $(,)?) => {
        $crate::laws!(@steps $lab, $laws, step_1_valid_key 1, step_2_canonical 2,
            step_3_fingerprint 3, step_4_scoped_key 4, step_5_classify 5, step_6_remember 6,
            step_7_replay 7, step_8_execute 8);
    };
    (@steps $lab:expr, $laws:expr, $($test:ident $step:literal),*) => {$(
        #[test]
        fn $test() {
            $crate::harness::conclude($laws.check($step, || $lab), ::core::stringify!($lab));
        }
    )*};
}
