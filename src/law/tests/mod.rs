mod cases;
mod claims;
mod judging;
mod texts;
