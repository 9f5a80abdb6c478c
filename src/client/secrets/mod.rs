//! Keys and passwords, which must not come back in anything that is shown, stored or sent elsewhere.

mod dotenv;
pub(crate) mod recognise;
mod sources;

use std::cmp::Reverse;
use std::collections::HashMap;
use std::iter::repeat;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::percent;
use crate::case::Texts;
use crate::document::json;

/// A shorter value, such as a port, stands in replies by chance, so they keep it.
const SHORTEST_IN_REPLIES: usize = 8;
/// A piece of a secret that is this long is hidden in what a metric says about a reply.
const SHORTEST_PIECE: usize = 6;
const SHORTEST_ITEM: usize = 16;
const LONGEST_QUOTE: usize = 400;

/// Longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Spelling>);

/// One way to write the value of a variable.
#[derive(Clone)]
struct Spelling {
    text: String,
    /// A secret is found in any letter case.
    lower: String,
    variable: String,
    /// Its position among the spellings of that variable.
    number: usize,
}

/// A place where `${NAME}` stands for a secret. With the variable, the text can be restored.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hidden {
    variable: String,
    spelling: usize,
    /// Which of the texts, and the offset in it.
    at: (usize, usize),
    /// The offsets of its capitals, if they were not those of the secret.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    capitals: Option<Vec<usize>>,
}

impl Spelling {
    fn with_capitals(&self, capitals: Option<&[usize]>) -> String {
        let Some(capitals) = capitals else { return self.text.clone() };
        let letter = |(at, letter): (usize, char)| {
            if capitals.contains(&at) { letter.to_ascii_uppercase() } else { letter }
        };
        self.lower.char_indices().map(letter).collect()
    }
}

fn placeholder(variable: &str) -> String {
    format!("${{{variable}}}")
}

impl Secrets {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Leaves out a key like `anything`, which would make a prompt with that word differ between machines.
    pub fn without_words(mut self) -> Self {
        self.0.retain(|spelling| recognise::is_unlike_a_word(&spelling.text));
        self
    }

    pub fn has(&self, variable: &str) -> bool {
        self.0.iter().any(|spelling| spelling.variable == variable)
    }

    /// A name may have several values, as when a `.env` file has another than the environment.
    fn add(&mut self, name: &str, value: &str) {
        // A server may echo the token of `Bearer token` alone, and a program one key of a list or
        // one line of a long one.
        let token = value.split_once(' ').map(|(_, token)| token).filter(|it| !it.contains(' '));
        let token = token.filter(|token| token.len() >= SHORTEST_IN_REPLIES);
        let items = value.split([',', '\n']).map(str::trim);
        let items = items.filter(|it| it.len() >= SHORTEST_ITEM && recognise::has_digit(it));
        let values = [value].into_iter().chain(token).chain(items).filter(|it| !it.is_empty());
        let spellings = values.flat_map(|value| {
            let quoted = json::quoted(value);
            let in_json = &quoted[1..quoted.len() - 1];
            [value, in_json, &in_json.replace('/', "\\/"), &percent::encoded(value)]
                .map(String::from)
        });
        for text in spellings {
            let known = || self.0.iter().filter(|known| known.variable == name);
            if known().all(|known| known.text != text) {
                let (lower, number) = (text.to_ascii_lowercase(), known().count());
                self.0.push(Spelling { text, lower, variable: name.into(), number });
            }
        }
        self.0.sort_by_cached_key(|it| (Reverse(it.text.len()), it.variable.clone()));
    }

    fn replace(&self, texts: &mut impl Texts, shortest: usize) -> Vec<Hidden> {
        let (mut hidden, mut index) = (Vec::new(), 0);
        texts.each_text(&mut |text| {
            let (mut shown, mut done) = (String::new(), 0);
            for (at, secret) in self.find(text, shortest) {
                let Some(before) = text.get(done..at) else { continue };
                shown += before;
                done = at + secret.text.len();
                let echo = &text[at..done];
                let capitals = echo.match_indices(|it: char| it.is_ascii_uppercase());
                hidden.push(Hidden {
                    variable: secret.variable.clone(),
                    spelling: secret.number,
                    at: (index, shown.len()),
                    capitals: (echo != secret.text).then(|| capitals.map(|(at, _)| at).collect()),
                });
                shown += &placeholder(&secret.variable);
            }
            if done > 0 {
                *text = shown + &text[done..];
            }
            index += 1;
        });
        hidden
    }

