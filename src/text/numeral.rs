//! Numbers written in digits.

use super::chars::{self, is_han_or_kana, is_in_word};

/// U+2212, which Unicode files under symbols rather than punctuation.
pub(super) const MINUS: char = '−';

pub(super) const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// Punctuation that is part of a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    /// The `-` of `-4`, but not of `3-4` or `B-52`.
    Sign,
    /// The `.` of `2.5` or `.5`, or the `,` of `2,5`.
    Point,
    /// The `,` of `1,000`.
    Grouping,
}

/// The part that the character at offset `at` plays in a number, if any.
pub(super) fn mark_at(text: &str, at: usize) -> Option<Mark> {
    let c = chars::first(&text[at..])?;
    let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
    let digit_follows = |text: &str| chars::first(text).is_some_and(char::is_numeric);
    let follows_digit = || chars::last(before).is_some_and(char::is_numeric);
    match c {
        '-' | '–' | MINUS => {
            let amount = after.strip_prefix(CURRENCIES).unwrap_or(after);
            let amount = amount.strip_prefix('.').unwrap_or(amount);
            (digit_follows(amount) && may_open_number(before)).then_some(Mark::Sign)
        }
        '.' if digit_follows(after) => {
            let opens = || before.ends_with(['-', '–', MINUS]) || may_open_number(before);
            (follows_digit() || opens()).then_some(Mark::Point)
        }
        ',' if digit_follows(after) && follows_digit() => {
            let digits = after.chars().take(4).take_while(|c| c.is_numeric()).count();
            Some(if digits == 3 { Mark::Grouping } else { Mark::Point })
        }
        _ => None,
    }
}

/// Whether the digits are grouped like `1,234,567`, or the Indian `12,34,567`.
pub(super) fn is_grouped(whole: &str) -> bool {
    let sizes: Vec<usize> = whole.split(',').map(str::len).collect();
    let [1..=3, inner @ .., 3] = sizes.as_slice() else { return false };
    !whole.starts_with('0') && inner.iter().all(|size| matches!(size, 2 | 3))
}

/// Whether there is a comma at offset `at` that parts the items of a list, like `[1,2]`, `1,2,3` or `1,42,foo`.
pub(super) fn separates_items(text: &str, at: usize) -> bool {
    const REACH: usize = 64;
    if !text[at..].starts_with(',') {
        return false;
    }
    let is_part = |byte: &u8| matches!(byte, b'0'..=b'9' | b',' | b'.');
    let start = at - text[..at].bytes().rev().take(REACH).take_while(is_part).count();
    let end = at + text[at..].bytes().take(REACH).take_while(is_part).count();
    let (before, run, after) = (&text[..start], &text[start..end], &text[end..]);
    // A comma that no item follows belongs to the sentence.
    let run = if after.starts_with(is_in_word) { run } else { run.trim_end_matches(',') };
    let whole = run.split('.').next().unwrap_or(run).trim_matches(',');
    is_bracketed(before, after) || (run.matches(',').count() > 1 && !is_grouped(whole))
}

/// Between square brackets, `1,200` is two numbers.
pub(super) fn is_bracketed(before: &str, after: &str) -> bool {
    before.ends_with('[') && after.starts_with(']')
}

/// Whether a `-` or `.` after `before` can start a number, and is not joined to what precedes it.
pub(super) fn may_open_number(before: &str) -> bool {
    let mut earlier = before.chars().rev();
    match earlier.next() {
        None => true,
        // `1914年-1918年` is a range.
        Some(c) if is_han_or_kana(c) => !earlier.next().is_some_and(char::is_numeric),
        Some(c) => !is_in_word(c) && !matches!(c, '.' | '-' | '–' | '%' | '°' | ')' | ']'),
    }
}

/// The length of the unsigned number that `text` starts with, such as `1,000.5`.
pub(super) fn plain_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digits = |from: usize| bytes[from..].iter().take_while(|b| b.is_ascii_digit()).count();
    let mut end = digits(0);
    while end > 0 && bytes.get(end) == Some(&b',') && digits(end + 1) == 3 {
        end += 4;
    }
    if bytes.get(end) == Some(&b'.') && digits(end + 1) > 0 {
        end += 1 + digits(end + 1);
    }
    end
}

