//! Values from the environment, which must not come back in anything that is shown or stored.

use std::cmp::Reverse;
use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::percent;
use crate::case::Texts;
use crate::document::{Node, json};
use crate::error::{Place, Problem};

/// A shorter value, such as a port, stands in replies by chance, so they keep it.
const SHORTEST_IN_REPLIES: usize = 8;
/// A piece of a secret that is this long is hidden in what a metric says about a reply.
const SHORTEST_PIECE: usize = 6;
const LONGEST_QUOTE: usize = 400;

/// Longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<Spelling>);

/// One way to write the value of a variable.
#[derive(Clone)]
struct Spelling {
    text: String,
    variable: String,
    /// Which of the ways it is.
    number: usize,
}

/// A place where `${NAME}` stands for a secret. With the variable, the text can be restored.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Hidden {
    pub variable: String,
    spelling: usize,
    /// Which of the texts, and the offset in it.
    at: (usize, usize),
}

fn placeholder(variable: &str) -> String {
    format!("${{{variable}}}")
}

impl Secrets {
    /// What a program inherits, as far as a variable's name and length say that it is a secret.
    pub fn inherited() -> Self {
        const SHORTEST: usize = 12;
        let mut secrets = Self::default();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            let endings = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
            if value.len() >= SHORTEST
                && endings.iter().any(|end| name.to_uppercase().ends_with(end))
            {
                secrets.add(&name, value.trim());
            }
        }
        secrets
    }

    /// Those that the replies of a suite's targets may hold. A variable that is not set is left out.
    pub fn of_suite(suite: &Node) -> Self {
        let mut secrets = Self::inherited();
        let mut names = vec!["OPENAI_API_KEY"];
        for targets in ["target", "beat", "matrix"].iter().filter_map(|key| suite.get(key)) {
            variables_in(targets, "", &mut names);
        }
        for name in names {
            secrets.add(name, std::env::var(name).unwrap_or_default().trim());
        }
        secrets
    }

    /// The value of a variable that `place` asks for, which is a secret from now on.
    pub fn read(&mut self, name: &str, place: &Place) -> Result<String, Problem> {
        // CI gives a fork's pull request empty secrets, and a key from a file ends in a newline.
        let value = std::env::var(name).unwrap_or_default().trim().to_owned();
        if value.is_empty() {
            let message = format!("the environment variable `{name}` is not set, or is empty");
            return Err(Problem::at(place, message).help(
                "set it, or run this suite only where it is set: see `live: true` and `--live`",
            ));
        }
        self.add(name, &value);
        Ok(value)
    }

    fn add(&mut self, name: &str, value: &str) {
        // A server may echo the token of `Bearer token` alone.
        let token = value.rsplit(' ').next().filter(|token| token.len() >= SHORTEST_IN_REPLIES);
        let values = [value].into_iter().chain(token).filter(|value| !value.is_empty());
        let spellings = values.flat_map(|value| {
            let quoted = json::quoted(value);
            let in_json = &quoted[1..quoted.len() - 1];
            [value, in_json, &in_json.replace('/', "\\/"), &percent::encoded(value)]
                .map(String::from)
        });
        for (number, text) in spellings.enumerate() {
            if !self.0.iter().any(|known| known.text == text && known.variable == name) {
                self.0.push(Spelling { text, variable: name.into(), number });
            }
        }
        self.0.sort_by_key(|it| (Reverse(it.text.len()), it.variable.clone()));
    }

    fn replace(&self, texts: &mut impl Texts, shortest: usize) -> Vec<Hidden> {
        let (mut hidden, mut index) = (Vec::new(), 0);
        texts.each_text(&mut |text| {
            let present =
                self.0.iter().filter(|it| it.text.len() >= shortest && text.contains(&it.text));
            let mut found: Vec<_> = present
                .flat_map(|it| text.match_indices(&it.text).map(move |(at, _)| (at, it)))
                .collect();
            found.sort_by_key(|&(at, _)| at);
            let (mut shown, mut done) = (String::new(), 0);
            for (at, Spelling { text: secret, variable, number }) in found {
                let Some(before) = text.get(done..at) else { continue };
                shown += before;
                hidden.push(Hidden {
                    variable: variable.clone(),
                    spelling: *number,
                    at: (index, shown.len()),
                });
                shown += &placeholder(variable);
                done = at + secret.len();
            }
            if done > 0 {
                *text = shown + &text[done..];
            }
            index += 1;
        });
        hidden
    }

    /// Another system's words, all of them.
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

    /// For a reply that is to be shown or stored.
    pub fn hide_in(&self, reply: &mut impl Texts) -> Vec<Hidden> {
        self.replace(reply, SHORTEST_IN_REPLIES)
    }

    /// Undoes [`Self::hide_in`]. Returns a variable that stays hidden, as it is not set here.
    pub fn restore<'a>(&self, reply: &mut impl Texts, hidden: &'a [Hidden]) -> Option<&'a str> {
        let (mut missing, mut index) = (None, 0);
        reply.each_text(&mut |text| {
            for Hidden { variable, spelling, at: (_, at) } in
                hidden.iter().rev().filter(|it| it.at.0 == index)
            {
                let name = placeholder(variable);
                let known =
                    self.0.iter().find(|it| it.variable == *variable && it.number == *spelling);
                match known.filter(|_| text.get(*at..).is_some_and(|rest| rest.starts_with(&name)))
                {
                    Some(known) => text.replace_range(*at..at + name.len(), &known.text),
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
            return;
        }
        let held = self.0.iter().filter(|it| of.iter().any(|held| held.variable == it.variable));
        let held: Vec<_> = held.map(|it| (it.text.to_ascii_lowercase(), &it.variable)).collect();
        let pieces: HashMap<_, _> = (held.iter())
            .flat_map(|(text, name)| {
                text.as_bytes().windows(SHORTEST_PIECE).map(move |it| (it, name))
            })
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
    }
}

/// The variables that the settings of a target read. `key` is the one that `node` stands under.
fn variables_in<'a>(node: &'a Node, key: &str, names: &mut Vec<&'a str>) {
    match (key, node.as_str()) {
        ("api_key_env", Some(name)) => names.push(name),
        ("url" | "base_url" | "headers", Some(text)) => {
            names.extend(text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)));
        }
        _ => {}
    }
    node.items().iter().for_each(|item| variables_in(item, key, names));
    for entry in node.entries() {
        variables_in(&entry.node, if key == "headers" { key } else { &entry.key }, names);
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
        for echo in ["Bearer ab/cd+\"ef", "ab/cd+\"ef", r#"ab\/cd+\"ef"#, "ab%2Fcd%2B%22ef"] {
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
        let pieces =
            ["Bearer ", "ab/cd+\"ef", r#"ab\/cd+\"ef"#, "ab%2Fcd%2B%22ef", "${KEY}", "é", "ab"];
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
