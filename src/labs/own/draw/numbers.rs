//! Draws numbers, dates and the times of a clock.

use jiff::Span;
use jiff::civil::date;

use super::Draw;
use crate::labs::own::call::TICKS;
use crate::labs::own::interface::Parameter;
use crate::labs::own::value::{DAY, SECOND, Unit, Value, day_number, moment};

/// Larger integers come only from the source and the examples. Floats hold every product of two of these.
const LARGEST: i64 = 1_000_000;
/// Sums and squares of drawn floats stay exact, or nearly so.
const LARGEST_FLOAT: f64 = 10_000.0;
const LARGEST_TAME: i64 = 40;

impl Draw<'_> {
    pub(super) fn integer(&mut self) -> i64 {
        const KINDS: usize = 17;
        let kind = if self.chance(75) { self.habit("integers", KINDS) } else { self.below(KINDS) };
        let number = match kind {
            _ if let Some(size) = self.style.world => {
                self.between(i64::from(self.habit("zero", 4) > 0), size as i64)
            }
            0 | 1 => self.between(0, 3),
            2 | 3 => self.between(1, 5),
            4 | 5 => self.between(1, 12),
            6 => self.between(-3, 3),
            7 => self.between(-9, 9),
            16 => self.between(-9, -1),
            8 => self.between(0, 30),
            9 => self.between(1, 100),
            10 | 11 if let Some(number) = self.near_constant() => number,
            12 if let Some(number) = self.related() => number.round() as i64,
            // As an index or a node's number is.
            13 if let Some(bound) = self.bound() => self.between(0, bound - 1),
            14 if let Some(largest) = self.largest_example() => {
                self.between(largest.min(0), largest.saturating_abs().saturating_mul(2).max(4))
            }
            15 if self.chance(40) => {
                let most = self.one_of([1_000, 1_000, 10_000, LARGEST]);
                self.between(-most / 10, most)
            }
            _ => self.between(-2, 10),
        };
        if self.sources.is_tame { number % LARGEST_TAME } else { number }
    }

    /// A type's limits are rare, since one that is taken for a size ends the process.
    pub(super) fn within(&mut self, least: i64, most: i64) -> i64 {
        let is_narrow = most <= u16::MAX.into();
        match self.integer() {
            _ if is_narrow && self.chance(15) => self.between(least, most),
            _ if (is_narrow || !self.sources.is_tame) && self.chance(3) => {
                self.one_of([least, most, most, most - 1, most / 2 + 1])
            }
            number if number < least => number.saturating_abs().min(most),
            number => number.min(most),
        }
    }

    fn near_constant(&mut self) -> Option<i64> {
        let constant = self.pick(&self.sources.constants.integers)?;
        let times =
            if constant.abs() < LARGEST && self.chance(30) { self.between(2, 20) } else { 1 };
        Some(constant * times + self.one_of([-1, 0, 0, 1]))
    }

    fn largest_example(&self) -> Option<i64> {
        self.examples
            .iter()
            .filter_map(|value| value.number())
            .map(|number| number as i64)
            .max_by_key(|it| it.unsigned_abs())
    }

    fn bound(&mut self) -> Option<i64> {
        let first = self
            .seen
            .iter()
            .find_map(|value| if let Value::Int(own @ 1..=50) = value { Some(*own) } else { None });
        let length = self.lengths.first().map(|(_, length)| *length as i64);
        if self.habit("bound", 2) == 0 { first.or(length) } else { length.or(first) }
    }

    /// A number in the script or the source, or a length. A span counts in seconds.
    fn earlier_number(&mut self) -> Option<f64> {
        let of_value = |value: &Value| match value {
            Value::Time(Unit::Span, micros) => Some(*micros as f64 / SECOND as f64),
            _ => value.number().or(value.length().map(|length| length as f64)),
        };
        let own = self.seen.iter().filter_map(of_value);
        let constants = self
            .sources
            .constants
            .integers
            .iter()
            .map(|number| *number as f64)
            .filter(|it| *it > 2.0);
        let all = Vec::from_iter(
            own.chain(constants).chain(self.sources.constants.floats.iter().copied()),
        );
        self.pick(&all).filter(|number| number.abs() < 1e12)
    }

    /// What earlier numbers come to, as a limit or a total might.
    fn related(&mut self) -> Option<f64> {
        let (one, other) = (self.earlier_number()?, self.earlier_number()?);
        let is_moderate = (one * other).abs() <= LARGEST as f64;
        let product = if is_moderate { one * other } else { one };
        Some(
            self.one_of([one, one, one + other, one + other, one - other, product, -one])
                + self.one_of([-1.0, 0.0, 0.0, 0.0, 1.0]),
        )
    }

    pub(super) fn float(&mut self) -> f64 {
        const KINDS: usize = 10;
        let constants = self.sources.constants;
        match if self.chance(75) { self.habit("floats", KINDS) } else { self.below(KINDS) } {
            _ if constants.has_nan && self.chance(15) => {
                self.one_of([f64::NAN, f64::NAN, f64::INFINITY, f64::NEG_INFINITY])
            }
            0 | 1
                if let Some(constant) =
                    self.pick(&constants.floats).filter(|it| *it == 0.0 || it.abs() > 1e-4) =>
            {
                constant + self.one_of([-0.25, 0.0, 0.0, 0.25])
            }
            2 if let Some(number) = self.related().filter(|it| it.abs() <= LARGEST_FLOAT) => number,
            3 => self.between(0, 8) as f64 / 8.0,
            // A float holds these only nearly, and right answers could part on them, unless the step has such numbers itself.
            4 if self.has_inexact_floats() => {
                (self.integer() % 100 * 100 + self.between(0, 99)) as f64 / 100.0
            }
            5 | 6 => {
                (self.integer() as f64 % LARGEST_FLOAT) + self.one_of([0.0, 0.25, 0.5, 0.5, 0.75])
            }
            7 if let Some(number) = self.near_constant().filter(|it| it.abs() <= LARGEST) => {
                number as f64
            }
            _ => self.integer() as f64 % LARGEST_FLOAT,
        }
    }

    fn has_inexact_floats(&self) -> bool {
        let examples = self.examples.iter().filter_map(|value| value.number());
        examples
            .chain(self.sources.constants.floats.iter().copied())
            .any(|it| (it * 64.0).fract() != 0.0 && it.abs() > 1e-4)
    }

    pub(super) fn decimal(&mut self) -> Value {
        let written =
            self.sources.constants.texts.iter().filter_map(|text| text.parse::<f64>().ok());
        let written = Vec::from_iter(written.filter(|number| number.abs() < 1e9));
        let (number, places) = match self.below(10) {
            0 | 1 if let Some(constant) = self.pick(&written) => {
                (constant + self.one_of([-0.01, 0.0, 0.0, 0.01]), 2)
            }
            2 | 3 => (self.integer() as f64, self.one_of([0, 0, 2])),
            4 => (self.integer() as f64 + self.between(0, 199) as f64 * 0.005, 3),
            5 => (self.between(0, 100) as f64 / 100.0, 2),
            6 => (self.integer() as f64 + self.one_of([0.1, 0.25, 0.5, 0.05]), 2),
            _ => (self.integer() as f64 + self.between(0, 99) as f64 / 100.0, 2),
        };
        Value::Decimal(format!("{:.places$}", number + 0.0))
    }

    pub(super) fn time(&mut self, unit: Unit) -> i64 {
        let earlier =
            self.seen.iter().filter(|value| matches!(value, Value::Time(own, _) if *own == unit));
        let earlier = Vec::from_iter(earlier.cloned());
        if let Some(exact) = self.exact_time(unit).filter(|_| self.chance(30)) {
            return exact;
        }
        if let Some(Value::Time(_, near)) =
            self.pick(&earlier).filter(|_| self.chance(60)).map(|it| self.nudged_number(&it))
        {
            return near;
        }
        match unit {
            Unit::Date => self.day(),
            Unit::DateTime | Unit::Utc => self.day() * DAY + self.time_of_day(),
            Unit::TimeOfDay => self.time_of_day(),
            Unit::Span => {
                let step = [SECOND, 60 * SECOND, 3_600 * SECOND, DAY][self.habit("span", 4)];
                self.integer() % 1_000 * step + if self.chance(15) { self.time_of_day() } else { 0 }
            }
        }
    }

    /// The span between two earlier moments, or a moment that is an earlier span from another.
    fn exact_time(&mut self, unit: Unit) -> Option<i64> {
        let times = self.seen.iter().filter_map(|value| {
            if let Value::Time(unit, count) = value { Some((*unit, *count)) } else { None }
        });
        let (spans, moments): (Vec<_>, Vec<_>) = times.partition(|(unit, _)| *unit == Unit::Span);
        let micros = |unit: Unit| if unit == Unit::Date { DAY } else { 1 };
        let (own, moment) = self.pick(&moments)?;
        match unit {
            Unit::Span => self
                .pick(&moments)
                .filter(|other| other.0 == own)
                .map(|other| (other.1 - moment).abs().saturating_mul(micros(own))),
            _ => Some(
                moment
                    + self.pick(&spans).filter(|_| own == unit)?.1 / micros(unit)
                        * self.one_of([1, -1]),
            ),
        }
    }

    /// The ends of months and of leap years are common.
    fn day(&mut self) -> i64 {
        if self.chance(25) {
            let year = self.one_of([1900, 2000, 2000, 2023, 2024, 2024, 2100, 2100]);
            return day_number(date(year, self.one_of([1, 2, 2, 2, 3, 12]), 1).last_of_month());
        }
        let year = if self.chance(85) {
            self.between(2019, 2028)
        } else {
            self.one_of([1900, 1969, 1999, 2000, 2100])
        };
        let month =
            if self.chance(50) { self.between(1, 12) } else { self.one_of([1, 2, 2, 3, 12]) };
        let first = date(if self.chance(15) { 2024 } else { year as i16 }, month as i8, 1);
        let last = i64::from(first.days_in_month());
        let day = if self.chance(50) {
            self.between(1, last)
        } else {
            self.one_of([1, 28, last - 1, last, last])
        };
        day_number(first) + day - 1
    }

    fn time_of_day(&mut self) -> i64 {
        let hour = self.near_constant().filter(|hour| (0..24).contains(hour) && self.chance(30));
        let hour = hour.unwrap_or_else(|| {
            if self.chance(25) { self.one_of([0, 12, 23]) } else { self.between(0, 23) }
        });
        let minute =
            if self.chance(70) { self.one_of([0, 0, 0, 15, 30, 59]) } else { self.between(0, 59) };
        ((hour * 60 + minute) * 60 + self.one_of([0, 0, 0, 0, 0, 1, 30, 59])) * SECOND
    }

    pub(super) fn nudged_number(&mut self, value: &Value) -> Value {
        let step = self.one_of([-1, -1, 1, 1, 1, 2, -2]);
        match value {
            Value::Int(_) if self.chance(25) => Value::Int(self.integer()),
            Value::Int(number) if number.saturating_abs() <= LARGEST => Value::Int(self.one_of([
                number + step,
                number + step,
                number + step,
                -number,
                number * 2,
                number / 2,
                0,
            ])),
            Value::Int(number) => Value::Int(number.saturating_add(step)),
            Value::Float(number) if number.get().abs() < LARGEST_FLOAT && self.chance(75) => {
                let (own, step) = (number.get(), step as f64);
                Value::float(
                    self.one_of([
                        own + step,
                        own + step / 4.0,
                        own + step / 2.0,
                        -own,
                        own.round(),
                    ]) + 0.0,
                )
            }
            Value::Float(_) => Value::float(self.float()),
            Value::Decimal(_)
                if self.chance(70)
                    && let Some(own) = value.number().filter(|it| it.abs() < 1e9) =>
            {
                Value::Decimal(format!(
                    "{:.2}",
                    own + step as f64 * self.one_of([0.01, 0.01, 1.0, 10.0]) + 0.0
                ))
            }
            Value::Decimal(_) => self.decimal(),
            Value::Time(unit, count) => {
                let day = if *unit == Unit::Date { 1 } else { DAY };
                let steps = match unit {
                    Unit::Date => [1; 4],
                    _ => [SECOND, 60 * SECOND, 3_600 * SECOND, DAY],
                };
                let shift = match self.below(13) {
                    10.. if *unit != Unit::Span
                        && let Some(days) = self.calendar_step(count.div_euclid(day)) =>
                    {
                        days * day
                    }
                    0 | 1 => {
                        day * (self.one_of([7, 30, 31, 365, 365, 366, 1_461, 6_574]) * step
                            + self.one_of([-1, 0, 0, 1]))
                    }
                    2..5 => self.one_of(steps) * step,
                    _ => self.one_of(steps) * (self.integer() % 2_000),
                };
                let moved = count.saturating_add(shift);
                Value::Time(
                    *unit,
                    if *unit == Unit::TimeOfDay { moved.rem_euclid(DAY) } else { moved },
                )
            }
            _ => value.clone(),
        }
    }

    /// In days, from this day to about the same day of another month or year.
    fn calendar_step(&mut self, from: i64) -> Option<i64> {
        let months = if self.chance(65) { 12 * self.between(-5, 20) } else { self.between(-3, 6) };
        let to =
            moment(from.checked_mul(DAY)?)?.date().checked_add(Span::new().months(months)).ok()?;
        Some(day_number(to) - from + self.one_of([-1, 0, 0, 0, 1]))
    }

    /// In some scripts a parameter never falls, as a time does not. `earlier` is its values so far.
    pub(super) fn rising(&mut self, parameter: &Parameter, earlier: &[Value]) -> Option<Value> {
        let is_a_time = ["now", "time", "when", "at", "day"]
            .iter()
            .any(|word| parameter.name.split('_').any(|it| it.starts_with(word)));
        (self.habit(&parameter.name, 10) < if is_a_time { 8 } else { 2 }).then_some(())?;
        let (last, base) = (earlier.last()?, self.pick(earlier)?);
        let gap = self.gap();
        match (last, base) {
            (Value::Int(last), Value::Int(base)) => {
                Some(Value::Int(base.saturating_add(gap.round() as i64).max(*last)))
            }
            (Value::Float(last), Value::Float(base)) => {
                Some(Value::float((base.get() + gap).max(last.get())))
            }
            (Value::Time(unit, last), Value::Time(_, base)) => {
                let step = if *unit == Unit::Date {
                    1
                } else {
                    [SECOND, SECOND, 60 * SECOND, DAY][self.habit("span", 4)]
                };
                Some(Value::Time(
                    *unit,
                    base.saturating_add((gap.min(1e5) * step as f64) as i64).max(*last),
                ))
            }
            _ => None,
        }
    }

    /// A stretch of time, which is often just that of a limit in the script or the source.
    fn gap(&mut self) -> f64 {
        let ticks = f64::from(TICKS);
        let gap = match self.below(10) {
            0..3 => 0.0,
            3..7 if let Some(limit) = self.earlier_number() => {
                limit.abs() + self.one_of([-1.0, -1.0 / ticks, 0.0, 0.0, 0.0, 1.0 / ticks, 1.0])
            }
            7 => self.between(0, 30) as f64,
            _ => self.one_of([0.25, 0.5, 1.0, 1.0, 2.0, 3.0]),
        };
        (gap.clamp(0.0, 1e6) * ticks).round() / ticks
    }

    /// In ticks. The clock comes to some gap after an earlier call.
    pub(super) fn wait(&mut self) -> u32 {
        if self.calls.is_empty() {
            return self.one_of([0, 0, 1, 10, 1_000]) * TICKS;
        }
        let since =
            if self.chance(60) { self.calls.len() } else { 1 + self.below(self.calls.len()) };
        let passed: u32 = self.calls[since..].iter().map(|call| call.wait).sum();
        let is_still = self.below(100) < [0, 40, 70][(self.style.salt % 3) as usize];
        if is_still { 0 } else { ((self.gap() * f64::from(TICKS)) as u32).saturating_sub(passed) }
    }
}
