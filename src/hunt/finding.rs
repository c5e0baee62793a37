//! A broken law, with the case that shows it.

use std::mem::discriminant;

use super::shrink::shrink;
use crate::case::{Case, Observation};
use crate::law::Law;
use crate::law::review::{Deviation, Flaw, Review};
use crate::subject::Subject;

#[derive(Clone)]
pub struct Finding {
    pub law: &'static Law,
    /// Ends with the op that went wrong.
    pub case: Case,
    pub flaw: Flaw,
    pub trace: Vec<Observation>,
}

impl Finding {
    /// Runs `case`, and says how it breaks `law`, if it does.
    pub fn of(law: &'static Law, case: &Case, subject: &mut dyn Subject) -> Option<Finding> {
        let review = Review::of(case, |case| subject.observe(case))?;
        Finding::within(law, case, &review, subject)
    }

    /// The first deviation in `review` that `law` claims, and that its control does not show too.
    pub fn within(
        law: &'static Law,
        case: &Case,
        review: &Review,
        subject: &mut dyn Subject,
    ) -> Option<Finding> {
        let deviation = review.deviations().find(|deviation| law.claims(*deviation))?;
        let finding = Finding::at(law, case, deviation);
        let control = law.control.map(|control| control(&finding.case));
        let control =
            control.as_ref().and_then(|case| Review::of(case, |case| subject.observe(case)));
        let is_alike = |flaw: &Flaw| {
            flaw.leniency.is_none()
                && discriminant(&flaw.facet) == discriminant(&finding.flaw.facet)
        };
        control.is_none_or(|control| !control.flaws.iter().any(is_alike)).then_some(finding)
    }

    pub fn at(law: &'static Law, case: &Case, deviation: Deviation) -> Finding {
        let through = ..=deviation.flaw.index;
        Finding {
            law,
            case: Case { ops: case.ops[through].to_vec() },
            flaw: deviation.flaw.clone(),
            trace: deviation.review.trace[through].to_vec(),
        }
    }

    /// The smallest case in which `find` still finds something.
    pub fn shrunk(self, mut find: impl FnMut(&Case) -> Option<Finding>) -> Finding {
        let mut last = self.clone();
        shrink(self.case, &mut |case| find(case).map(|found| last = found).is_some());
        last
    }

    pub fn review(&self) -> Review<'_> {
        Review::of(&self.case, |_| self.trace.clone()).expect("a finding's case is judged")
    }
}
