//! Tests of the jobs, with no process.

mod edits;
mod hunts;
mod marks;
mod suites;
