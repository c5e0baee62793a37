//! Numbers by their exact decimal value.

use std::cmp::Ordering;
use std::fmt;

use crate::value::spell_float;

/// Keeps `1e999999999` from being written out.
const LARGEST_EXPONENT: u32 = 1_000;

/// A number in one normal form, so that the derived equality compares values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decimal {
    is_negative: bool,
    /// With no leading zero.
    whole: String,
    /// With no trailing zero.
    fraction: String,
}

impl Decimal {
    /// Digits with an optional sign, point and exponent. No separator is guessed at.
    pub fn parse(text: &str) -> Option<Decimal> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let exponent = exponent
            .parse::<i32>()
            .ok()
            .filter(|exponent| exponent.unsigned_abs() <= LARGEST_EXPONENT)?;
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = format!("{whole}{fraction}");
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let zeros = "0".repeat(exponent.unsigned_abs() as usize);
        let padded = format!("{zeros}{digits}{zeros}");
        let (whole, fraction) =
            padded.split_at((zeros.len() + whole.len()).checked_add_signed(exponent as isize)?);
        let (whole, fraction) =
            (whole.trim_start_matches('0').to_owned(), fraction.trim_end_matches('0').to_owned());
        let is_zero = whole.is_empty() && fraction.is_empty();
        Some(Decimal { is_negative: text.starts_with('-') && !is_zero, whole, fraction })
    }

    /// The float whose shortest spelling has exactly this value, if there is one.
    pub fn float(&self) -> Option<f64> {
        let float = self.to_string().parse().ok()?;
        (Decimal::parse(&spell_float(float)?)? == *self).then_some(float)
    }

    /// As it stands in a key: an integer, else a float if that is exact, else a string.
    pub fn in_key(&self) -> String {
        if self.fraction.is_empty() {
            return self.to_string();
        }
        self.float().and_then(spell_float).unwrap_or_else(|| format!("\"{self}\""))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (sign, point) = (
            if self.is_negative { "-" } else { "" },
            if self.fraction.is_empty() { "" } else { "." },
        );
        write!(out, "{sign}{:0>1}{point}{}", self.whole, self.fraction)
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Decimal) -> Ordering {
        let [own, others] =
            [self, other].map(|number| (number.whole.len(), &number.whole, &number.fraction));
        let by_size = if self.is_negative { others.cmp(&own) } else { own.cmp(&others) };
        other.is_negative.cmp(&self.is_negative).then(by_size)
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Decimal) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
