mod search;
mod shrinking;