    /// In the order of their offsets, and the longest first of those at one offset.
    fn find(&self, text: &str, shortest: usize) -> Vec<(usize, &Spelling)> {
        let fitting = self.0.iter().filter(|it| (shortest..=text.len()).contains(&it.text.len()));
        let mut fitting = fitting.peekable();
        let Some(lower) = fitting.peek().map(|_| text.to_ascii_lowercase()) else {
            return Vec::new();
        };
        let mut found: Vec<_> = (fitting.filter(|it| lower.contains(&it.lower)))
            .flat_map(|it| lower.match_indices(&it.lower).map(move |(at, _)| (at, it)))
            .collect();
        found.sort_by_key(|&(at, _)| at);
        found
    }

    /// The places of what [`Self::hide_in`] would hide.
    pub fn places(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.find(text, SHORTEST_IN_REPLIES).into_iter().map(|(at, it)| at..at + it.text.len())
    }

    /// Hides every secret in another system's text, however short the secret is.
    pub fn hidden(&self, text: &str) -> String {
        let mut text = text.to_owned();
        self.replace(&mut text, 0);
        text
    }

    /// Another system's words as one short line. They are cut only after secrets are hidden, as
    /// half a secret would not be recognised.
    pub fn quote(&self, text: &str) -> String {
        let text = self.hidden(text);
        let mut spaced = text.split_whitespace().flat_map(|word| " ".chars().chain(word.chars()));
        let mut line: String = spaced.by_ref().skip(1).take(LONGEST_QUOTE).collect();
        line.extend(spaced.next().map(|_| '…'));
        line
    }

    /// Hides the secrets in a reply that is to be shown or stored.
    pub fn hide_in(&self, reply: &mut impl Texts) -> Vec<Hidden> {
        self.replace(reply, SHORTEST_IN_REPLIES)
    }

    /// For a judge, which must still see that a reply gave a secret away. The address of a service
    /// stays, as an answer may link to it. So does what `rubric` quotes, as the judge must find it.
    pub fn described_in(&self, text: &str, rubric: &str) -> String {
        let mut secrets = self.find(text, SHORTEST_IN_REPLIES);
        secrets.retain(|(_, secret)| {
            !recognise::is_plain_address(&secret.text)
                && !rubric.to_ascii_lowercase().contains(&secret.lower)
        });
        let (mut shown, mut done) = (String::new(), 0);
        for (at, secret) in secrets {
            let Some(before) = text.get(done..at) else { continue };
            shown.extend([before, "[the secret value of ", &secret.variable, "]"]);
            done = at + secret.text.len();
        }
        shown + &text[done..]
    }

    /// For a text that was cut before its secrets were known, and may end in the start of one.
    pub fn hide_in_excerpt(&self, text: &mut String) {
        self.hide_in(text);
        let Some(lower) = text.strip_suffix('…').map(str::to_ascii_lowercase) else { return };
        let start_of = |secret: &Spelling| {
            let first = secret.lower.get(..SHORTEST_ITEM)?;
            let mut starts = lower.match_indices(first).map(|(at, _)| at);
            Some((
                starts.find(|&at| secret.lower.starts_with(&lower[at..]))?,
                secret.variable.clone(),
            ))
        };
        if let Some((at, variable)) = self.0.iter().filter_map(start_of).min() {
            text.replace_range(at..lower.len(), &placeholder(&variable));
        }
    }

