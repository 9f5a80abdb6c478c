//! The normalisers.
//!
//! Text goes through three steps: fold the case, delete punctuation, then drop articles and even
//! out the spaces. The loops index bytes and copy whole runs for speed, since they process every
//! passage of a suite, usually in a debug build.

use std::borrow::Cow;
use std::cell::OnceCell;

use caseless::Caseless;
use unicode_normalization::{
    IsNormalized, UnicodeNormalization, is_nfc, is_nfc_quick, is_nfkc_quick,
};

use super::chars::{
    self, is_han_or_kana, is_in_word, is_letter_or_number, is_punctuation, is_space,
};
use super::numeral::{self, Mark};
use super::{light, with_digits};
use crate::setting::choice;

choice! {
    /// Which differences between two texts do not count.
    #[derive(Default)]
    pub(crate) enum Normaliser {
        /// The normaliser of the official SQuAD script.
        #[default]
        Squad = "squad",
        /// As `Squad`, but for all scripts, and numbers keep their signs and decimal points.
        Unicode = "unicode",
        /// For a product's text. Articles and symbols count, and numbers are compared by value.
        Light = "light",
        /// Exact characters.
        None = "none",
    }
}

/// What normalising leaves in, so that an answer like `A` or `*` does not vanish.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Keep {
    Nothing,
    Articles,
    Everything,
    /// Under `light`, the difference between the letter `A` and the article `a`.
    LetterA,
}

/// A normaliser with its options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Normalisation {
    pub normaliser: Normaliser,
    /// English number words become digits.
    pub numbers: bool,
    keep: Keep,
}

/// An expected answer in normal form, with the normalisation to apply to the other side.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct NormalisedAnswer {
    pub text: String,
    pub(super) style: Normalisation,
}

/// Partly or fully normalised text.
#[derive(Debug)]
pub(super) struct Draft {
    pub text: String,
    /// Offsets, ascending, at which deleted punctuation had kept two words apart.
    pub seams: Vec<usize>,
}

impl Normalisation {
    pub fn new(normaliser: Normaliser, numbers: bool) -> Self {
        Self { normaliser, numbers, keep: Keep::Nothing }
    }

    /// Leaves articles and punctuation in, so that only case and spaces are evened out. `light`
    /// drops nothing that matters, so it stays as it is.
    pub fn for_literals(self) -> Self {
        if self.normaliser == Normaliser::Light {
            self
        } else {
            Self { keep: Keep::Everything, ..self }
        }
    }

    /// Whether [`light::words`] makes the normal form.
    pub(super) fn is_light(self) -> bool {
        self.normaliser == Normaliser::Light && self.keep != Keep::Everything
    }

    fn is_for_all_scripts(self) -> bool {
        matches!(self.normaliser, Normaliser::Unicode | Normaliser::Light)
    }

    /// Tokens with one space between them; under `none`, the text in NFC.
    pub fn normalise(self, text: &str) -> String {
        self.finish(&self.start(text)).text
    }

    /// Normalises an expected answer. If nothing is left, keeps articles, then punctuation too.
    pub fn wanted(self, answer: &str) -> NormalisedAnswer {
        let mut wanted = NormalisedAnswer { text: self.normalise(answer), style: self };
        if self.is_light() && wanted.text == "a" && answer.contains('A') {
            wanted.style.keep = Keep::LetterA;
        }
        for keep in [Keep::Articles, Keep::Everything] {
            if wanted.text.is_empty() && !answer.chars().all(is_space) {
                let style = Self { keep, ..self };
                wanted = NormalisedAnswer { text: style.normalise(answer), style };
            }
        }
        wanted
    }

    /// The first two steps. Each token of the normal form is a substring of the result.
    pub(super) fn start(self, text: &str) -> Draft {
        let is_plain = matches!(self.normaliser, Normaliser::Squad | Normaliser::Unicode)
            && self.keep != Keep::Everything;
        // In ASCII, letter case has no bearing on punctuation, so one copy of the text does for both.
        if is_plain && !self.numbers && text.is_ascii() {
            let mut draft = self.delete_punctuation(text);
            draft.text.make_ascii_lowercase();
            return draft;
        }
        let composed = self.compose(text);
        let text = if self.numbers { with_digits(&composed) } else { Cow::Borrowed(&*composed) };
        let text = match self.normaliser {
            Normaliser::None => return Draft { text: text.into_owned(), seams: Vec::new() },
            Normaliser::Unicode if !text.is_ascii() => self.fold_case(&text),
            Normaliser::Light if self.keep == Keep::LetterA => {
                light::with_plain_marks(self.fold_case(&light::without_article(&text)))
            }
            Normaliser::Light => light::with_plain_marks(self.fold_case(&text)),
            _ => text.to_lowercase(),
        };
        match self.keep {
            Keep::Everything => Draft { text, seams: Vec::new() },
            _ if self.is_light() => Draft { text: light::words(&text), seams: Vec::new() },
            _ => self.delete_punctuation(&text),
        }
    }

