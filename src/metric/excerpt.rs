//! Parts of an output, short enough for a note.

const LONGEST: usize = 60;

/// The start of `text`, on one line.
pub(super) fn excerpt(text: &str) -> String {
    shortened(text, LONGEST)
}

/// The end of `text`, on one line.
pub(super) fn excerpt_of_end(text: &str) -> String {
    let reversed = |text: &str| text.chars().rev().take(LONGEST + 1).collect::<String>();
    reversed(&excerpt(&reversed(text)))
}

pub(super) fn shortened(text: &str, most_characters: usize) -> String {
    crate::text::excerpt(text, most_characters).replace(char::is_control, " ")
}
