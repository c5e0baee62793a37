//! Tests of the engine, mostly on a toy lab that nothing else knows of, and of the crate as a whole.

mod budgets;
mod fuzz_seeds;
mod gradebook;
mod grading;
mod imports;
mod rust_items;
mod toy;
mod toy_jobs;
