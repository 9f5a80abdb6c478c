//! How much of an output a baseline keeps.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};

use crate::case::Digest;
use crate::setting::choice;
use crate::text::excerpt;

choice! {
    /// The suite's `outputs` key.
    #[derive(Default)]
    pub(crate) enum Outputs {
        #[default]
        Excerpt = "excerpt",
        Full = "full",
        None = "none",
    }
}

impl Outputs {
    /// How many characters of an output are kept.
    pub fn limit(self) -> usize {
        match self {
            Self::Excerpt => 80,
            Self::Full => 20_000,
            Self::None => 0,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeptOutput {
    pub style: Outputs,
    /// The text ends in `…` if it was cut.
    pub text: Box<str>,
    /// A digest of the whole output, if the text was cut. Format 1 has none.
    pub digest: Option<NonZeroU64>,
}

impl KeptOutput {
    pub fn new(output: &str, style: Outputs) -> Self {
        if style == Outputs::None {
            return Self { style, ..Self::default() };
        }
        let mut kept = Self { style, text: excerpt(output, style.limit()).into(), digest: None };
        if kept.is_cut() {
            kept.digest = NonZeroU64::new(Digest::default().add(output).finish());
        }
        kept
    }

    /// What is kept of the output, if anything.
    pub fn shown(&self) -> Option<&str> {
        (self.style != Outputs::None).then_some(&self.text)
    }

    /// The output, unless it was cut.
    pub fn whole(&self) -> Option<&str> {
        self.shown().filter(|_| !self.is_cut())
    }

    /// Converts it to another style, as far as the kept text allows.
    pub fn restyled(&self, style: Outputs) -> Self {
        if self.whole().is_none() && style.limit() >= self.style.limit() {
            return self.clone();
        }
        let kept = Self::new(&self.text, style);
        Self { digest: kept.digest.and(self.digest.or(kept.digest)), ..kept }
    }

    /// Whether `later` is known to differ from this, and only after the part that is kept.
    pub fn differs_unseen(&self, later: &Self) -> bool {
        self.text == later.text && self.digest.zip(later.digest).is_some_and(|(a, b)| a != b)
    }

    pub fn is_cut(&self) -> bool {
        let limit = self.style.limit();
        self.digest.is_some() || (self.text.len() > limit && self.text.chars().count() > limit)
    }
}
