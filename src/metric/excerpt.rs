//! Parts of an output, short enough for a note.

/// The start of `text`, on one line.
pub(super) fn excerpt(text: &str) -> String {
    shortened(text, 60)
}

pub(super) fn shortened(text: &str, most_characters: usize) -> String {
    crate::text::excerpt(text, most_characters).replace(char::is_control, " ")
}
