//! Splits an output into sentences.

use regex::regex;

/// Words whose full stop seldom ends a sentence.
const ABBREVIATIONS: [&str; 12] =
    ["mr", "mrs", "ms", "dr", "prof", "st", "vs", "approx", "fig", "inc", "jr", "sr"];

/// The sentences and list items of `text`, without bullets, numbers or citations like `[2]`.
/// Headings, and lines that only lead into a list, state nothing and are left out.
pub(crate) fn sentences(text: &str) -> Vec<String> {
    let marks =
        regex!(r"(?m)^[ \t]*(?:[-*+•]|\d{1,2}[.)])[ \t]+|\s\[\d+(?:, ?\d+)*\](?:\[\d+\])*|\*\*");
    let mut blocks: Vec<String> = Vec::new();
    let mut is_open = false;
    for line in text.lines() {
        let bare = marks.replace_all(line, "");
        let is_heading = line.trim_start_matches('#').starts_with(' ') && line.starts_with('#');
        // A line that starts in lower case goes on from the one before, which was wrapped.
        match blocks.last_mut() {
            _ if is_heading => {}
            Some(block) if is_open && line.trim_start().starts_with(char::is_lowercase) => {
                *block += &format!(" {}", bare.trim());
            }
            _ => blocks.push(bare.trim().into()),
        }
        is_open = !is_heading && !line.trim().is_empty();
    }
    let states =
        |sentence: &&str| sentence.contains(char::is_alphanumeric) && !sentence.ends_with(':');
    blocks
        .iter()
        .flat_map(|block| sentences_of_line(block))
        .filter(states)
        .map(String::from)
        .collect()
}

/// The sentences of one line or paragraph, as they stand in it.
pub(crate) fn sentences_of_line(block: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for (at, mark) in block.match_indices(['.', '!', '?', '。', '！', '？']) {
        let rest = block[at + mark.len()..].trim_start_matches(['"', '\'', '”', '’', ')', '」']);
        let is_followed =
            rest.starts_with(' ') && !rest.trim_start().starts_with(char::is_lowercase);
        if !mark.is_ascii() || (is_followed && !(mark == "." && is_abbreviation(&block[start..at])))
        {
            let end = block.len() - rest.len();
            sentences.push(block[start..end].trim());
            start = end;
        }
    }
    sentences.push(block[start..].trim());
    sentences
}

/// Whether `before` ends in an abbreviation or an initial, as in `e.g` and `J`.
fn is_abbreviation(before: &str) -> bool {
    let word = before.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
    let is_initial = word.len() == 1 && word.starts_with(char::is_alphabetic);
    is_initial || ABBREVIATIONS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_stop_in_a_number_or_an_abbreviation_ends_nothing() {
        let text = "Dr. J. Roe uses v1.2, e.g. On Linux. It says \"Done.\" 3 ran! 好。对";
        let expected =
            ["Dr. J. Roe uses v1.2, e.g. On Linux.", "It says \"Done.\"", "3 ran!", "好。", "对"];
        assert_eq!(sentences(text), expected);
    }

    #[test]
    fn markup_and_citations_are_not_part_of_a_statement() {
        let text = "## Ports\nThere are two:\n\n1. **HTTP** is on\n   port 80 [1][2].\n- args[0] is set\n---";
        assert_eq!(sentences(text), ["HTTP is on port 80.", "args[0] is set"]);
    }

    #[test]
    fn no_letter_of_plain_text_is_lost() {
        let mut random = fastrand::Rng::with_seed(3);
        let pieces = ["a", "É", "好", ".", "。", "?", " ", "\"", "”", ")", "\n"];
        let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).collect::<String>();
        for _ in 0..2000 {
            let text: String = (0..12).filter_map(|_| random.choice(pieces)).collect();
            assert_eq!(letters(&sentences(&text).concat()), letters(&text), "{text}");
        }
    }
}
