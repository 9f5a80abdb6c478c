//! Users' text made safe to print.

/// Whether a character can move the cursor, start a line or reorder the text around it.
pub(crate) fn is_disruptive(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// `text` on one line that neither a terminal nor a CI runner takes for a command.
pub(crate) fn plain(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    // GitHub's runner obeys a line that starts `::`, and `##[` anywhere; Azure's obeys `##vso[`.
    if text.trim_start().starts_with("::") {
        line.push('\\');
    }
    for character in text.chars() {
        match character {
            '[' if line.ends_with("##") || line.ends_with("##vso") => line.push_str("\\["),
            '\n' | '\r' | '\t' | '\0' => line.extend(character.escape_debug()),
            _ if is_disruptive(character) => line.extend(character.escape_unicode()),
            _ => line.push(character),
        }
    }
    line
}

/// The first `most` characters of `text`.
pub(crate) fn opening(text: &str, most: usize) -> &str {
    // A text of at most `most` bytes has at most `most` characters, so they need not be counted.
    let next = (text.len() > most).then(|| text.char_indices().nth(most)).flatten();
    next.map_or(text, |(end, _)| &text[..end])
}

/// As [`opening`], with `…` for the rest.
pub(crate) fn excerpt(text: &str, most: usize) -> String {
    let start = opening(text, most);
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

/// `12345` as `12,345`.
pub(crate) fn thousands(number: usize) -> String {
    match number {
        0..1_000 => number.to_string(),
        _ => format!("{},{:03}", thousands(number / 1_000), number % 1_000),
    }
}

/// `1 case`, `1,200 cases`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_control_characters_are_spelt_out() {
        assert_eq!(plain("a\n::error::b\u{1b}[31m\0"), r"a\n::error::b\u{1b}[31m\0");
        assert_eq!(plain(" ::error::x ##[error]y"), r"\ ::error::x ##\[error]y");
        assert_eq!(plain("Zürich 北京 std::fmt"), "Zürich 北京 std::fmt");
    }

    #[test]
    fn an_excerpt_counts_characters() {
        assert_eq!([excerpt("北京大学", 2), excerpt("北京", 2)], ["北京…", "北京"]);
    }

    #[test]
    fn counts_read_as_english() {
        assert_eq!([counted(1, "case"), counted(1_002_030, "case")], ["1 case", "1,002,030 cases"]);
    }
}
