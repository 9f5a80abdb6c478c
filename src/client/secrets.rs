//! Values from the environment, which must not come back in anything that is shown or stored.

use std::cmp::Reverse;

use super::percent;
use crate::case::{Reply, Texts};
use crate::document::json;
use crate::error::{Place, Problem};

/// A shorter value, such as a port, may stand in a right answer by chance, so replies keep it.
const SHORTEST_IN_REPLIES: usize = 8;
const LONGEST_QUOTE: usize = 400;

/// Each spelling of a value with the `${NAME}` that takes its place, longest first.
#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<(String, String)>);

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
        for value in [value].into_iter().chain(token).filter(|value| !value.is_empty()) {
            let quoted = json::quoted(value);
            let in_json = &quoted[1..quoted.len() - 1];
            let spellings =
                [value, in_json, &in_json.replace('/', "\\/"), &percent::encoded(value)]
                    .map(String::from);
            self.0.extend(spellings.map(|spelling| (spelling, format!("${{{name}}}"))));
        }
        self.0.sort_by_key(|entry| (Reverse(entry.0.len()), entry.clone()));
        self.0.dedup();
    }

    fn replace(&self, text: &mut String, shortest: usize) {
        for (value, name) in &self.0 {
            if value.len() >= shortest && text.contains(value) {
                *text = text.replace(value, name);
            }
        }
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

    /// For a text that is to be scored.
    pub fn hide_in(&self, text: &mut String) {
        self.replace(text, SHORTEST_IN_REPLIES);
    }

    pub fn clean(&self, mut reply: Reply) -> Reply {
        reply.each_text(&mut |text| self.hide_in(text));
        reply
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
        assert_eq!(secrets("8080").clean(Reply::new("8080")), Reply::new("8080"));
    }
}
