//! Instants, spelled one way: in UTC, as `YYYY-MM-DD HH:MM:SS` and any fraction in full.

use std::borrow::Cow;

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::RuleError;
use super::number::Decimal;

/// The forms of ISO 8601 that `jiff` does not read by itself.
const RARE_DATES: [&str; 2] = ["%G-W%V-%u", "%Y-%j"];

/// The Unix formats, each with its units in a second as a power of ten.
const UNIX: [(&str, i32); 3] = [("unix", 0), ("unix-ms", 3), ("unix-us", 6)];
/// What a hint may suggest. Each date is tried with each time.
const USUAL_DATES: [&str; 13] = [
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%Y/%m/%d",
    "%Y-%m-%d",
    "%d %b %Y",
    "%b %d, %Y",
    "%d/%b/%Y",
    "%a, %d %b %Y",
];
const USUAL_TIMES: [&str; 10] = [
    "",
    " %H:%M",
    " %H:%M:%S",
    " %H:%M:%S%.f",
    " %I:%M %p",
    " %I:%M:%S %p",
    " %H:%M:%S %z",
    ":%H:%M:%S %z",
    " %H:%M %Z",
    " %H:%M:%S %Z",
];

#[derive(Clone, Debug, Default)]
pub struct Clock {
    pub formats: Vec<String>,
    /// The name and zone for times that give no offset. `None` means UTC.
    pub zone: Option<(String, TimeZone)>,
}

/// What a text says, before any zone is applied.
struct Reading {
    local: DateTime,
    zone: Option<TimeZone>,
    fraction: String,
    /// The text has 60 for its seconds, which `jiff` reads as 59.
    is_leap_second: bool,
}

