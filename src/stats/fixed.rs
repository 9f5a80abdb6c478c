//! Numbers with six decimals, whose sums and comparisons are exact.

use std::fmt;
use std::ops::{Neg, Sub};

use serde::{Deserialize, Serialize};

/// A count of millionths.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(from = "f64", into = "f64")]
pub(crate) struct Fixed(pub i64);

impl Fixed {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1_000_000);

    /// `millionths / count`, with halves rounded away from zero.
    pub fn mean(millionths: i64, count: i64) -> Self {
        Self((2 * millionths + millionths.signum() * count) / (2 * count))
    }

    pub fn get(self) -> f64 {
        self.0 as f64 / Self::ONE.0 as f64
    }
}

impl From<f64> for Fixed {
    fn from(value: f64) -> Self {
        Self((value * Self::ONE.0 as f64).round() as i64)
    }
}

impl From<Fixed> for f64 {
    fn from(value: Fixed) -> Self {
        value.get()
    }
}

impl Sub for Fixed {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Neg for Fixed {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

/// Prints the shortest exact form, unless a precision is given.
impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_rounds_halves_away_from_zero() {
        for (millionths, count, mean) in [(0, 3, 0), (4, 3, 1), (5, 3, 2), (5, 10, 1), (4, 10, 0)] {
            assert_eq!(Fixed::mean(millionths, count), Fixed(mean));
            assert_eq!(Fixed::mean(-millionths, count), Fixed(-mean));
        }
    }

    #[test]
    fn differences_are_exact() {
        assert_eq!(Fixed::from(0.3) - Fixed::from(0.1), Fixed(200_000));
        assert_eq!(Fixed::from(0.1) - Fixed::from(0.3), -Fixed(200_000));
    }

    #[test]
    fn a_number_is_written_with_at_most_six_decimals() {
        let two_thirds = Fixed::from(2.0 / 3.0);
        assert_eq!(f64::from(two_thirds), 0.666667);
        assert_eq!(format!("{two_thirds} {two_thirds:.2} {}", Fixed::ONE), "0.666667 0.67 1");
    }
}
