//! Instants, spelled one way: in UTC, as `YYYY-MM-DD HH:MM:SS` and any fraction in full.

use std::borrow::Cow;

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::RuleError;

/// The forms of ISO 8601 that `jiff` does not read by itself.
const RARE_DATES: [&str; 2] = ["%G-W%V-%u", "%Y-%j"];

#[derive(Clone, Debug, Default)]
pub struct Clock {
    pub formats: Vec<String>,
    /// For times that name no offset, unless it is UTC; with its name.
    pub zone: Option<(String, TimeZone)>,
}

/// What a text says, before any zone is applied.
struct Reading {
    local: DateTime,
    zone: Option<TimeZone>,
    fraction: String,
}

impl Clock {
    pub fn set_zone(&mut self, name: &str) -> Result<(), RuleError> {
        // Not POSIX's form, in which `UTC+1` lies west of Greenwich.
        let zone = if name.starts_with(['+', '-']) {
            DateTimeParser::new().parse_time_zone(name)
        } else {
            TimeZone::get(if name == "Etc/UTC" { "UTC" } else { name })
        };
        let zone = zone.map_err(|_| {
            RuleError(format!(
                "no time zone is named {name:?}; try one such as Europe/Oslo or +01:00"
            ))
        })?;
        self.zone =
            (zone != TimeZone::UTC).then(|| (zone.iana_name().unwrap_or(name).to_owned(), zone));
        Ok(())
    }

    /// An error completes "the value ...".
    pub fn normalise<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, String> {
        let text = text.trim();
        let mut instants = self
            .formats
            .iter()
            .filter_map(|format| formatted(format, text))
            .map(|reading| self.spell(text, reading));
        if let Some(first) = instants.next().transpose()? {
            return match instants.find(|other| other.as_ref() != Ok(&first)) {
                Some(_) => {
                    Err("fits two of the time formats, which read it differently; give only one"
                        .to_owned())
                }
                None => Ok(first.into()),
            };
        }
        if self.zone.is_none() && is_normal(text) {
            return Ok(text.into());
        }
        let advice = "is no ISO 8601 time, and fits no --time-format; give one, such as '%d/%m/%Y %H:%M' for day first or '%m/%d/%y %H:%M' for month first";
        self.spell(text, iso(text).ok_or(advice)?).map(Cow::Owned)
    }

    fn spell(
        &self,
        text: &str,
        Reading { local, zone, fraction }: Reading,
    ) -> Result<String, String> {
        // `jiff` reads a leap second as the one before it.
        if local.second() == 59
            && text.replace(':', "").contains(&format!(
                "{:02}{:02}60",
                local.hour(),
                local.minute()
            ))
        {
            return Err("is no time on a clock without leap seconds".to_owned());
        }
        let zone = zone.or_else(|| Some(self.zone.as_ref()?.1.clone())).unwrap_or(TimeZone::UTC);
        let AmbiguousOffset::Unambiguous { offset } = zone.to_ambiguous_timestamp(local).offset()
        else {
            return Err(
                "is skipped or repeated by a change of the clocks in that zone; give it an offset"
                    .to_owned(),
            );
        };
        let utc = local
            .checked_sub(offset.duration_since(Offset::UTC))
            .ok()
            .filter(|utc| !utc.year().is_negative());
        let utc = utc.ok_or("is before the year 0, or after 9999")?;
        let fraction = fraction.trim_end_matches('0');
        Ok(format!(
            "{}{}{fraction}",
            utc.strftime("%Y-%m-%d %H:%M:%S"),
            if fraction.is_empty() { "" } else { "." }
        ))
    }
}

/// The commonest case by far, told without building anything.
fn is_normal(text: &str) -> bool {
    let Ok(bytes) = <[u8; 19]>::try_from(text.as_bytes()) else { return false };
    let pair = |at: usize| (10 * (bytes[at] - b'0') + (bytes[at + 1] - b'0')).cast_signed();
    let year = || 100 * i16::from(pair(0)) + i16::from(pair(2));
    bytes.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte }) == *b"0000-00-00 00:00:00"
        && DateTime::new(year(), pair(5), pair(8), pair(11), pair(14), pair(17), 0).is_ok()
}

fn formatted(format: &str, text: &str) -> Option<Reading> {
    let parts = BrokenDownTime::parse(format, text).ok()?;
    let (local, zone) = match parts.timestamp() {
        Some(instant) => (Offset::UTC.to_datetime(instant), Some(TimeZone::UTC)),
        None => (parts.to_datetime().ok()?, zone_of(parts.offset(), parts.iana_time_zone())?),
    };
    let fraction = format!("{:09}", parts.subsec_nanosecond().unwrap_or(0));
    // `%Y` would take the `20` of a two-digit year for the year 20.
    (local.year() >= 1_000).then_some(Reading { local, zone, fraction })
}

fn iso(text: &str) -> Option<Reading> {
    let text = text.replace(" UTC", "Z").replace(" +", "+").replace(" -", "-");
    // The fraction is taken out, since it may be finer than `jiff` can hold.
    let (start, rest) = text.split_once(['.', ',']).unwrap_or((&text, ""));
    let end = rest.trim_start_matches(|next: char| next.is_ascii_digit());
    let fraction = rest[..rest.len() - end.len()].to_owned();
    let text = if fraction.is_empty() { text.clone() } else { format!("{start}.0{end}") };
    let (date, time) = text.split_at(text.find(['T', ' ']).unwrap_or(text.len()));
    let rare = RARE_DATES
        .iter()
        .filter(|_| date.len() >= "0000-000".len())
        .find_map(|format| Date::strptime(format, date).ok());
    let text = rare.map_or_else(|| text.clone(), |date| format!("{date}{time}"));
    let pieces = Pieces::parse(&text).ok()?;
    let named = pieces.to_time_zone().ok()?;
    let zone = pieces.to_numeric_offset().map(TimeZone::fixed).or(named);
    Some(Reading {
        local: pieces.date().to_datetime(pieces.time().unwrap_or_default()),
        zone,
        fraction,
    })
}

/// `None` for a name that no zone has.
fn zone_of(offset: Option<Offset>, name: Option<&str>) -> Option<Option<TimeZone>> {
    offset
        .map(|offset| Ok(TimeZone::fixed(offset)))
        .or_else(|| name.map(TimeZone::get))
        .transpose()
        .ok()
}
