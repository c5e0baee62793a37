mod errors;
mod file_target;
