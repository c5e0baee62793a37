//! What a target records of how its keys were made.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Load;
use super::doubts::Doubt;
use super::doubts::survey::Spellings;
use super::error::LoadErrorKind;
use crate::facts::{Clock, Kind, Recipe, folded};

const UTC: &str = "UTC";
const FIRST_VERSION: u32 = 1;
/// Only a target that uses `--trim` has this version, so an earlier samekey still accepts all the others.
const WITH_TRIM: u32 = 2;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    version: u32,
    key: Vec<String>,
    /// These two are among the key's fields. How other columns are read changes no key.
    number: Vec<String>,
    time: Vec<String>,
    timezone: Option<String>,
    /// Every time format that any load into this target has used.
    time_formats: BTreeSet<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    trim: bool,
    /// The source's name for each column that the target has under another.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub renamed: BTreeMap<String, String>,
    /// These two are unknown if the last load was by a samekey that did not record them.
    #[serde(default)]
    pub spellings: Option<Spellings>,
    /// Each column outside the key whose times were converted to UTC, with the zone that they were read in.
    #[serde(default)]
    zones: Option<BTreeMap<String, String>>,
    /// The stored keys were made without `--trim`, so they must be ones that it would not change.
    #[serde(skip)]
    pub begins_trimming: bool,
}

impl Stamp {
    pub fn of(recipe: &Recipe) -> Stamp {
        let that_are = |kind| {
            recipe
                .fields
                .iter()
                .filter(|field| recipe.kind(field) == kind)
                .cloned()
                .collect::<Vec<_>>()
        };
        let clock = Some(&recipe.clock).filter(|_| !that_are(Kind::Time).is_empty());
        Stamp {
            version: if recipe.trims { WITH_TRIM } else { FIRST_VERSION },
            key: recipe.fields.clone(),
            number: that_are(Kind::Number),
            time: that_are(Kind::Time),
            timezone: clock.and_then(|clock| Some(clock.zone.as_ref()?.0.clone())),
            time_formats: clock.iter().flat_map(|clock| clock.formats.clone()).collect(),
            trim: recipe.trims,
            renamed: BTreeMap::new(),
            spellings: Some(Spellings::default()),
            zones: Some(zones_of(recipe)),
            begins_trimming: false,
        }
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("a stamp is JSON")
    }

    /// The stamp that a target which has `recorded` gets from this load, if the load may go on.
    pub fn after(&self, recorded: Option<&str>) -> Result<Stamp> {
        let recorded = recorded.context(
            "it exists, and has no record of how its keys were made; load into a new one",
        )?;
        let damaged = "its record of how its keys were made is damaged";
        let json = serde_json::from_str::<serde_json::Value>(recorded).context(damaged)?;
        let (version, known) =
            (&json["version"], if json["trim"] == true { WITH_TRIM } else { FIRST_VERSION });
        ensure!(
            *version == known,
            "its keys are of version {version}, and this samekey makes version {known}"
        );
        let mut recorded: Stamp = serde_json::from_str(recorded).context(damaged)?;
        let (time_formats, renamed) = (recorded.time_formats.clone(), recorded.renamed.clone());
        let (was_trimmed, options) = (recorded.trim, recorded.options());
        (recorded.trim, recorded.version) =
            (was_trimmed || self.trim, recorded.version.max(self.version));
        let (spellings, zones) = (recorded.spellings.clone(), recorded.zones.clone());
        if (Stamp { time_formats, renamed, spellings, zones, ..self.clone() }) != recorded {
            bail!(LoadErrorKind::OtherRecipe.saying(format!(
                "its keys were made with `{options}`, and `{}` would load the same facts again",
                self.options()
            )));
        }
        if let Some(text) =
            read_otherwise(&recorded.time_formats, &self.time_formats, self.timezone.as_deref())
        {
            bail!(LoadErrorKind::OtherRecipe.saying(format!(
                "its times were read with the formats {:?}, and these would read {text:?} as another time",
                recorded.time_formats
            )));
        }
        recorded.time_formats.extend(self.time_formats.clone());
        Ok(Stamp { begins_trimming: self.trim && !was_trimmed, ..recorded })
    }

