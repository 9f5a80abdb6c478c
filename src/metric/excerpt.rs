//! Parts of an output, short enough for a note.

/// The start of `text`, on one line.
pub(super) fn excerpt(text: &str) -> String {
    shortened(text, 60)
}

pub(super) fn shortened(text: &str, most_characters: usize) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut shown: String = characters.by_ref().take(most_characters).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}