    /// The tokens of [`Self::start`], with other spaces between them and no seams. An optimised build
    /// gets these several times as fast for most passages.
    pub(super) fn sketch(self, text: &str) -> Option<String> {
        let is_squad = self.normaliser == Normaliser::Squad && self.keep != Keep::Everything;
        (is_squad && !self.numbers && text.is_ascii()).then(|| without_ascii_punctuation(text))?
    }

    fn compose(self, text: &str) -> Cow<'_, str> {
        let unicode = self.is_for_all_scripts();
        let check = if unicode { is_nfkc_quick } else { is_nfc_quick };
        if text.is_ascii() || check(text.chars()) == IsNormalized::Yes {
            text.into()
        } else if unicode {
            text.nfkc().collect()
        } else {
            text.nfc().collect()
        }
    }

    /// Full case folding. It differs from lower case only in a few letters, like `ß` and `ς`, and
    /// is far slower.
    fn fold_case(self, text: &str) -> String {
        let lower = text.to_lowercase();
        let mut folded = String::with_capacity(lower.len());
        for c in lower.chars() {
            if chars::may_fold_further(c) {
                folded.extend([c].into_iter().default_case_fold());
            } else {
                folded.push(c);
            }
        }
        if folded == text { folded } else { self.compose(&folded).into_owned() }
    }

    fn delete_punctuation(self, text: &str) -> Draft {
        let unicode = self.normaliser == Normaliser::Unicode;
        let passes = if unicode { &ASCII_BUT_PUNCTUATION } else { &ALL_BUT_ASCII_PUNCTUATION };
        let (bytes, end) = (text.as_bytes(), text.len());
        let mut draft = Draft { text: String::with_capacity(end), seams: Vec::new() };
        let (mut copied, mut at) = (0, 0);
        loop {
            // Every passage is scanned here, so it goes four bytes at a time while it can.
            while let [a, b, c, d, ..] = bytes[at..]
                && passes[a as usize] & passes[b as usize] & passes[c as usize] & passes[d as usize]
            {
                at += 4;
            }
            while at < end && passes[bytes[at] as usize] {
                at += 1;
            }
            let Some(c) = chars::first(&text[at..]) else { break };
            let next = at + c.len_utf8();
            if is_punctuation(c) || c == numeral::MINUS {
                draft.text.push_str(&text[copied..at]);
                copied = next;
                if next < end && bytes[next] != b' ' {
                    match numeral::mark_at(text, at) {
                        None => draft.seams.push(draft.text.len()),
                        Some(Mark::Sign) if unicode => draft.text.push('-'),
                        Some(Mark::Point) if unicode => draft.text.push(c),
                        Some(Mark::Sign) => draft.seams.push(draft.text.len()),
                        Some(Mark::Point | Mark::Grouping) => {}
                    }
                }
            }
            at = next;
        }
        draft.text.push_str(&text[copied..]);
        draft
    }

    /// The last step.
    pub(super) fn finish(self, draft: &Draft) -> Draft {
        let text = draft.text.as_str();
        if self.normaliser == Normaliser::None || self.is_light() {
            return Draft { text: text.into(), seams: Vec::new() };
        }
        let unicode = self.is_for_all_scripts();
        let drops_articles = self.keep == Keep::Nothing;
        let in_word = if unicode { is_in_word } else { is_letter_or_number };
        let (bytes, end) = (text.as_bytes(), text.len());
        let mut done = Draft { text: String::with_capacity(end), seams: Vec::new() };
        let mut seams = draft.seams.as_slice();
        let (mut at, mut space_due) = (0, false);
        while at < end {
            if bytes[at] == b' ' {
                (at, space_due) = (at + 1, true);
                continue;
            }
            let start = at;
            at = word_end(text, at, in_word);
            let mut stands_alone = false;
            if at == start {
                let Some(c) = chars::first(&text[at..]) else { break };
                at += c.len_utf8();
                if is_space(c) {
                    space_due = true;
                    continue;
                }
                stands_alone = unicode && is_han_or_kana(c);
            } else if drops_articles
                && at - start <= 3
                && matches!(bytes[start..at], [b'a'] | [b'a', b'n'] | [b't', b'h', b'e'])
            {
                space_due = true;
                continue;
            }
            if (space_due || stands_alone) && !done.text.is_empty() {
                done.text.push(' ');
            }
            while let [seam, later @ ..] = seams
                && *seam < at
            {
                done.seams.extend(seam.checked_sub(start).map(|offset| done.text.len() + offset));
                seams = later;
            }
            done.text.push_str(&text[start..at]);
            space_due = stands_alone;
        }
        done
    }
}

