//! Runs the laws on your own implementation of [`Lab`], and gives the mutants to try tests on.
//!
//! [`laws!`](crate::laws) is the one line that most users need.

use std::fmt;

use crate::case::Lack;
use crate::contract::Lab;
use crate::hunt::{self, Draw, Finding};
use crate::law;
use crate::mutations;
use crate::script::{self, Contrast, Rust};
use crate::subject::InProcess;

pub use crate::mutations::UnknownMutant;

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
    draw: Draw,
    has_big_integers: bool,
}

impl Laws {
    /// The same seed draws the same cases.
    pub fn seed(self, seed: u64) -> Laws {
        Laws { draw: Draw { seed, ..self.draw }, ..self }
    }

    /// How many cases to draw for each law.
    ///
    /// # Panics
    /// On 0, under which anything would pass.
    #[track_caller]
    pub fn cases(self, cases: u32) -> Laws {
        assert!(cases > 0, "a law needs at least one case");
        Laws { draw: Draw { cases, ..self.draw }, ..self }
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
        let mut findings: Vec<Finding> = Vec::new();
        let lacks = if self.has_big_integers { &[][..] } else { &[Lack::BigIntegers] };
        let cases = |law| self.draw.of(law).filter_map(|case| case.within(lacks));
        for found in
            law::step(step).laws.iter().filter_map(|law| hunt::check(law, cases(law), subject).1)
        {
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
    findings: Vec<Finding>,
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
            let Contrast { expected, observed } = Contrast::of(finding);
            let law = finding.law;
            writeln!(out, "\nstep {}, {}: {}", law.step, law.name, law.sentence)?;
            writeln!(out, "  input     {}", script::brief(&finding.case))?;
            writeln!(out, "  expected  {expected}\n  observed  {observed}\n")?;
            out.write_str(&script::test(&Rust::of_lab(&self.lab), law.name, finding))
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

/// The ids of the mutants of [`Lab`] that this build's features compiled in.
pub fn mutant_ids() -> impl Iterator<Item = &'static str> {
    lab_mutants().map(|mutant| mutant.id)
}

fn lab_mutants() -> impl Iterator<Item = &'static mutations::Mutant> {
    mutations::all().filter(|mutant| mutant.set() != mutations::Set::Loader)
}

/// The reference with one fragment broken.
///
/// # Errors
/// If no mutant in this build has that id.
pub fn mutant(id: &str) -> Result<impl Lab + use<>, UnknownMutant> {
    mutations::find_among(id, lab_mutants).map(mutations::Mutant::lab)
}

/// Runs every law on an implementation of [`Lab`], as one `#[test]` for each step.
///
/// The expression is evaluated anew for each case. A second argument, a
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
            if let ::core::result::Result::Err(broken) = $laws.check($step, || $lab) {
                ::core::panic!("{broken}");
            }
        }
    )*};
}
