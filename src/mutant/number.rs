//! `number`: every number is changed, by too much to pass for a rounding.

use regex::{Captures, regex};

use super::negate::cased_like;
use super::prose::{code_blocks, edited};

/// A number word is replaced by the next in this list, and the last by the first.
const WORDS: [&str; 18] = [
    "two", "five", "nine", "three", "seven", "twelve", "four", "eight", "twenty", "six", "ten",
    "thirty", "sixty", "fifteen", "forty", "ninety", "fifty", "eighty",
];

/// `text` with its numbers changed, if `is_fact` holds for one that stands by itself outside code.
pub(super) fn renumbered(text: &str, is_fact: impl Fn(&str) -> bool) -> Option<String> {
    // The numbers of lists, sections and citations, and those in addresses and markup, state nothing.
    let numbers = regex!(
        r"(?imx-u)
        ^[\ \t\#*_>-]*[0-9]{1,2}(?:\.[0-9])*[.)][*_]*[\ \t]+
        | \b(?:step|day|week|part|section|paragraph|chapter|verse|phase|option|example)\ [0-9]{1,2}(?:[)\]]|:\ |[*_>\x22\ \r]*$|\ -)
        | ^[\ \#*_>\x22-]*(?:[a-z]+\ ){1,3}\#?[0-9]{1,2}[*_]*:(?:[\ *_\r]|$)
        | \[(?:\^|[a-z]+\ )?[0-9,\ ]+\] | \#\ [0-9]{1,2}[\ \r]*$ | \([0-9]\) | https?://[!-~]+ | &\#[0-9]+; | </?h[1-6]> | \b24/7\b
        | (?<digits>[0-9]+(?:[.,:][0-9]+)*)(?<ordinal>(?:st|nd|rd|th)\b)?
        | \b(?<word>two|three|four|five|six|seven|eight|nine|ten|twelve|fifteen|twenty|thirty|forty|fifty|sixty|eighty|ninety)\b"
    );
    let blocks = Vec::from_iter(code_blocks(text));
    let is_short = text.len() < 200;
    let mut has_fact = false;
    let edit = |found: Captures<'_>| {
        let (range, old) = (found.get(0)?.range(), &found[0]);
        let (new, stands_out) = match found.name("digits").map(|it| it.as_str()) {
            Some(digits) => {
                let before = text[..range.start].trim_end_matches('-');
                let is_in_name =
                    before.ends_with(|c: char| c.is_ascii_alphabetic()) && digits.len() < 3;
                let new = changed(digits);
                let ending = found.name("ordinal").map_or("", |_| ordinal_ending(&new));
                (new + ending, !is_in_name)
            }
            // In a long text, a number word usually counts the text's own parts: `here are two ways`.
            None => (cased_like(old, next_word(found.name("word")?.as_str())?), is_short),
        };
        let block = blocks.get(blocks.partition_point(|block| block.end <= range.start));
        let is_code = block.is_some_and(|block| block.contains(&range.start));
        has_fact =
            has_fact || (stands_out && !is_code && !is_aside(&text[range.end..]) && is_fact(old));
        Some((range, new))
    };
    let spoiled = edited(text, numbers.captures_iter(text).filter_map(edit));
    has_fact.then_some(spoiled)
}

/// Whether the number before `rest` ends an attribute, or is in a line that only leads into the answer.
fn is_aside(rest: &str) -> bool {
    let end = rest.bytes().take(200).position(|byte| matches!(byte, b'\n' | b'.'));
    rest.starts_with('"')
        || end.is_some_and(|end| rest[..end].trim_end_matches([' ', '*', '\r']).ends_with(':'))
}

/// Another number of the same shape. A year stays a year.
pub(super) fn changed(number: &str) -> String {
    // This is one cycle through all nine digits, so no shorter list of numbers maps to itself.
    const NEXT: [&str; 10] = ["3", "2", "5", "7", "8", "9", "3", "4", "1", "6"];
    if let Ok(year @ 1500..2100) = number.parse::<u16>()
        && year % 100 != 0
    {
        return (year - 30).to_string();
    }
    let digits = number.split(['e', 'E']).next().unwrap_or(number);
    let first = digits.find(|c| matches!(c, '1'..='9')).or_else(|| digits.find('0'));
    let edit = |at: usize| (at..at + 1, NEXT[usize::from(number.as_bytes()[at] - b'0')].into());
    edited(number, first.map(edit))
}

fn next_word(word: &str) -> Option<&'static str> {
    let at = WORDS.iter().position(|it| it.eq_ignore_ascii_case(word))?;
    Some(WORDS[(at + 1) % WORDS.len()])
}

fn ordinal_ending(number: &str) -> &'static str {
    match number.as_bytes() {
        [.., b'1', _] => "th",
        [.., b'1'] => "st",
        [.., b'2'] => "nd",
        [.., b'3'] => "rd",
        _ => "th",
    }
}