/// In lower case. A mark before a space becomes a space. These two loops have no branch, so the compiler
/// runs them on many bytes at once.
fn without_ascii_punctuation(text: &str) -> Option<String> {
    const MARK: u8 = 0xff;
    let is_mark = |byte: u8| {
        let is_among = |byte: u8, first: u8, count: u8| byte.wrapping_sub(first) < count;
        is_among(byte, b'!', 94) & !is_among(byte, b'0', 10) & !is_among(byte | 0x20, b'a', 26)
    };
    let marked = |byte: u8| if is_mark(byte) { MARK } else { byte.to_ascii_lowercase() };
    let mut done: Vec<u8> = text.bytes().map(marked).collect();
    for (byte, &next) in done.iter_mut().zip(text.as_bytes().get(1..).unwrap_or_default()) {
        *byte = if (*byte == MARK) & (next == b' ') { b' ' } else { *byte };
    }
    let mut kept = memchr::memchr(MARK, &done).unwrap_or(done.len());
    let mut next = kept + 1;
    while let Some(rest) = done.get(next..) {
        let length = memchr::memchr(MARK, rest).unwrap_or(rest.len());
        done.copy_within(next..next + length, kept);
        (kept, next) = (kept + length, next + length + 1);
    }
    done.truncate(kept);
    String::from_utf8(done).ok()
}

/// Where the run of word characters from `at` ends.
fn word_end(text: &str, mut at: usize, in_word: fn(char) -> bool) -> usize {
    let (bytes, end) = (text.as_bytes(), text.len());
    while at < end {
        match bytes[at] {
            b'a'..=b'z' | b'0'..=b'9' => at += 1,
            0..=0x7f => break,
            _ => match chars::first(&text[at..]) {
                Some(c) if in_word(c) => at += c.len_utf8(),
                _ => break,
            },
        }
    }
    at
}

static ASCII_BUT_PUNCTUATION: [bool; 256] = passing_bytes(false);
static ALL_BUT_ASCII_PUNCTUATION: [bool; 256] = passing_bytes(true);

const fn passing_bytes(beyond_ascii: bool) -> [bool; 256] {
    let mut table = [beyond_ascii; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = !byte.is_ascii_punctuation();
        byte += 1;
    }
    table
}

/// In lower case and NFC, so that an accent typed apart does not split its word.
pub(crate) fn lowercase_nfc(text: &str) -> String {
    let lower = text.to_lowercase();
    if lower.is_ascii() || is_nfc(&lower) { lower } else { lower.nfc().collect() }
}

/// Case-folded, with one space between words.
pub(crate) fn folded(text: &str) -> String {
    let folded = Normalisation::new(Normaliser::None, false).fold_case(text);
    tokens(&folded).collect::<Vec<_>>().join(" ")
}

/// The tokens of a text in normal form.
pub(crate) fn tokens(normalised: &str) -> impl Iterator<Item = &str> {
    normalised.split(is_space).filter(|token| !token.is_empty())
}

/// One lazily made value for each level of [`Keep`], since a case's answers may need any of them.
#[derive(Debug)]
pub(super) struct PerStyle<T>([OnceCell<T>; 4]);

impl<T> PerStyle<T> {
    pub fn new() -> Self {
        Self(Default::default())
    }

    pub fn get(&self, style: Normalisation, make: impl FnOnce() -> T) -> &T {
        self.0[style.keep as usize].get_or_init(make)
    }
}

/// An output that is normalised once, however many answers of one [`Normalisation`] it is compared with.
#[derive(Debug)]
pub(crate) struct Normalised<'a> {
    text: &'a str,
    forms: PerStyle<String>,
}

impl<'a> Normalised<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, forms: PerStyle::new() }
    }

    /// The output, normalised in the same way as `wanted`.
    pub fn like(&self, wanted: &NormalisedAnswer) -> &str {
        self.forms.get(wanted.style, || wanted.style.normalise(self.text))
    }
}
