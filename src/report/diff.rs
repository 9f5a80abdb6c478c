//! The words in which two texts differ.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};
use unicode_width::UnicodeWidthChar;

pub(super) struct Piece<'a> {
    pub texts: [&'a str; 2],
    pub is_change: bool,
}

/// Splits both texts into pieces that are changed and unchanged in turn. Texts that are not whole were
/// cut at different words, so a difference at their ends is no change.
pub(super) fn compare(texts: [&str; 2], are_whole: bool) -> Vec<Piece<'_>> {
    /// After this time, the rest of two long and unlike texts counts as one change.
    const PATIENCE: Duration = Duration::from_secs(1);
    /// A match of fewer bytes between two changes, such as "the", is put down to chance.
    const SHORTEST_MATCH: usize = 8;
    let words = texts.map(split);
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = capture_diff_slices_deadline(Algorithm::Myers, &words[0], &words[1], deadline);
    let mut runs: Vec<([usize; 2], bool)> = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let (tag, old, new) = step.as_tag_tuple();
        let lengths = [&words[0][old], &words[1][new]].map(|it| it.iter().map(|it| it.len()).sum());
        let is_inside = index > 0 && index + 1 < steps.len();
        let is_change = tag != DiffTag::Equal || (is_inside && lengths[0] < SHORTEST_MATCH);
        add(&mut runs, lengths, is_change);
    }
    let has_earlier_change = runs.iter().rev().skip(1).any(|&(_, is_change)| is_change);
    if let Some((lengths, _)) = runs.pop_if(|_| !are_whole && has_earlier_change) {
        add(&mut runs, lengths, false);
    }
    let mut rest = texts;
    let piece = |(lengths, is_change): ([usize; 2], bool)| {
        let parts = [0, 1].map(|side| rest[side].split_at(lengths[side]));
        rest = parts.map(|(_, after)| after);
        Piece { texts: parts.map(|(text, _)| text), is_change }
    };
    runs.into_iter().map(piece).collect()
}

fn add(runs: &mut Vec<([usize; 2], bool)>, lengths: [usize; 2], is_change: bool) {
    match runs.last_mut().filter(|(_, last_is_change)| *last_is_change == is_change) {
        Some((last, _)) => *last = [last[0] + lengths[0], last[1] + lengths[1]],
        None => runs.push((lengths, is_change)),
    }
}

/// Splits into words and single other characters. A wide character stands alone, as CJK has no spaces.
pub(super) fn split(text: &str) -> Vec<&str> {
    let is_in_word = |it: char| it.is_alphanumeric() && it.width() != Some(2) || it == '_';
    let (mut words, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()).max(first.len_utf8());
        words.push(&rest[..end]);
        rest = &rest[end..];
    }
    words
}
