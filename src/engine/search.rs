//! The one search: run cases, confirm what seems wrong, and shrink it. Each job brings a [`Trial`].

use super::budget::Budget;
use super::case::Case;
use super::counterexample::Counterexample;

/// How one job runs cases, and how far it believes them. The defaults suit a subject that always
/// gives the same result.
pub trait Trial<C: Case> {
    /// A case, with whatever the job must know of it.
    type Input;

    /// Gives a suspect for each thing that seems to be wrong.
    fn run(&mut self, input: Self::Input) -> Vec<Counterexample<C>>;

    /// Gives the counterexample to shrink, or `None` if the suspect is not worth that.
    fn confirm(&mut self, suspect: Counterexample<C>) -> Option<Counterexample<C>> {
        Some(suspect)
    }

    fn shrink_budget(&self) -> Budget {
        Budget::unlimited()
    }

    /// How the smaller `case` shows the fault that `found` does, if it does.
    fn try_smaller(
        &mut self,
        found: &Counterexample<C>,
        case: &C,
        budget: &Budget,
    ) -> Option<Counterexample<C>>;

    /// The last check before a counterexample is recorded.
    fn confirm_smallest(&mut self, smallest: Counterexample<C>) -> Smallest<C> {
        Smallest::Stands(smallest)
    }

    fn record(&mut self, found: Counterexample<C>);

    /// Is called once a case's suspects are settled. Gives whether to run the next case.
    fn end_case(&mut self) -> bool;
}

pub enum Smallest<C: Case> {
    Stands(Counterexample<C>),
    Falls,
    /// Shrinking went astray, and is to start again from this.
    ShrinkAgain(Counterexample<C>),
}

pub fn search<C: Case, T: Trial<C>>(inputs: impl IntoIterator<Item = T::Input>, trial: &mut T) {
    for input in inputs {
        for suspect in trial.run(input) {
            let mut to_shrink = trial.confirm(suspect);
            while let Some(found) = to_shrink.take() {
                let budget = trial.shrink_budget();
                let smallest =
                    found.shrunk(&budget, |case| trial.try_smaller(&found, case, &budget));
                match trial.confirm_smallest(smallest) {
                    Smallest::Stands(smallest) => trial.record(smallest),
                    Smallest::Falls => {}
                    Smallest::ShrinkAgain(start) => to_shrink = Some(start),
                }
            }
        }
        if !trial.end_case() {
            break;
        }
    }
}
