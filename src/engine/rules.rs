//! The versions of the marking rules. A rubric names one, and its marks then never change.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rules {
    /// A step's laws share its points equally, and an answer must load whole.
    V1,
    /// Core laws and details, edges first, a second look, and a limit on a submission's time.
    #[default]
    V2,
}
