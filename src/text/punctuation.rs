//! Deleting punctuation as the SQuAD script does, except where it is a part of a number or a symbol.

use super::chars::{self, is_in_word, is_punctuation};
use super::numeral::{self, Mark};

/// Partly or fully normalised text.
pub(super) struct Draft {
    pub text: String,
    /// Offsets, ascending, at which two words meet with nothing between them.
    pub seams: Vec<usize>,
}

impl Draft {
    pub fn seamless(text: String) -> Self {
        Self { text, seams: Vec::new() }
    }

    fn add_seam(&mut self) {
        self.seams.push(self.text.len());
    }
}

/// Deletes all ASCII punctuation, as the SQuAD script does.
pub(super) fn delete_ascii(text: &str) -> Draft {
    let mut draft = Draft::seamless(String::with_capacity(text.len()));
    let mut copied = 0;
    loop {
        let at = next_stop(text.as_bytes(), copied, &ALL_BUT_ASCII_PUNCTUATION);
        draft.text.push_str(&text[copied..at]);
        if at == text.len() {
            return draft;
        }
        copied = at + 1;
        if !matches!(text.as_bytes().get(copied), None | Some(b' '))
            && matches!(numeral::mark_at(text, at), None | Some(Mark::Sign))
        {
            draft.add_seam();
        }
    }
}

/// All punctuation goes, unless that would make two numbers or two symbols equal. The dashes of
/// `text` are plain ones.
pub(super) fn delete_meaningless(text: &str) -> Draft {
    let bytes = text.as_bytes();
    let mut draft = Draft::seamless(String::with_capacity(text.len()));
    let (mut copied, mut at) = (0, 0);
    loop {
        at = next_stop(bytes, at, &ASCII_LETTERS_AND_SPACES);
        // This is most of the punctuation of any prose.
        if let [b'.' | b',', b' ', ..] = bytes[at..] {
            draft.text.push_str(&text[copied..at]);
            (copied, at) = (at + 1, at + 2);
            continue;
        }
        let Some(c) = chars::first(&text[at..]) else { break };
        if !c.is_ascii_digit() && !is_punctuation(c) {
            at += c.len_utf8();
            continue;
        }
        draft.text.push_str(&text[copied..at]);
        at = if c.is_ascii_digit() {
            add_number(text, at, &mut draft)
        } else {
            add_marks(text, at, &mut draft)
        };
        copied = at;
    }
    draft.text.push_str(&text[copied..]);
    draft
}

/// Adds the number at `start` without its grouping and needless zeros, and returns its end.
fn add_number(text: &str, start: usize, draft: &mut Draft) -> usize {
    let mut end = start;
    while let [b'0'..=b'9', ..] | [b'.' | b',', b'0'..=b'9', ..] = text.as_bytes()[end..] {
        end += 1;
    }
    let written = &text[start..end];
    let (whole, fraction) = written.split_once('.').unwrap_or((written, ""));
    let is_one =
        || numeral::is_grouped(whole) && !numeral::is_bracketed(&text[..start], &text[end..]);
    if fraction.contains(['.', ',']) || (whole.contains(',') && !is_one()) {
        draft.text.push_str(written);
        return end;
    }
    draft.text.extend(whole.split(','));
    if whole.is_empty() {
        draft.text.push('0');
    }
    let is_amount = text[..start].ends_with(numeral::CURRENCIES) || text[end..].starts_with('%');
    let short = fraction.trim_end_matches('0');
    // `3.10` may be a version, and `1.000` is a thousand in German.
    let is_padded = (short.is_empty() || is_amount) && fraction.len() != 3;
    let fraction = if is_padded { short } else { fraction };
    if !fraction.is_empty() {
        draft.text.extend([".", fraction]);
    }
    end
}

/// Adds what counts of the run of punctuation at `start`, and returns where to go on.
fn add_marks(text: &str, start: usize, draft: &mut Draft) -> usize {
    let end = text[start..].find(|c| !is_punctuation(c)).map_or(text.len(), |it| start + it);
    let (before, run, after) = (&text[..start], &text[start..end], &text[end..]);
    let ends_in_digit = |text: &str| chars::last(text).is_some_and(char::is_numeric);
    let starts_with_digit = |text: &str| chars::first(text).is_some_and(char::is_numeric);
    if ends_in_digit(before) && starts_with_digit(after) {
        let bare = run.replace("**", "").replace(['$', '`'], "");
        draft.text.push_str(if bare.is_empty() { run } else { &bare });
        return end;
    }
    let follows_number = before.strip_suffix(' ').is_some_and(ends_in_digit);
    if follows_number
        && matches!(run, "-" | "--" | "/" | "*" | ":")
        && after.strip_prefix(' ').is_some_and(starts_with_digit)
    {
        draft.text.pop();
        draft.text.push_str(&run[..1]);
        return end + 1;
    } else if follows_number && run.starts_with('%') {
        draft.text.pop();
    }
    for (at, c) in run.char_indices().map(|(offset, c)| (start + offset, c)) {
        if c == '.' && at + 1 == end && opens_a_number(text, at) {
            return add_number(text, at, draft);
        } else if has_meaning(text, at, c) {
            draft.text.push(c);
        } else if !after.starts_with(' ') && draft.seams.last() != Some(&draft.text.len()) {
            draft.add_seam();
        }
    }
    end
}

