//! The builds of one crate. Whatever the compiler refuses is left out, so the driver may guess.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, bail};
use syn::Item;

use super::cargo::Cargo;
use super::driver::{self, Part};
use super::instrument::{Place, Probes};
use super::modules::Crate;
use crate::engine::sandbox::Policy;
use crate::engine::worker::Launch;
use crate::files::write_file;
use crate::labs::own::lab::leak;
use crate::labs::own::scripts;

/// The compiler tells of names, then of types, and then of borrowing.
const MOST_TRIES: usize = 8;

pub struct Builds<'a> {
    pub krate: &'a Crate,
    pub cargo: Cargo<'a>,
    pub probes: Probes,
    pub policy: &'a Policy,
    /// By its number, each mutant that the shared build can switch on, with the index of its file.
    pub switched: BTreeMap<usize, (usize, Place)>,
    /// What `Cargo::prepare` gave.
    pub ending: String,
}

impl Builds<'_> {
    /// Builds the driver, and takes out of `parts` those that do not compile. A file that is `changed` has this text, and no probes.
    pub fn build(
        &mut self,
        parts: &mut Vec<Part>,
        changed: Option<(usize, &str)>,
    ) -> Result<Launch> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let (driver_file, name) =
            (self.cargo.driver_file(), format!("driver-{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        let root = self.cargo.target.library().unwrap_or("crate".to_owned());
        for _ in 0..MOST_TRIES {
            let mutants = self.write_crate(changed)?;
            let (text, ranges) = driver::source(&root, &Vec::from_iter(&*parts));
            write_if_changed(&driver_file, &text)?;
            let errors = match self.cargo.build(&name)? {
                Ok(program) => {
                    let (materials, policy) = (
                        leak(scripts::materials("audit", "")),
                        self.policy.reading([program.clone()]),
                    );
                    let launch = Launch::new(materials, program, None::<&str>, policy);
                    return Ok(Launch {
                        environment: vec![("MALLOC_ARENA_MAX", "1".into())],
                        ..launch
                    });
                }
                Err(errors) => errors,
            };
            let (before, mut ranges) = (parts.len() + self.switched.len(), ranges.iter());
            parts.retain(|_| {
                !ranges
                    .next()
                    .is_some_and(|range| errors.iter().any(|it| it.is_in(&driver_file, range)))
            });
            for (id, file, range) in mutants {
                if errors.iter().any(|it| it.is_in(&self.krate.files[file].path, &range)) {
                    self.switched.remove(&id);
                }
            }
            // An error between two bodies, such as that their types differ, may point only at the original one.
            if before == parts.len() + self.switched.len() {
                let has_error = |file: usize| {
                    errors.iter().any(|it| it.is_in(&self.krate.files[file].path, &(0..usize::MAX)))
                };
                self.switched.retain(|_, (file, _)| !has_error(*file));
            }
            if before == parts.len() + self.switched.len() {
                bail!("the crate does not build with samekey's driver: {}", errors[0].text);
            }
        }
        bail!("the crate does not build with samekey's driver")
    }

    /// The same with no mutants, which stay as they are for later builds.
    pub fn build_apart(&mut self, parts: &mut Vec<Part>) -> Result<Launch> {
        let switched = std::mem::take(&mut self.switched);
        let built = self.build(parts, None);
        self.switched = switched;
        built
    }

    /// Gives the number, the file and the bytes of each switched mutant.
    fn write_crate(
        &self,
        changed: Option<(usize, &str)>,
    ) -> Result<Vec<(usize, usize, std::ops::Range<usize>)>> {
        let mut all = Vec::new();
        for (index, file) in self.krate.files[..self.krate.own_files].iter().enumerate() {
            let own = self
                .switched
                .iter()
                .filter(|(_, (own, _))| *own == index)
                .map(|(id, (_, place))| (*id, place));
            let (mut text, ranges) = match changed {
                Some((own, text)) if own == index => (text.to_owned(), Vec::new()),
                _ => self.probes.rewritten(index, &file.text, &Vec::from_iter(own)),
            };
            all.extend(ranges.into_iter().map(|(id, range)| (id, index, range)));
            if index == 0 {
                text = if self.ending.is_empty() { text } else { without_main(text) }
                    + &self.probes.module()
                    + &self.ending;
            }
            write_if_changed(&file.path, &text)?;
        }
        Ok(all)
    }

    /// Puts the files back, for the audit of a crate that depends on this one.
    pub fn restore(&self) -> Result<()> {
        self.krate.files[..self.krate.own_files]
            .iter()
            .try_for_each(|file| write_if_changed(&file.path, &file.text))
    }
}

/// The program's own `main` gets another name of the same length, so that nothing moves.
fn without_main(mut text: String) -> String {
    for item in syn::parse_str::<syn::File>(&text).map(|file| file.items).unwrap_or_default() {
        if let Item::Fn(own) = item
            && own.sig.ident == "main"
        {
            text.replace_range(own.sig.ident.span().byte_range(), "ma1n");
        }
    }
    text
}

/// So that Cargo builds no more than it must.
fn write_if_changed(path: &Path, text: &str) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        Ok(())
    } else {
        write_file(path, text)
    }
}