/// `plain` times ten to the `power`, with no grouping and no needless zeros. It works on the digits,
/// so that no number is too long to be exact.
pub(super) fn scaled(plain: &str, power: isize) -> String {
    let plain = plain.replace(',', "");
    let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
    let padding = "0".repeat(power.unsigned_abs());
    let digits = format!("{padding}{whole}{fraction}{padding}");
    let (whole, fraction) =
        digits.split_at((padding.len() + whole.len()).saturating_add_signed(power));
    let whole = Some(whole.trim_start_matches('0')).filter(|w| !w.is_empty()).unwrap_or("0");
    match fraction.trim_end_matches('0') {
        "" => whole.into(),
        fraction => format!("{whole}.{fraction}"),
    }
}

#[derive(Debug, Clone, Copy)]
struct Numeral<'a> {
    is_negative: bool,
    /// The number as it is written, without its sign.
    written: &'a str,
    /// The offset of `written` in the text.
    start: usize,
}

fn numerals(text: &str) -> impl Iterator<Item = Numeral<'_>> {
    let bytes = text.as_bytes();
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut start = end + bytes[end..].iter().position(u8::is_ascii_digit)?;
        if start > end && bytes[start - 1] == b'.' && mark_at(text, start - 1).is_some() {
            start -= 1;
        }
        end = start + plain_length(&text[start..]);
        // `3/4` is not the number 4, nor is `9:30` the number 30.
        while let [b'/' | b':' | b'.' | b',' | b'^' | b'e' | b'E', b'0'..=b'9', ..]
        | [b'^' | b'e' | b'E', b'-' | b'+', b'0'..=b'9', ..] = bytes[end..]
        {
            end += 2;
            end += bytes[end..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        }
        let before = &text[..start];
        let before = before.strip_suffix(CURRENCIES).unwrap_or(before);
        let sign = before.strip_suffix(['-', '–', MINUS]);
        let is_negative = sign.is_some_and(may_open_number);
        Some(Numeral { is_negative, written: &text[start..end], start })
    })
}

/// Adds `word` to `to`, with each plain number in it spelt as every number of its value. A number
/// that follows a letter or has a leading zero is a name, like `v1.10` or `007`, and stays.
pub(super) fn push_by_value(word: &str, to: &mut String) {
    let mut done = 0;
    for Numeral { written, start, .. } in numerals(word) {
        let is_name = chars::last(&word[..start]).is_some_and(is_in_word)
            || matches!(written.as_bytes(), [b'0', b'0'..=b'9', ..]);
        if !is_name && plain_length(written) == written.len() {
            to.extend([&word[done..start], &scaled(written, 0)]);
            done = start + written.len();
        }
    }
    to.push_str(&word[done..]);
}

/// The last number in plain `text`, in one spelling for each value. A fraction, time or version
/// stays as it was written.
pub(super) fn last_numeral(text: &str) -> Option<String> {
    let Numeral { is_negative, written, .. } = numerals(text).last()?;
    let (plain, rest) = written.split_at(plain_length(written));
    let power = match rest.strip_prefix(['e', 'E']) {
        Some(exponent) => exponent.parse::<i16>().ok(),
        None => rest.is_empty().then_some(0),
    };
    let size = power.map_or_else(|| written.into(), |power| scaled(plain, power.into()));
    Some(if is_negative && size != "0" { format!("-{size}") } else { size })
}

/// Whether the offset `at` is inside a fraction or a time, like `3/4` or `9:30`.
pub(super) fn splits_a_fraction(text: &str, at: usize) -> bool {
    let is_bar = |bar: usize| {
        let is_part = |digits: usize| (1..=3).contains(&digits);
        let is_digit = |byte: &&u8| byte.is_ascii_digit();
        let (before, rest) = text.as_bytes().split_at(bar);
        matches!(rest.first(), Some(b'/' | b':'))
            && is_part(before.iter().rev().take(4).take_while(is_digit).count())
            && is_part(rest[1..].iter().take(4).take_while(is_digit).count())
    };
    is_bar(at) || at.checked_sub(1).is_some_and(is_bar)
}