    /// Sees that the load reads its columns as the target's rows were read. `stored` has the target's names.
    pub fn adopt(&mut self, load: &Load, stored: &[String]) -> Result<()> {
        let has = |name: &String| stored.iter().any(|own| folded(own) == folded(name));
        let now = zones_of(&load.recipe);
        let before = self.zones.take();
        let converted =
            before.iter().flatten().filter(|(_, zone)| *zone != UTC && !stored.is_empty());
        self.zones =
            Some(converted.chain(&now).map(|(name, zone)| (name.clone(), zone.clone())).collect());
        let is_raw = |name: &String| match &before {
            Some(before) => !before.contains_key(name),
            // Only the column that decides between copies is worth a doubt that cannot be checked.
            None => load.keep.column().is_some_and(|column| folded(column) == *name),
        };
        let doubt = if let Some(name) = self.key.iter().find(|name| !has(name)) {
            Doubt::new(
                format!("it no longer has the key's column {name:?}"),
                "If that was renamed, give it its name back",
            )
        } else if let Some((name, zone)) =
            now.iter().find(|(name, zone)| *zone != UTC && has(name) && is_raw(name))
        {
            let cause = format!(
                "its {name} may have been loaded without --time, so its times may be in {zone} and not in UTC"
            );
            Doubt::new(
                cause,
                "If so, load all the sources into a new target with these options. If not, --exact is needed only once",
            )
        } else if let Some((name, zone)) =
            before.iter().flatten().find(|(name, zone)| *zone != UTC && !now.contains_key(*name))
        {
            let cause = format!(
                "its {name} was converted from {zone} to UTC, and this load would store it as it comes"
            );
            Doubt::new(cause, format!("Pass --time {name} --timezone {zone} again"))
        } else {
            return Ok(());
        };
        Ok(doubt.stop_unless(load.is_exact || stored.is_empty())?)
    }

    fn options(&self) -> String {
        let named = [
            ("number", &self.number[..]),
            ("time", &self.time),
            ("timezone", self.timezone.as_slice()),
        ];
        let rest = named.into_iter().flat_map(|(option, values)| {
            values.iter().map(move |value| format!(" --{option} {value}"))
        });
        let trim = if self.trim { " --trim" } else { "" };
        format!("--key {}{}{trim}", self.key.join(","), rest.collect::<String>())
    }
}

fn zones_of(recipe: &Recipe) -> BTreeMap<String, String> {
    let zone = recipe.clock.zone.as_ref().map_or(UTC, |(name, _)| name);
    let times =
        recipe.kinds.iter().filter(|(_, kind)| *kind == Kind::Time).map(|(name, _)| folded(name));
    let others = times.filter(|name| recipe.fields.iter().all(|field| folded(field) != *name));
    others.map(|name| (name, zone.to_owned())).collect()
}

/// A time that the `new` formats read, and that the `old` ones read otherwise or in two ways.
fn read_otherwise(
    old: &BTreeSet<String>,
    new: &BTreeSet<String>,
    zone: Option<&str>,
) -> Option<String> {
    // Each part is a valid year, month, day or hour, so a format that orders them otherwise still reads it.
    let sample = "2003-04-05T06:07:08Z".parse::<jiff::Timestamp>().ok()?;
    let read = |formats: &mut dyn Iterator<Item = &String>, text: &str| {
        let mut clock = Clock { formats: formats.cloned().collect(), zone: None };
        zone.map_or(Ok(()), |zone| clock.set_zone(zone)).ok()?;
        clock.normalise(text).ok().map(String::from)
    };
    let mut texts =
        old.union(new).filter_map(|format| jiff::fmt::strtime::format(format, sample).ok());
    texts.find(|text| {
        let Some(now) = read(&mut new.iter(), text) else { return false };
        let each = old.iter().filter_map(|format| read(&mut [format].into_iter(), text));
        read(&mut old.iter(), text).map_or(each.count() > 0, |before| before != now)
    })
}
