//! Marks in hundredths, so that they add up exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::Sub;

use serde::{Deserialize, Serialize, Serializer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(from = "f64")]
pub struct Points(u64);

impl Points {
    /// Rounded down, so that nothing short of the whole earns the whole.
    pub fn share(self, earned: usize, of: usize) -> Points {
        Points((self.0 * earned as u64).checked_div(of as u64).unwrap_or(0))
    }

    /// Rounded down too, but not for an error in the last bit of `share`.
    pub fn scaled(self, share: f64) -> Points {
        Points((self.0 as f64 * share + 1e-7) as u64)
    }

    pub fn percent_of(self, whole: Points) -> f64 {
        if whole.0 == 0 { 0.0 } else { (100 * self.0) as f64 / whole.0 as f64 }
    }
}

impl From<f64> for Points {
    fn from(points: f64) -> Points {
        Points((points * 100.0).round() as u64)
    }
}

impl From<Points> for f64 {
    fn from(points: Points) -> f64 {
        points.0 as f64 / 100.0
    }
}

impl Sub for Points {
    type Output = Points;

    fn sub(self, other: Points) -> Points {
        Points(self.0.saturating_sub(other.0))
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(parts: I) -> Points {
        Points(parts.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&f64::from(*self).to_string())
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.0 % 100 {
            0 => out.serialize_u64(self.0 / 100),
            _ => out.serialize_f64((*self).into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Points;

    #[test]
    fn a_share_is_rounded_down_and_is_whole_only_when_all_is_earned() {
        let share = |points: f64, earned, of| Points::from(points).share(earned, of).to_string();
        assert_eq!(
            [share(10.0, 2, 3), share(0.01, 999, 1_000), share(2.5, 7, 7), share(10.0, 0, 0)],
            ["6.66", "0", "2.5", "0"]
        );
        assert_eq!(Points::from(0.29).percent_of(Points::from(1.16)), 25.0);
        assert_eq!(serde_json::to_string(&[10.0, 8.33].map(Points::from)).unwrap(), "[10,8.33]");
    }
}
