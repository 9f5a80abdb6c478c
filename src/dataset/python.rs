//! Lists and dicts as Python prints them, which is how pandas writes them into a table.

use std::collections::HashSet;

use crate::document::{Entry, MAX_DEPTH, Node, Scalar, Value};
use crate::error::Place;

/// Limits the memory for one cell. No real cell holds this many values.
const MOST_VALUES: usize = 1_000_000;

/// Returns `None` unless all of `text` is one literal.
pub(super) fn parse(text: &str, place: &Place) -> Option<Node> {
    let mut reader = Reader { rest: text, place, values: 0 };
    reader.value(0).filter(|_| reader.rest.trim().is_empty())
}

struct Reader<'a> {
    rest: &'a str,
    place: &'a Place,
    values: usize,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn value(&mut self, depth: usize) -> Option<Node> {
        self.values += 1;
        let value = if depth > MAX_DEPTH || self.values > MOST_VALUES {
            return None;
        } else if self.eat("[") {
            self.list(depth)?
        } else if self.eat("{") {
            self.dict(depth)?
        } else if self.eat("array(") || self.eat("np.str_(") || self.eat("np.int64(") {
            let inner = self.value(depth + 1)?;
            // Passes over `, dtype=object`.
            self.rest = self.rest.split_once(')')?.1;
            inner.value
        } else if self.eat("'") {
            Value::Scalar(self.string('\'')?, Scalar::Text)
        } else if self.eat("\"") {
            Value::Scalar(self.string('"')?, Scalar::Text)
        } else {
            self.word()?
        };
        Some(Node { value, place: self.place.clone() })
    }

    fn list(&mut self, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        while !self.eat("]") {
            items.push(self.value(depth + 1)?);
            // numpy prints no commas. `[1 2]` stays text all the same, as it may be mathematics.
            let is_apart = self.rest.starts_with(char::is_whitespace);
            if !self.eat(",") {
                let goes_on = is_apart && self.rest.starts_with(['\'', '"', '{']);
                (goes_on || self.rest.starts_with(']')).then_some(())?;
            }
        }
        Some(Value::List(items))
    }

    fn dict(&mut self, depth: usize) -> Option<Value> {
        let (mut entries, mut keys) = (Vec::new(), HashSet::new());
        while !self.eat("}") {
            let key = self.value(depth + 1)?.as_str()?.to_owned();
            (self.eat(":") && keys.insert(key.clone())).then_some(())?;
            entries.push(Entry::new(key, self.value(depth + 1)?));
            (self.eat(",") || self.rest.starts_with('}')).then_some(())?;
        }
        Some(Value::Map(entries))
    }

    fn word(&mut self) -> Option<Value> {
        let ends = |letter: char| !letter.is_ascii_alphanumeric() && !"+-.".contains(letter);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(ends)?);
        match word {
            "None" | "nan" => Some(Value::Null),
            "True" | "False" => Some(Value::Scalar(word.into(), Scalar::Bool)),
            _ => (word.parse::<f64>().is_ok() && word.contains(|it: char| it.is_ascii_digit()))
                .then(|| Value::Scalar(word.into(), Scalar::Number)),
        }
    }

    fn string(&mut self, quote: char) -> Option<String> {
        let mut text = String::new();
        let mut letters = self.rest.chars();
        loop {
            match letters.next()? {
                letter if letter == quote => break,
                '\\' => match letters.next()? {
                    'n' => text.push('\n'),
                    't' => text.push('\t'),
                    'r' => text.push('\r'),
                    same @ ('\\' | '\'' | '"') => text.push(same),
                    form @ ('x' | 'u' | 'U') => {
                        let length = match form {
                            'x' => 2,
                            'u' => 4,
                            _ => 8,
                        };
                        let (digits, rest) = letters.as_str().split_at_checked(length)?;
                        let code = u32::from_str_radix(digits, 16).ok()?;
                        text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
                        letters = rest.chars();
                    }
                    other => text.extend(['\\', other]),
                },
                letter => text.push(letter),
            }
        }
        self.rest = letters.as_str();
        Some(text)
    }
}
