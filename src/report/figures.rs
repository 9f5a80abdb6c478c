//! Numbers and users' text as every report writes them.

use crate::outcome::MetricOutcome;
use crate::stats::Fixed;
use crate::text::{counted, excerpt, plain, thousands};

pub(crate) fn unit(metric: &MetricOutcome) -> &'static str {
    if metric.is_of_pairs { "pair" } else { "case" }
}

/// Writes three decimals, or as many more as it takes to look different from `other`.
pub(crate) fn beside(value: Fixed, other: Fixed) -> String {
    let digits = (3..6).find(|&digits| {
        value == other || format!("{value:.digits$}") != format!("{other:.digits$}")
    });
    format!("{value:.*}", digits.unwrap_or(6))
}

/// `+0.072`, `−0.072`, or `0`.
pub(crate) fn signed(change: Fixed) -> String {
    match change.0.signum() {
        0 => "0".into(),
        1 => format!("+{}", beside(change, Fixed::ZERO)),
        _ => format!("−{}", beside(-change, Fixed::ZERO)),
    }
}

pub(crate) fn signed_interval([low, high]: [Fixed; 2]) -> String {
    format!("{} to {}", signed(low), signed(high))
}

/// Writes one decimal, rounded down so that a share under its bar never reads as reaching it.
pub(crate) fn percent(share: Fixed) -> String {
    format!("{}%", (share.0 / 1_000) as f64 / 10.0)
}

/// A user's text on one line. It is quoted if it is empty or has white space at either end.
pub(crate) fn shown(text: &str) -> String {
    const LONGEST: usize = 160;
    let line = plain(&excerpt(text, LONGEST));
    if text.is_empty() || text.trim() != text { format!("\"{line}\"") } else { line }
}

/// The line that closes a list of which only the first `shown` items were given.
pub(crate) fn and_more(all: usize, shown: usize) -> Option<String> {
    (all > shown).then(|| format!("… and {} more", thousands(all - shown)))
}

/// As [`and_more`], with the items named: "… and 2 more cases".
pub(super) fn more_of(all: usize, shown: usize, noun: &str) -> Option<String> {
    (all > shown).then(|| format!("… and {}", counted(all - shown, &format!("more {noun}"))))
}

/// A gauge's value. A small one, such as the cost of a case, needs more decimals.
pub(super) fn amount(value: Fixed) -> String {
    format!("{value:.*}", if value < Fixed::from(0.1) { 6 } else { 3 })
}

/// The first few of `texts`, on one line.
pub(crate) fn shown_all(texts: &[impl AsRef<str>], separator: &str) -> String {
    const MOST: usize = 10;
    let mut parts: Vec<String> = texts.iter().take(MOST).map(|text| shown(text.as_ref())).collect();
    parts.extend((texts.len() > MOST).then(|| format!("and {} more", texts.len() - MOST)));
    parts.join(separator)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_gets_the_digits_that_show_it() {
        assert_eq!(
            [beside(0.74996.into(), 0.75.into()), beside(0.75.into(), 0.75.into())],
            ["0.74996", "0.750"]
        );
        assert_eq!(
            [-0.0002, 0.0, 0.072].map(|change| signed(change.into())),
            ["−0.0002", "0", "+0.072"]
        );
        assert_eq!([0.9499, 1.0].map(|share| percent(share.into())), ["94.9%", "100%"]);
    }
}
