//! The part of a reply that states something in its own words.

use std::ops::Range;

use regex::regex;

use crate::text::{is_among, rouge, sentences_of_line};

/// Stands for each byte of a quotation, a URL or inline code, which thus reads as one name.
pub(super) const OPAQUE: &str = "X";

/// A text to put in place of a range of bytes.
pub(super) type Edit = (Range<usize>, String);

/// `text` after `edits`, which are in order and do not overlap.
pub(super) fn edited(text: &str, edits: impl IntoIterator<Item = Edit>) -> String {
    let (mut result, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        result.extend([&text[copied..range.start], &new]);
        copied = range.end;
    }
    result + &text[copied..]
}

/// The blocks of code in `text`. One that is never closed runs to the end.
pub(super) fn code_blocks(text: &str) -> impl Iterator<Item = Range<usize>> {
    regex!(r"(?s)```.*?(?:```|$)|~~~.*?(?:~~~|$)").find_iter(text).map(|it| it.range())
}

/// A reply with all but its prose blanked out. Every byte keeps its offset.
pub(super) struct Prose(String);

impl Prose {
    pub fn of(text: &str) -> Self {
        let fill = |with: &'static str| move |it: Range<usize>| (it.clone(), with.repeat(it.len()));
        let hide = |text: &str, pattern: &regex::Regex, with| {
            edited(text, pattern.find_iter(text).map(|it| it.range()).map(fill(with)))
        };
        let inline = regex!(
            r#"`[^`\n]+`|"[^"\n]*"|“[^”\n]*”|(?:https?://|www\.)[!-~]*[[:alnum:]/]|\[[^\]\n]*\]|<[^>\n]*>+"#
        );
        // Headings, block quotes, tables, and code that has no fence.
        let lines = regex!(
            r"(?mR)^(?:[ \t]*[#>|$].*|.*(?:[{}=\\]|[[:word:]]\([^s]).*|.*;|(?:SELECT|INSERT|UPDATE|DELETE|FROM|WHERE) .*)$"
        );
        let text = edited(text, code_blocks(text).map(fill("\n")));
        let text = hide(&hide(&text, inline, OPAQUE), lines, "\n");
        let wraps = regex!(r"[a-z,](\r?\n)[a-z]").captures_iter(&text).filter_map(|it| it.get(1));
        Self(edited(&text, wraps.map(|it| it.range()).map(fill(" "))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The sentences that claim something, each with its offset. Questions, lead-ins, titles and
    /// courtesies do not.
    pub fn statements(&self) -> Vec<(usize, &str)> {
        let courtesy = regex!(
            r"(?i-u)^[ *_-]*(here|sure|certainly|absolutely|of course|okay|great|hi|hello|dear|thanks?)\b|\b(hope|happy to|glad|sorry|apologi[sz]e|let me|let us|let's|feel free|hesitate|welcome)\b"
        );
        let mut searched = 0;
        let sentences = self.0.lines().flat_map(sentences_of_line).filter_map(|sentence| {
            let start = searched + self.0[searched..].find(sentence)?;
            searched = start + sentence.len();
            let bare = sentence.trim_end_matches(['*', '_', ')']);
            let is_title =
                sentence.starts_with("**") && sentence.ends_with("**") && !bare.ends_with('.');
            let states = bare.contains(char::is_alphabetic) && !bare.ends_with(['?', '？', ':']);
            (states && !is_title && !courtesy.is_match(bare)).then_some((start, sentence))
        });
        sentences.collect()
    }

    /// Whether it shows signs of another language than English. A name or a number shows none.
    pub fn is_foreign(&self) -> bool {
        const ENGLISH: &str = "the and of to is it you we that this with for are be has have not your on at by from can";
        const FOREIGN: &str = "der die das und ist nicht ein eine sie wir ich ihr im für mit auf zu bei le la les des est et une vous pas el los las es que y \
            del en de il di che è não um uma é het een van niet je och är att på er og się nie jest bir yang dan";
        let (mut words, mut english, mut foreign) = (0, 0, 0);
        rouge::each_word(&self.0, |word| {
            let is_latin = word.starts_with(|c| c < '\u{250}');
            words += usize::from(word.starts_with(char::is_alphabetic));
            english += usize::from(is_among(ENGLISH, word));
            foreign += usize::from(!is_latin || is_among(FOREIGN, word));
        });
        foreign > english.max(1) || (words >= 20 && english == 0)
    }
}
