//! A text that a check looks for, and an output as a reader sees it.

use std::cell::OnceCell;

use super::markup::{rendered, without_emphasis};
use super::{Normalisation, NormalisedAnswer, Passage};

/// A phrase's punctuation counts, since that matters in `C++` or `<script>`.
pub(crate) struct Phrase {
    written: NormalisedAnswer,
    /// The phrase with plain quotes and dashes. One like `—`, which is nothing else, has no such form.
    read: Option<NormalisedAnswer>,
}

impl Phrase {
    pub fn new(text: &str, style: Normalisation) -> Self {
        let written = style.for_literals().wanted(text);
        let style = written.style.as_read().filter(|_| text.contains(char::is_alphanumeric));
        let read = style.map(|style| match text.is_ascii() && !written.style.is_light() {
            true => NormalisedAnswer { text: written.text.clone(), style },
            false => style.wanted(text),
        });
        Self { written, read }
    }

    /// The phrase in the form that signatures hold.
    pub fn text(&self) -> &str {
        &self.written.text
    }

    pub fn has_words(&self) -> bool {
        self.text().contains(char::is_alphanumeric)
    }
}

/// An output in which phrases are sought.
pub(crate) struct Searched<'a> {
    written: Passage<'a>,
    /// The output without Markdown's emphasis, and as a page would show it.
    unmarked: OnceCell<Vec<Passage<'a>>>,
    /// A match fails the check, so a doubtful one counts.
    is_forbidding: bool,
}

impl<'a> Searched<'a> {
    pub fn new(output: &'a str, is_forbidding: bool) -> Self {
        Self { written: Passage::new(output), unmarked: OnceCell::new(), is_forbidding }
    }

    /// Whether `fits` holds for the two as they are written, or as they are read.
    pub fn shows(
        &self,
        phrase: &Phrase,
        fits: impl Fn(&Passage<'_>, &NormalisedAnswer) -> bool,
    ) -> bool {
        let Some(read) = &phrase.read else { return fits(&self.written, &phrase.written) };
        // In ASCII the two forms are the same, except that `light` drops the marks around words.
        let may_differ = phrase.written.style.is_light()
            || phrase.written.text != read.text
            || !self.written.text().is_ascii();
        if may_differ && fits(&self.written, &phrase.written) {
            return true;
        }
        let unmarked = || self.unmarked.get_or_init(|| self.readings());
        let fits_with_dots = |passage: &Passage<'_>| {
            // `I` is the capital of `ı` in Turkish, and of `i` elsewhere.
            let dotted = |text: &str| text.replace('ı', "i");
            (read.text.contains('ı') || passage.text().contains('ı'))
                && fits(
                    &Passage::new(dotted(passage.text())),
                    &read.style.wanted(&dotted(&read.text)),
                )
        };
        let mut passages =
            std::iter::once(&self.written).chain(std::iter::once_with(unmarked).flatten());
        passages.any(|it| fits(it, read) || (self.is_forbidding && fits_with_dots(it)))
    }

    /// Only a forbidden text is sought in the rendered page: `<del>Oslo</del>` does not equal `Oslo`.
    fn readings(&self) -> Vec<Passage<'a>> {
        let text = self.written.text();
        let page = if self.is_forbidding { rendered(text) } else { None };
        let plain_page = page.as_deref().and_then(without_emphasis);
        [without_emphasis(text), page, plain_page].into_iter().flatten().map(Passage::new).collect()
    }
}
