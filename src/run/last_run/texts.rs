//! The long texts of an outcome are stored apart from it, so that what they share is stored once.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::case::SharedText;
use crate::outcome::{Outcome, State};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Texts {
    /// Each different piece stands here once.
    pieces: Vec<SharedText>,
    /// A link is an earlier link, if it has one, and one more piece. Texts that start alike share links.
    links: Vec<(Option<usize>, usize)>,
    /// Each text of the outcome is given by its last link.
    texts: Vec<Option<usize>>,
}

impl Texts {
    /// Leaves the outcome's texts empty until [`Self::put_back`].
    pub fn take(outcome: &mut Outcome) -> Self {
        let (mut table, mut pieces, mut links) = (Self::default(), HashMap::new(), HashMap::new());
        for text in texts_of(outcome) {
            let last =
                std::mem::replace(text, "".into()).pieces().iter().fold(None, |before, piece| {
                    let piece =
                        *pieces.entry(piece.clone()).or_insert_with_key(|piece: &Arc<str>| {
                            push(&mut table.pieces, SharedText::Whole(piece.clone()))
                        });
                    let link = (before, piece);
                    Some(*links.entry(link).or_insert_with(|| push(&mut table.links, link)))
                });
            table.texts.push(last);
        }
        table
    }

    /// Returns `None` if the table is damaged.
    pub fn put_back(&self, outcome: &mut Outcome) -> Option<()> {
        for (text, mut next) in texts_of(outcome).zip(self.texts.iter().copied()) {
            let mut pieces = Vec::new();
            while let Some(link) = next {
                let &(before, piece) = self.links.get(link).filter(|it| it.0 < next)?;
                pieces.extend(self.pieces.get(piece)?.pieces());
                next = before;
            }
            *text = pieces.into_iter().rev().cloned().collect();
        }
        Some(())
    }
}

fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

fn texts_of(outcome: &mut Outcome) -> impl Iterator<Item = &mut SharedText> {
    let cases =
        if let State::Measured(it) = &mut outcome.state { &mut it.cases[..] } else { &mut [] };
    cases.iter_mut().flat_map(|case| {
        let extras = case.details.as_mut().and_then(|details| details.extras.as_mut());
        [&mut case.input].into_iter().chain(extras.and_then(|it| it.sources.history.as_mut()))
    })
}
