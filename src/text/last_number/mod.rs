//! The last number of an output, in the ways that models write one: LaTeX, Markdown and typography.

use std::borrow::Cow;
use std::mem::take;
use std::sync::OnceLock;

use regex::{Captures, Regex};
use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

use super::numeral::{MINUS, last_numeral};
use super::with_digits;

/// The last number in `text`, spelt the same as every number of its value: `1,000.50` is `1000.5`.
pub(crate) fn last_number(text: &str, reads_words: bool) -> Option<String> {
    let (before, near, after) = around_last_digit(text);
    let read =
        |text: &str| last_numeral(&if reads_words { with_digits(text) } else { text.into() });
    // The text that was cut off belongs to the lines at the two ends.
    let (mut lines, mut after) = (near.rsplit('\n').peekable(), after);
    while let Some(line) = lines.next() {
        let line = REWRITES.iter().fold(with_ascii_marks(line), |line, rule| rule.apply(line));
        let before = if lines.peek().is_none() { before } else { "" };
        if let Some(number) = read(&[before, &line, take(&mut after)].concat()) {
            return Some(number);
        }
    }
    None
}

/// Splits `text` in three. Only the middle one is rewritten, so that a long output takes no longer.
fn around_last_digit(text: &str) -> (&str, &str, &str) {
    const MOST_BEFORE: usize = 4_000;
    const MOST_AFTER: usize = 200;
    let boundary = |from: usize| (from..text.len()).find(|&at| text.is_char_boundary(at));
    let last = text.rfind(char::is_numeric).unwrap_or(0);
    let [start, end] = [last.saturating_sub(MOST_BEFORE), last + MOST_AFTER]
        .map(|at| boundary(at).unwrap_or(text.len()));
    (&text[..start], &text[start..end], &text[end..])
}

/// Spells typography as ASCII or LaTeX, so that one set of rules reads both.
fn with_ascii_marks(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    let mut plain = String::with_capacity(line.len());
    for character in line.chars() {
        match character {
            '‐' | '‑' | '–' | '－' | MINUS => plain.push('-'),
            '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' => plain.push_str(r"\,"),
            '×' | '·' | '⋅' => plain.push_str(r"\times "),
            '’' => plain.push('\''),
            '⁄' => plain.push('/'),
            '０'..='９' | '．' => plain.extend(character.nfkc()),
            '¼'..='¾' | '⅐'..='⅞' => {
                let parts = character.nfkc().collect::<String>().replace('⁄', "}{");
                plain.extend([r"\frac{", &parts, "}"]);
            }
            _ if character.general_category() == GeneralCategory::CurrencySymbol => plain.push('$'),
            _ => plain.push(character),
        }
    }
    plain.into()
}

struct Rewrite {
    /// The pattern is compiled and tried only for a line that holds one of these.
    signs: &'static [&'static str],
    pattern: &'static str,
    replacement: Replacement,
    compiled: OnceLock<Regex>,
}

enum Replacement {
    Template(&'static str),
    /// `None` leaves the match as it is.
    Computed(fn(&Captures<'_>) -> Option<String>),
}

use Replacement::{Computed, Template};

const fn rule(
    signs: &'static [&'static str],
    pattern: &'static str,
    replacement: Replacement,
) -> Rewrite {
    Rewrite { signs, pattern, replacement, compiled: OnceLock::new() }
}

impl Rewrite {
    fn apply<'a>(&self, line: Cow<'a, str>) -> Cow<'a, str> {
        if !self.signs.iter().any(|sign| line.contains(sign)) {
            return line;
        }
        let regex = self.compiled.get_or_init(|| {
            let pattern = self.pattern.replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)");
            Regex::new(&pattern).expect("the pattern is fixed")
        });
        let rewritten = match self.replacement {
            Template(template) => regex.replace_all(&line, template),
            Computed(compute) => regex.replace_all(&line, |found: &Captures<'_>| {
                compute(found).unwrap_or_else(|| found[0].into())
            }),
        };
        rewritten.into_owned().into()
    }
}

