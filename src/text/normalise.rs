//! The normalisers.
//!
//! Text goes through three steps: fold the case, delete punctuation, then drop articles and even
//! out the spaces. The loops index bytes and copy whole runs for speed, since they process every
//! passage of a suite, usually in a debug build.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use super::chars::{
    self, is_han_or_kana, is_in_spaced_word, is_in_word, is_letter_or_number, is_mark, is_space,
};
use super::punctuation::{self, Draft};
use super::{fold, light, with_digits};
use crate::setting::choice;

choice! {
    /// Which differences between two texts do not count.
    #[derive(Default)]
    pub(crate) enum Normaliser {
        /// SQuAD's rule, but for all scripts, and different numbers or symbols stay different.
        #[default]
        Standard = "standard",
        /// The normaliser of the official SQuAD script.
        Squad = "squad",
        /// Scores as `Standard` does.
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
    /// Each `a` but an opening one, for an answer like `Vitamin A`.
    InnerA,
    Articles,
    /// Articles, and the difference between the letter `A` and the article `a`.
    LetterA,
    /// Articles and punctuation, though not the typography.
    WhatIsRead,
    /// Signatures and labels in baselines hold this form, so it must never change.
    Everything,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Normalisation {
    pub normaliser: Normaliser,
    /// English number words become digits.
    pub numbers: bool,
    keep: Keep,
}

/// An expected answer in normal form, with the normalisation to apply to the other side.
pub(crate) struct NormalisedAnswer {
    pub text: String,
    pub(super) style: Normalisation,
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

    /// As [`Self::for_literals`], and typography does not count. `squad` and `none` have no such form.
    pub fn as_read(self) -> Option<Self> {
        let has_one = !matches!(self.normaliser, Normaliser::Squad | Normaliser::None);
        (has_one && self.keep != Keep::LetterA).then_some(Self { keep: Keep::WhatIsRead, ..self })
    }

    /// This is for values that no baseline stores, so the standard rule may even out their typography
    /// too.
    pub fn for_values(self) -> Self {
        self.as_read().filter(|_| self.is_standard()).unwrap_or(self.for_literals())
    }

    /// Replaces the standard rule with that of the SQuAD script.
    pub fn as_squad(self) -> Option<Self> {
        self.is_standard().then_some(Self { normaliser: Normaliser::Squad, ..self })
    }

    /// Whether [`light::words`] makes the normal form.
    pub(super) fn is_light(self) -> bool {
        self.normaliser == Normaliser::Light && !self.keeps_punctuation()
    }

    /// Whether [`punctuation::delete_meaningless`] makes the normal form.
    pub(super) fn is_standard(self) -> bool {
        matches!(self.normaliser, Normaliser::Standard | Normaliser::Unicode)
            && !self.keeps_punctuation()
    }

    pub(super) fn keeps_punctuation(self) -> bool {
        matches!(self.keep, Keep::WhatIsRead | Keep::Everything)
    }

    pub(super) fn finds_only_whole_numbers(self) -> bool {
        self.normaliser == Normaliser::Light && self.keep != Keep::Everything
    }

    fn is_for_all_scripts(self) -> bool {
        match self.normaliser {
            Normaliser::Standard => self.keep != Keep::Everything,
            Normaliser::Unicode | Normaliser::Light => true,
            Normaliser::Squad | Normaliser::None => false,
        }
    }

    /// Tokens with one space between them; under `none`, the text in NFC.
    pub fn normalise(self, text: &str) -> String {
        self.finish(&self.start(text)).text
    }

    /// Normalises an expected answer. If nothing is left, keeps articles, then punctuation too.
    pub fn wanted(self, answer: &str) -> NormalisedAnswer {
        let keeping = |keep| {
            let style = Self { keep, ..self };
            NormalisedAnswer { text: style.normalise(answer), style }
        };
        let mut wanted = keeping(self.keep);
        if self.is_standard() && (wanted.text.ends_with(" a") || has_inner_letter_a(answer)) {
            wanted = keeping(Keep::InnerA);
        }
        for keep in [Keep::Articles, Keep::Everything] {
            if wanted.text.is_empty() && !answer.chars().all(is_space) {
                wanted = keeping(keep);
            }
        }
        if wanted.text == "a" && (self.is_light() || self.is_standard()) && answer.contains('A') {
            wanted.style.keep = Keep::LetterA;
        }
        wanted
    }

    /// Folds the case and deletes punctuation. Each token of the normal form is a substring of the
    /// result.
    pub(super) fn start(self, text: &str) -> Draft {
        // In ASCII, letter case has no bearing on punctuation, so one copy of the text does for both.
        if self.only_deletes_from(text) {
            let mut draft = self.delete_punctuation(text);
            draft.text.make_ascii_lowercase();
            return draft;
        }
        let composed = match self.keep {
            _ if !self.is_for_all_scripts() => fold::nfc(text),
            Keep::Everything => fold::nfkc(text),
            _ if self.is_light() => fold::nfkc_with_numbers_apart(text),
            _ => fold::plain_forms(text),
        };
        let mut text =
            if self.numbers { with_digits(&composed) } else { Cow::Borrowed(&*composed) };
        if self.keep == Keep::LetterA {
            text = light::without_article(&text).into();
        }
        let text = match self.normaliser {
            Normaliser::None => return Draft::seamless(text.into_owned()),
            _ if self.keep == Keep::WhatIsRead => return folded_with_humps(&text),
            _ if self.is_standard() => fold::case_as_read(&text),
            Normaliser::Unicode => fold::case(&text, fold::nfkc),
            Normaliser::Light => fold::with_plain_marks(fold::case(&text, fold::nfkc)),
            Normaliser::Standard | Normaliser::Squad => text.to_lowercase(),
        };
        match self.keep {
            Keep::Everything => Draft::seamless(text),
            _ if self.is_light() => Draft::seamless(light::words(&text)),
            _ => self.delete_punctuation(&text),
        }
    }

    /// Whether lower case and less punctuation are all that the first two steps make of `text`.
    fn only_deletes_from(self, text: &str) -> bool {
        !matches!(self.normaliser, Normaliser::Light | Normaliser::None)
            && matches!(self.keep, Keep::Nothing | Keep::InnerA | Keep::Articles)
            && !self.numbers
            && text.is_ascii()
    }

    fn delete_punctuation(self, text: &str) -> Draft {
        match self.normaliser {
            Normaliser::Squad => punctuation::delete_ascii(text),
            _ => punctuation::delete_meaningless(text),
        }
    }

    /// Drops articles and evens out the spaces.
    pub(super) fn finish(self, draft: &Draft) -> Draft {
        let text = draft.text.as_str();
        if self.normaliser == Normaliser::None || self.is_light() {
            return Draft::seamless(text.into());
        }
        let all_scripts = self.is_for_all_scripts();
        let splits_alphabets = all_scripts && self.keep != Keep::Everything;
        let in_word = match (all_scripts, splits_alphabets) {
            (_, true) => is_in_spaced_word,
            (true, _) => is_in_word,
            _ => is_letter_or_number,
        };
        let (bytes, end) = (text.as_bytes(), text.len());
        let mut done = Draft::seamless(String::with_capacity(end));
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
                stands_alone = all_scripts && is_han_or_kana(c);
                if splits_alphabets && chars::is_unspaced_letter(c) {
                    stands_alone = true;
                    at = text[at..].find(|c| !is_mark(c)).map_or(end, |marks| at + marks);
                }
            } else if at - start <= 3 && self.drops(text, start..at, done.text.is_empty()) {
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

    /// Whether this word of `text` is an article that does not count.
    fn drops(self, text: &str, word: Range<usize>, is_first: bool) -> bool {
        let drops_articles = matches!(self.keep, Keep::Nothing | Keep::InnerA);
        match text.as_bytes()[word.clone()] {
            [b'a'] if self.is_standard() => {
                let (before, after) = (&text[..word.start], &text[word.end..]);
                let is_joined = |side: Option<char>| side.is_some_and(|c| !is_space(c));
                // The `a` of `A+` or of `Plan A` comes before no noun.
                let is_letter = is_joined(chars::last(before))
                    || is_joined(chars::first(after))
                    || (!is_first && (self.keep == Keep::InnerA || after.chars().all(is_space)));
                drops_articles && !is_letter
            }
            [b'a'] | [b'a', b'n'] | [b't', b'h', b'e'] => drops_articles,
            _ => false,
        }
    }
}

/// Whether a capital `A` stands as a word where no sentence starts.
fn has_inner_letter_a(answer: &str) -> bool {
    let words = || answer.split_whitespace();
    let is_letter = |(before, word): (&str, &str)| {
        word.trim_matches(|c: char| c.is_ascii_punctuation()) == "A"
            && !before.ends_with(['.', ':', '!', '?'])
    };
    answer.contains('A') && words().zip(words().skip(1)).any(is_letter)
}

/// Folds the case, and records a seam between the words of a name like `TypeError`.
fn folded_with_humps(text: &str) -> Draft {
    let bytes = text.as_bytes();
    let mut draft = Draft::seamless(String::with_capacity(text.len()));
    let mut copied = 0;
    for at in 1..bytes.len() {
        if let [b'a'..=b'z', b'A'..=b'Z', ..] | [b'A'..=b'Z', b'A'..=b'Z', b'a'..=b'z', ..] =
            bytes[at - 1..]
        {
            draft.text += &fold::case_as_read(&text[copied..at]);
            draft.seams.push(draft.text.len());
            copied = at;
        }
    }
    draft.text += &fold::case_as_read(&text[copied..]);
    draft
}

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

/// Folds the case, and leaves one space between words.
pub(crate) fn folded(text: &str) -> String {
    let folded = fold::case(text, fold::nfc);
    tokens(&folded).collect::<Vec<_>>().join(" ")
}

pub(crate) fn tokens(normalised: &str) -> impl Iterator<Item = &str> {
    normalised.split(is_space).filter(|token| !token.is_empty())
}

/// One lazily made draft for each level of [`Keep`], since a case's answers may need any of them.
#[derive(Default)]
pub(super) struct PerStyle([OnceCell<Draft>; 6]);

impl PerStyle {
    pub fn get(&self, style: Normalisation, make: impl FnOnce() -> Draft) -> &Draft {
        self.0[style.keep as usize].get_or_init(make)
    }
}
