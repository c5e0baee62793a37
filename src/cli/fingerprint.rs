//! `samekey fingerprint`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::{Verdict, output};
use crate::files;
use crate::labs::requests::interface::Lab;
use crate::labs::requests::reference::Reference;
use crate::value::json::{ParseError, Parser};

#[derive(Args)]
pub struct Arguments {
    /// JSON objects, one after another; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Print the canonical text that is hashed, instead of its hash
    #[arg(long)]
    canonical: bool,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let name = files::name(&arguments.file);
    let lines =
        lines(&files::read_text(&arguments.file)?, arguments.canonical).context(name.clone())?;
    ensure!(!lines.is_empty(), "{name} holds no JSON object");
    output::print_exactly(&lines)?;
    Ok(Verdict::AllHeld)
}

fn lines(text: &str, is_canonical: bool) -> Result<String, ParseError> {
    let step = if is_canonical { Reference::canonical } else { Reference::fingerprint };
    let (mut parser, mut lines) = (Parser::new(text), String::new());
    while !parser.at_end() {
        let start = parser.clone();
        lines += &step(&Reference, &parser.value()?).map_err(|error| start.error(error))?;
        lines.push('\n');
    }
    Ok(lines)
}