/// The rules apply in this order.
static REWRITES: [Rewrite; 19] = [
    // The address of a Markdown link.
    rule(&["]("], r"\]\([^() ]*[/#][^() ]*\)", Template("]")),
    // `7{,}400`, `7,\!400`, `\$8`.
    rule(&["{", r"\"], r"\{([,.-])\}|\\!|\\([$.-])", Template("$1$2")),
    // `7\,400`, `7'400`, `7_400`.
    rule(&[r"\", "'", "_"], r"(\d+)(?:(?:\\[,;: ]|['_])\d{3})+(\d?)", Computed(ungrouped)),
    // `7 000`. Without a group that starts with 0, a space may as well part two numbers.
    rule(&[" 0"], r"(\d+)(?: \d{3})* 0\d\d(?: \d{3})*(\d?)", Computed(ungrouped)),
    // `1,00,000`, as in India, and the `1,000` of a fraction.
    rule(&[","], r"(\d+)(?:,\d\d)+,\d{3}(\d?)", Computed(ungrouped_lakhs)),
    rule(&["/", "frac"], r"(\d+)(?:,\d{3})+(\d?)", Computed(ungrouped)),
    rule(&[r"\"], r"(-?)(?:\\[,;: ])+", Computed(space_unless_signed)),
    // `1.5 \times 10^{3}` is `1.5e3`, and `10³` is `1e3`.
    rule(
        &["10⁻", "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"],
        "10([⁻⁰¹²³⁴-⁹]+)",
        Computed(raised),
    ),
    rule(
        &["10^"],
        r"(?:(\d) *(?:\\times|\\cdot|[x*]) *|(^|[^\d.,]))10\^(?:[{(] *([-+]?\d+) *[})]|([-+]?\d+))",
        Computed(scientific),
    ),
    // `2^{10}` is one number. The exponent of `m^2` and the index of `x_1` are not numbers.
    rule(&["^"], r"(\d)\^[{(] *(-?\d+) *[})]", Template("$1^$2")),
    rule(&["^"], r"([^\d])\^(?:\{[^{}]*\}|\(-?\d+\)|-?\d+)", Template("$1")),
    rule(&["_"], r"([A-Za-z\d}])_(?:\{[^{}]*\}|\d\b)", Template("$1")),
    rule(
        &["m2", "m3", "t2", "t3", "s2", "O2", "H2"],
        r"(\d *(?:[mcdk]?m|ft|m/s))[23]\b|\b(?:CO2|H2O)\b",
        Template("$1"),
    ),
    rule(
        &["frac"],
        r"([A-Za-z\d.]?)(-?)\\[dtc]?frac *(\{ *-?\$?[\d.]+ *\}|\d) *(\{ *-?[\d.]+ *\}|\d)",
        Computed(fraction),
    ),
    rule(&[" / "], r"(\d) / (\d)", Template("$1/$2")),
    rule(&["/"], r"(^|[^\d.,/:])(\d+) +(\d+)/(\d+)([.,/]\d)?", Computed(mixed_number)),
    // `= - 8` and `\approx-8` have a sign.
    rule(&["- ", r"\"], r"(=|\{|\\[(\[]) *- +|\\[a-z]+-", Template("$1 -")),
    // A sign is also read in `-**8**` and `-US$8`, but not `**5**-**8**`.
    rule(
        &["-"],
        r"(\d[*_`$}]*)?-(?:[*_`}]|[A-Z]{0,3}\$|\\(?:text|math|boxed)[a-z]*\{)*(\.?\d)",
        Computed(signed),
    ),
    rule(
        &["illion", "thousand"],
        r"(\d)(?:[*_$} ]|\\text\{|\\\))+(thousand|[a-z]+illion)",
        Template("$1 $2"),
    ),
];

/// The digits of a match, if its first group and its last are of the right length.
fn ungrouped(found: &Captures<'_>) -> Option<String> {
    (found[1].len() <= 3 && found[2].is_empty())
        .then(|| found[0].chars().filter(char::is_ascii_digit).collect())
}

fn ungrouped_lakhs(found: &Captures<'_>) -> Option<String> {
    ungrouped(found).filter(|_| found[1].len() <= 2)
}

/// A thin space does not part a sign from its number.
fn space_unless_signed(found: &Captures<'_>) -> Option<String> {
    Some(if found[1].is_empty() { " " } else { "-" }.into())
}

fn raised(found: &Captures<'_>) -> Option<String> {
    Some(format!("10^{}", found[1].nfkc().collect::<String>().replace(MINUS, "-")))
}

fn scientific(found: &Captures<'_>) -> Option<String> {
    let power = found.get(3).or(found.get(4))?.as_str();
    Some(match found.get(1) {
        Some(digit) => format!("{}e{power}", digit.as_str()),
        None => format!("{}1e{power}", &found[2]),
    })
}

fn fraction(found: &Captures<'_>) -> Option<String> {
    let size = |at: usize| found[at].trim_matches(['{', '}', ' ', '-', '$']);
    let is_negative = (2..=4).filter(|&at| found[at].contains('-')).count() % 2 == 1;
    // The `-` of `5-\frac{1}{2}` stays joined to the 5, and so is no sign.
    let space = if found[1].is_empty() || !found[2].is_empty() && is_negative { "" } else { " " };
    let sign = if is_negative { "-" } else { "" };
    Some(format!("{}{space}{sign}{}/{}", &found[1], size(3), size(4)))
}

/// `2 1/2` as `5/2`.
fn mixed_number(found: &Captures<'_>) -> Option<String> {
    let number = |at: usize| found[at].parse::<u64>().ok();
    let (whole, above, below) = (number(2)?, number(3)?, number(4)?);
    let total = whole.checked_mul(below)?.checked_add(above)?;
    // A year, a date and a score out of 100 are not mixed numbers.
    let is_mixed = above < below && below <= 64 && whole < 1000 && found.get(5).is_none();
    is_mixed.then(|| format!("{}{total}/{below}", &found[1]))
}

fn signed(found: &Captures<'_>) -> Option<String> {
    Some(match found.get(1) {
        Some(before) => format!("{} {}", before.as_str(), &found[2]),
        None => format!("-{}", &found[2]),
    })
}

#[cfg(test)]
mod tests;
