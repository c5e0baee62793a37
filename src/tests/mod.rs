//! Tests of the engine, on a toy lab that nothing else knows of.

mod budgets;
mod grading;
mod toy;
mod toy_jobs;