impl Clock {
    pub fn set_zone(&mut self, name: &str) -> Result<(), RuleError> {
        // Only offsets and IANA names are taken: in POSIX's form, `UTC+1` would lie west of Greenwich.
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

    /// Most rows of a large load need no more than this.
    #[inline]
    pub fn leaves_as_it_is(&self, text: &str) -> bool {
        self.formats.is_empty() && self.zone.is_none() && is_normal(text)
    }

    /// An error's text is the rest of a sentence that begins "the value ...".
    pub fn normalise<'a>(&self, text: &'a str) -> Result<Cow<'a, str>, String> {
        if self.leaves_as_it_is(text) {
            return Ok(text.into());
        }
        let text = text.trim();
        let mut instants = self
            .formats
            .iter()
            .filter_map(|format| read(text, |text| formatted(format, text)))
            .map(|reading| self.spell(reading));
        if let Some(first) = instants.next().transpose()? {
            return match instants.find(|other| other.as_ref() != Ok(&first)) {
                Some(_) => {
                    Err("fits two of the time formats, which read it differently; give only one"
                        .to_owned())
                }
                None => Ok(first.into()),
            };
        }
        self.spell(read(text, iso).ok_or_else(|| advice(text))?).map(Cow::Owned)
    }

    fn spell(
        &self,
        Reading { local, zone, fraction, is_leap_second }: Reading,
    ) -> Result<String, String> {
        if is_leap_second {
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

/// Whether `text` is already in normal form. That is by far the commonest case, so this allocates nothing.
fn is_normal(text: &str) -> bool {
    let Ok(bytes) = <[u8; 19]>::try_from(text.as_bytes()) else { return false };
    let pair = |at: usize| (10 * (bytes[at] - b'0') + (bytes[at + 1] - b'0')).cast_signed();
    let year = || 100 * i16::from(pair(0)) + i16::from(pair(2));
    let form = std::array::from_fn(|at| if bytes[at].is_ascii_digit() { b'0' } else { bytes[at] });
    form == *b"0000-00-00 00:00:00"
        && DateTime::new(year(), pair(5), pair(8), pair(11), pair(14), pair(17), 0).is_ok()
}

/// Parses `text`, and notices a leap second, which `jiff` reads as second 59. A `60` in the text is
/// the seconds if writing `00` in its place moves the time back by 59 seconds.
fn read(text: &str, parse: impl Fn(&str) -> Option<Reading>) -> Option<Reading> {
    let reading = parse(text)?;
    let is_seconds = |(at, _): (usize, &str)| {
        let changed = parse(&format!("{}00{}", &text[..at], &text[at + 2..]));
        changed.is_some_and(|other| other.local.duration_until(reading.local).as_secs() == 59)
    };
    let is_leap_second =
        reading.local.second() == 59 && text.match_indices("60").take(8).any(is_seconds);
    Some(Reading { is_leap_second, ..reading })
}

/// The message for a time that cannot be read, with any usual formats that would read it.
fn advice(text: &str) -> String {
    let usual = USUAL_DATES.iter().flat_map(|date| USUAL_TIMES.map(|time| format!("{date}{time}")));
    let formats = UNIX.iter().map(|(name, _)| (*name).to_owned()).chain(usual);
    let fits = |format: &String| {
        formatted(format, text).is_some_and(|it| (1973..2200).contains(&it.local.year()))
    };
    let mut fitting = Vec::from_iter(formats.filter(fits).map(|format| format!("'{format}'")));
    fitting.dedup_by(|later, earlier| later.replace("%.f", "") == *earlier);
    let advice = match &fitting[..] {
        [] if !text.contains(|next: char| next.is_ascii_digit()) => {
            "leave the cell blank where there is none".to_owned()
        }
        [] => "if it is a real time, give its format in strftime's notation".to_owned(),
        [only] => format!("pass --time-format {only}"),
        several => format!("pass the --time-format that is meant: {}", several.join(" or ")),
    };
    format!("is no ISO 8601 time, and fits no --time-format; {advice}")
}

/// Reads a count of units since 1970. One that looks like a present-day time in a larger unit, such as
/// seconds given as `unix-ms`, is refused: it would otherwise be read as a day in 1970.
fn unix(text: &str, power: i32) -> Option<Reading> {
    // `20250304` is a date, and not a time in 1970.
    if text.len() == "YYYYMMDD".len() && iso(text).is_some() {
        return None;
    }
    let plain = Decimal::parse(text)?.to_string();
    let digits = plain.split('.').next()?.len() as i32;
    if UNIX
        .iter()
        .any(|(_, larger)| *larger < power && digits == 10 + larger && !plain.starts_with('-'))
    {
        return None;
    }
    let nanoseconds =
        Decimal::parse(&format!("{plain}e{}", 9 - power))?.to_string().parse().ok()?;
    let local = Offset::UTC.to_datetime(jiff::Timestamp::from_nanosecond(nanoseconds).ok()?);
    let fraction = format!("{:09}", local.subsec_nanosecond());
    Some(Reading { local, zone: Some(TimeZone::UTC), fraction, is_leap_second: false })
}

fn formatted(format: &str, text: &str) -> Option<Reading> {
    if let Some((_, power)) = UNIX.iter().find(|(name, _)| *name == format) {
        return unix(text, *power);
    }
    // As in Python, `%z` takes `+01:00` and `Z` as well as `+0100`, and `%Z` takes `UTC` and `GMT`.
    let with = |own: &str, others: &[&str], format: &str| {
        let replaced = |other: &&str| {
            Vec::from_iter(format.split("%%").map(|part| part.replace(own, other))).join("%%")
        };
        Vec::from_iter(others.iter().map(replaced).filter(|other| other != format))
    };
    let parts = BrokenDownTime::parse(format, text).ok().or_else(|| {
        let named = with("%Z", &["UTC", "GMT", "utc", "gmt"], format);
        let offsets = named
            .iter()
            .map(String::as_str)
            .chain([format])
            .flat_map(|it| with("%z", &["%:z", "Z"], it));
        let mut parts = named
            .iter()
            .cloned()
            .chain(offsets)
            .find_map(|other| BrokenDownTime::parse(other, text).ok())?;
        parts.set_offset(parts.offset().or(Some(Offset::UTC)));
        Some(parts)
    })?;
    let (local, zone) = match parts.timestamp() {
        Some(instant) => (Offset::UTC.to_datetime(instant), Some(TimeZone::UTC)),
        None => (parts.to_datetime().ok()?, zone_of(parts.offset(), parts.iana_time_zone())?),
    };
    let fraction = format!("{:09}", parts.subsec_nanosecond().unwrap_or(0));
    // `%Y` would take the `20` of a two-digit year for the year 20.
    (local.year() >= 1_000).then_some(Reading { local, zone, fraction, is_leap_second: false })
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
        is_leap_second: false,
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
