//! Unit tests of the scoring. The module `tests` grades a student's.

mod blame;
mod marks;
mod rubric;
mod suites;
