//! A mutant is a lab's reference with one step replaced by a wrong one.

/// `R` is the lab's own type for a replaced step.
pub struct Mutant<R> {
    pub id: &'static str,
    pub summary: &'static str,
    pub python: Fragment,
    pub rust: R,
}

pub struct MutantSet<R: 'static> {
    pub name: &'static str,
    pub summary: &'static str,
    /// Those that this build's features compile in.
    pub lists: &'static [&'static [Mutant<R>]],
}

/// A mistake that Rust cannot make. It joins its set when a Python suite is graded.
pub struct PythonMutant {
    pub id: &'static str,
    pub set: &'static str,
    pub step: u8,
    pub summary: &'static str,
    pub python: Fragment,
}

/// An answer that differs from the reference and earns full marks. A fair test passes on it.
pub struct Alternative<R> {
    pub id: &'static str,
    /// Completes "an answer that ...".
    pub summary: &'static str,
    pub python: &'static [Fragment],
    pub rust: Option<R>,
}

/// An edit of the Python reference: `broken` takes the place of `right`.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub right: &'static str,
    pub broken: &'static str,
}

impl<R> MutantSet<R> {
    pub fn mutants(&self) -> impl Iterator<Item = &'static Mutant<R>> + use<R> {
        self.lists.iter().copied().flatten()
    }
}

/// `source` with each of `edits` made wherever it fits.
pub fn edited(source: &str, edits: &[Fragment]) -> String {
    edits.iter().fold(source.to_owned(), |source, edit| source.replace(edit.right, edit.broken))
}

impl Fragment {
    /// The whole lines of `source` in which this fragment lies, with `text` in its place.
    pub fn lines(&self, source: &str, text: &str) -> String {
        let (before, after) = source.split_once(self.right).expect("a fragment is in its file");
        let start = before.rsplit('\n').next().unwrap_or_default();
        format!("{start}{text}{}", after.lines().next().unwrap_or_default())
    }
}