fn opens_a_number(text: &str, at: usize) -> bool {
    text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
        && numeral::mark_at(text, at) == Some(Mark::Point)
}

/// Whether the mark `c`, at offset `at`, is a sign, an operator or a part of a name like `C#`.
fn has_meaning(text: &str, at: usize, c: char) -> bool {
    let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
    let is_digit = |c: char| c.is_ascii_digit();
    let ends_a_name =
        || chars::ends_in_short_word(before) && !chars::first(after).is_some_and(is_in_word);
    match c {
        '<' | '=' | '^' | '|' | '%' | '‰' => true,
        '>' => !opens_a_block_quote(before, after),
        '\'' | '"' => is_feet_or_inches(before, c, after),
        '*' if is_product(before, after) => true,
        '+' => !(after.starts_with(is_digit) && numeral::may_open_number(before)),
        '#' => chars::last(before).is_some_and(is_in_word),
        '!' => after.starts_with('='),
        '&' => before.ends_with('&') || after.starts_with('&'),
        // After an earlier `*`, this one closes Markdown's emphasis.
        '*' => ends_a_name() && !after.starts_with('*') && before.rfind('*').is_none(),
        '-' => {
            let is_of_exponent = after.starts_with(is_digit)
                && before.strip_suffix(['e', 'E']).is_some_and(|it| it.ends_with(is_digit));
            ends_a_name()
                || is_of_exponent
                || is_minus(before, after)
                || (after.starts_with(is_digit) && ends_in_time_zone(before))
        }
        _ => false,
    }
}

/// The `>` of `> Oslo` at the start of a line, and not that of `> 5`.
fn opens_a_block_quote(before: &str, after: &str) -> bool {
    let is_text =
        |it: &str| it.trim_start_matches(['*', '_', '`', '"']).starts_with(char::is_alphabetic);
    (before.is_empty() || before.ends_with('\n')) && after.strip_prefix(' ').is_some_and(is_text)
}

/// The mark of `5'` or `5"`, and not that of `1990's` or `"Apollo 11"`.
fn is_feet_or_inches(before: &str, mark: char, after: &str) -> bool {
    let opens = |(head, tail): (&str, &str)| {
        !head.ends_with(is_in_word) && !tail.starts_with(char::is_whitespace)
    };
    before.ends_with(|c: char| c.is_ascii_digit())
        && !after.starts_with(is_in_word)
        && !before.rsplit_once(mark).is_some_and(opens)
}

/// The `*` of `x*y` or `x * y`.
fn is_product(before: &str, after: &str) -> bool {
    let spaced = before.strip_suffix(' ').zip(after.strip_prefix(' '));
    let (before, after) = spaced.unwrap_or((before, after));
    before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ')')
        && after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '(')
}

fn ends_in_time_zone(text: &str) -> bool {
    let name = text.get(text.len().saturating_sub(3)..).unwrap_or_default();
    name.eq_ignore_ascii_case("utc") || name.eq_ignore_ascii_case("gmt")
}

/// The `-` of `-4`, `-x` or `-√2`, and not that of a list, like `- 4` or `-item`.
fn is_minus(before: &str, after: &str) -> bool {
    let mut next = after.chars();
    let has_operand = match next.next() {
        Some(c) if c.is_alphabetic() => {
            chars::has_case(c) && !next.next().is_some_and(char::is_alphabetic)
        }
        Some('.') => next.next().is_some_and(char::is_numeric),
        Some('*' | '_' | '`') => {
            after.trim_start_matches(['*', '_', '`']).starts_with(char::is_numeric)
        }
        Some(c) => matches!(c, '$' | '(' | '\\') || !(c.is_whitespace() || is_punctuation(c)),
        None => false,
    };
    has_operand && numeral::may_open_number(before)
}

/// The first offset from `at` whose byte does not pass. Every passage is scanned here, so it goes
/// four bytes at a time while it can.
#[inline(always)]
fn next_stop(bytes: &[u8], mut at: usize, passes: &[bool; 256]) -> usize {
    while let [a, b, c, d, ..] = bytes[at..]
        && passes[a as usize] & passes[b as usize] & passes[c as usize] & passes[d as usize]
    {
        at += 4;
    }
    let end = bytes.len();
    while at < end && passes[bytes[at] as usize] {
        at += 1;
    }
    at
}

static ASCII_LETTERS_AND_SPACES: [bool; 256] = passing_bytes(false);
static ALL_BUT_ASCII_PUNCTUATION: [bool; 256] = passing_bytes(true);

const fn passing_bytes(only_punctuation_stops: bool) -> [bool; 256] {
    let mut table = [only_punctuation_stops; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] =
            !byte.is_ascii_punctuation() && (only_punctuation_stops || !byte.is_ascii_digit());
        byte += 1;
    }
    table
}