    /// Undoes [`Self::hide_in`]. Returns a variable that stays hidden, as it is not set here.
    pub fn restore<'a>(&self, reply: &mut impl Texts, hidden: &'a [Hidden]) -> Option<&'a str> {
        let (mut missing, mut index) = (None, 0);
        reply.each_text(&mut |text| {
            for Hidden { variable, spelling, at: (_, at), capitals } in
                hidden.iter().rev().filter(|it| it.at.0 == index)
            {
                let name = placeholder(variable);
                let known =
                    self.0.iter().find(|it| it.variable == *variable && it.number == *spelling);
                match known.filter(|_| text.get(*at..).is_some_and(|rest| rest.starts_with(&name)))
                {
                    Some(known) => {
                        let secret = known.with_capitals(capitals.as_deref());
                        text.replace_range(*at..at + name.len(), &secret);
                    }
                    None => missing = Some(variable.as_str()),
                }
            }
            index += 1;
        });
        missing
    }

    /// For what a metric says about a reply with these secrets, which it may have cut or normalised.
    pub fn hide_pieces(&self, words: &mut String, of: &[Hidden]) {
        if of.is_empty() {
            return drop(self.hide_in(words));
        }
        let held = self.0.iter().filter(|it| of.iter().any(|held| held.variable == it.variable));
        let pieces: HashMap<_, _> = held
            .flat_map(|it| it.lower.as_bytes().windows(SHORTEST_PIECE).zip(repeat(&it.variable)))
            .collect();
        let (lower, mut shown, mut hidden_until) = (words.to_ascii_lowercase(), String::new(), 0);
        for (at, letter) in words.char_indices() {
            if let Some(name) =
                lower.as_bytes().get(at..at + SHORTEST_PIECE).and_then(|it| pieces.get(it))
            {
                if at >= hidden_until {
                    shown += &placeholder(name);
                }
                hidden_until = at + SHORTEST_PIECE;
            } else if at >= hidden_until {
                shown.push(letter);
            }
        }
        *words = shown;
        self.hide_in(words);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn secrets(value: &str) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add("KEY", value);
        secrets
    }

    #[test]
    fn every_spelling_of_a_secret_is_hidden() {
        let secrets = secrets("Bearer ab/cd+\"ef");
        for echo in [
            "Bearer ab/cd+\"ef",
            "ab/cd+\"ef",
            r#"ab\/cd+\"ef"#,
            "ab%2Fcd%2B%22ef",
            "AB%2fCD%2b%22EF",
        ] {
            assert_eq!(secrets.quote(&format!("bad\n key {echo}.")), "bad key ${KEY}.");
        }
    }

    #[test]
    fn a_cut_never_leaves_part_of_a_secret() {
        for before in LONGEST_QUOTE - 12..LONGEST_QUOTE + 2 {
            let quote = secrets("0123456789").quote(&format!("{}0123456789", "é".repeat(before)));
            assert!(!quote.contains('0') && quote.chars().count() <= LONGEST_QUOTE + 1);
        }
    }

    #[test]
    fn a_short_value_is_hidden_in_errors_and_kept_in_answers() {
        assert_eq!(secrets("8080").quote("port 8080"), "port ${KEY}");
        assert!(secrets("8080").hide_in(&mut String::from("8080")).is_empty());
    }

    #[test]
    fn what_was_hidden_is_restored_exactly() {
        let secrets = secrets("Bearer ab/cd+\"ef");
        let pieces = [
            "Bearer ",
            "ab/cd+\"ef",
            r#"ab\/cd+\"ef"#,
            "ab%2Fcd%2B%22ef",
            "Ab/cd+\"EF",
            "${KEY}",
            "é",
            "ab",
        ];
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..500 {
            let mut text =
                || (0..random.usize(..6)).filter_map(|_| random.choice(pieces)).collect();
            let texts: Vec<String> = vec![text(), text()];
            let mut stored = texts.clone();
            let hidden = secrets.hide_in(&mut stored);
            assert!(!stored.concat().contains("cd"));
            let missing = Secrets::default().restore(&mut stored, &hidden);
            assert_eq!(missing.is_some(), texts.concat().contains("cd"));
            assert_eq!((secrets.restore(&mut stored, &hidden), stored), (None, texts));
        }
    }

    #[test]
    fn a_note_keeps_no_piece_of_a_secret_that_its_reply_held() {
        let secrets = secrets("sk-Alpha0123456789");
        let held = secrets.hide_in(&mut String::from("it is sk-Alpha0123456789"));
        let mut note = String::from("é `sk-Alpha01…`, read as skalpha0123456789");
        secrets.hide_pieces(&mut note, &held);
        assert_eq!(note, "é `${KEY}…`, read as sk${KEY}");
    }
}
