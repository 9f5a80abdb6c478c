//! Numbers compared by value. As floats, two ids of 17 digits could be equal.

use std::cmp::Ordering;
use std::fmt;

/// 0.`digits` times ten to the `power`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Decimal {
    /// -1, 0 or 1.
    sign: i8,
    power: i64,
    /// There is no zero at either end.
    digits: String,
}

impl Decimal {
    /// Reads a number as JSON or YAML writes it in decimal.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let (exponent, significant) = (exponent.parse::<i32>().ok()?, all.trim_start_matches('0'));
        if significant.is_empty() {
            return Some(Self { sign: 0, power: 0, digits: String::new() });
        }
        Some(Self {
            sign: if mantissa.starts_with('-') { -1 } else { 1 },
            power: i64::from(exponent) + significant.len() as i64 - fraction.len() as i64,
            digits: significant.trim_end_matches('0').into(),
        })
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.power, &self.digits).cmp(&(other.power, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { size.reverse() } else { size })
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (digits, sign) = (&self.digits, if self.sign < 0 { "-" } else { "" });
        let width = self.power.unsigned_abs() as usize;
        match self.power {
            _ if self.sign == 0 => f.write_str("0"),
            -8..=0 => write!(f, "{sign}0.{}{digits}", "0".repeat(width)),
            1..=30 if width >= digits.len() => write!(f, "{sign}{digits:0<width$}"),
            1..=30 => write!(f, "{sign}{}.{}", &digits[..width], &digits[width..]),
            power => write!(f, "{sign}0.{digits}e{power}"),
        }
    }
}
