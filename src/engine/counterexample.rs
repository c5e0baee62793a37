//! A broken law, with the case that shows it.

use super::budget::Budget;
use super::case::{Case, Deviation, Focus, Trace};
use super::comparison::DeviationRef;
use super::law::Law;
use super::shrink::shrink;

/// What a subject says or returns can be of any length. This is for the two texts together.
const LONGEST_CONTRAST: usize = 1_200;

#[derive(Clone)]
pub struct Counterexample<C: Case> {
    pub law: &'static Law<C>,
    /// Ends with the call that went wrong, if the lab can cut a case short.
    pub case: C,
    pub deviation: Deviation<C::Kind>,
    pub trace: Trace<C>,
}

impl<C: Case> Counterexample<C> {
    pub fn at(law: &'static Law<C>, seen: DeviationRef<C>) -> Self {
        let case = seen.comparison.case.up_to(seen.deviation.index);
        let trace = seen.comparison.trace[..case.observations()].to_vec();
        Counterexample { law, case, deviation: seen.deviation.clone(), trace }
    }

    /// The smallest case in which `find` still finds something.
    pub fn shrunk(&self, budget: &Budget, mut find: impl FnMut(&C) -> Option<Self>) -> Self {
        let mut last = self.clone();
        shrink(self.case.clone(), budget, &mut |case| {
            find(case).map(|found| last = found).is_some()
        });
        last
    }

    pub fn expected(&self) -> C::Expected {
        self.case.expected().expect("a counterexample's case is judged")
    }

    /// What was expected and what was observed, in words.
    pub fn contrast(&self) -> [String; 2] {
        let [expected, observed] =
            C::contrast(&self.expected(), &self.trace, Focus::Deviation(&self.deviation));
        where_they_part([&expected, &observed], LONGEST_CONTRAST)
    }
}

/// Two texts in `room` characters between them, cut so that the place where they part is in view.
pub fn where_they_part(texts: [&str; 2], room: usize) -> [String; 2] {
    let [left, right] = texts.map(|text| text.chars().count());
    let pairs = texts[0].chars().zip(texts[1].chars());
    let shared = pairs.take_while(|(left, right)| left == right).count();
    let is_out_of_view = left + right > room && shared > room / 4;
    let skipped = if is_out_of_view { shared - room / 8 } else { 0 };
    let lead = if is_out_of_view { "…" } else { "" };
    let rests = texts.map(|text| Vec::from_iter(lead.chars().chain(text.chars().skip(skipped))));
    [(&rests[0], &rests[1]), (&rests[1], &rests[0])].map(|(own, other)| {
        let width = room - other.len().min(room / 2);
        match own.len() <= width {
            true => own.iter().collect(),
            false => own[..width - 1].iter().chain(&['…']).collect(),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::where_they_part;

    #[test]
    fn long_texts_are_cut_so_that_their_first_difference_shows() {
        let cut = |shared: usize, rests: [usize; 2]| {
            let texts = [("x", rests[0]), ("y", rests[1])]
                .map(|(own, rest)| "a".repeat(shared) + &own.repeat(rest));
            where_they_part([&texts[0], &texts[1]], 16).join(" ")
        };
        assert_eq!(cut(6, [2, 2]), "aaaaaaxx aaaaaayy");
        assert_eq!(cut(4, [9, 9]), "aaaaxxx… aaaayyy…");
        assert_eq!(cut(5, [9, 9]), "…aaxxxx… …aayyyy…");
        assert_eq!(cut(0, [2, 30]), "xx yyyyyyyyyyyyy…");
    }
}
