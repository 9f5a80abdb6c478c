//! evalgate's assertions, written so that they mean what promptfoo's do.

use regex::Regex;

use super::Why;
use super::yaml::{Map, Yaml};

/// One item of `assert`.
#[derive(Clone)]
pub(crate) struct Check {
    name: &'static str,
    is_negated: bool,
    value: Option<Yaml>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LetterCase {
    Counts,
    Ignored,
}

impl Check {
    pub fn bare(name: &'static str) -> Self {
        Self { name, is_negated: false, value: None }
    }

    pub fn new(name: &'static str, value: impl Into<Yaml>) -> Self {
        Self { value: Some(value.into()), ..Self::bare(name) }
    }

    /// `contains`, `contains_any`, `contains_all` or `equals`.
    pub fn of_text(name: &'static str, value: impl Into<Yaml>, case: LetterCase) -> Self {
        // promptfoo takes no account of word edges, typography or Markdown.
        let normalise = if case == LetterCase::Counts { "none" } else { "squad" };
        let options = Map::of("value", value).with("normalise", normalise);
        Self::new(name, if name == "equals" { options } else { options.with("match", "substring") })
    }

    pub fn contains(text: &str, case: LetterCase) -> Result<Self, Why> {
        if is_plain(text) {
            return Ok(Self::of_text("contains", text, case));
        }
        let flags = if case == LetterCase::Ignored { "(?i)" } else { "" };
        Self::pattern(format!("{flags}{}", regex::escape(text)))
    }

    /// `starts_with` would pass over white space, in the output and in `text`.
    pub fn starts_with(text: &str) -> Result<Self, Why> {
        Self::pattern(format!("^{}", regex::escape(text)))
    }

    /// `texts` must not be empty.
    pub fn contains_any(texts: &[String], case: LetterCase) -> Result<Self, Why> {
        if texts.iter().all(|text| is_plain(text)) {
            return Ok(Self::of_text("contains_any", texts.to_vec(), case));
        }
        Self::any_of(texts.iter().map(|text| Self::contains(text, case)).collect::<Result<_, _>>()?)
    }

    pub fn contains_all(texts: &[String], case: LetterCase) -> Result<Vec<Self>, Why> {
        if texts.iter().all(|text| is_plain(text)) {
            return Ok(vec![Self::of_text("contains_all", texts.to_vec(), case)]);
        }
        texts.iter().map(|text| Self::contains(text, case)).collect()
    }

    /// A pattern in JavaScript's syntax.
    pub fn regex(source: &str) -> Result<Self, Why> {
        Self::pattern(in_rust_syntax(source))
    }

    fn pattern(pattern: String) -> Result<Self, Why> {
        // A negated check refuses a pattern that ends in a bare line break.
        let pattern =
            pattern.strip_suffix('\n').map_or(pattern.clone(), |rest| format!(r"{rest}\n"));
        let is_anchored = ["^", "$", r"\b", r"\B"].iter().any(|anchor| pattern.contains(anchor));
        match Regex::new(&pattern) {
            Ok(regex) if regex.is_match("") && !is_anchored => {
                Err("it matches every output".into())
            }
            Ok(_) => Ok(Self::new("regex", pattern)),
            Err(error) => {
                let error = error.to_string();
                Err(format!(
                    "Rust's regex crate refuses it: {}",
                    error.rsplit("\nerror: ").next().unwrap_or(&error)
                ))
            }
        }
    }

    pub fn any_of(mut checks: Vec<Self>) -> Result<Self, Why> {
        match checks.len() {
            0 => Err("it lists nothing".into()),
            1 => Ok(checks.remove(0)),
            _ => Ok(Self::new("any_of", checks)),
        }
    }

    #[cfg(feature = "cli")]
    pub fn asks_a_judge(&self) -> bool {
        ["rubric", "judge"].contains(&self.name)
    }

    /// `None` for a choice of checks, which has no options.
    #[cfg(feature = "cli")]
    pub fn with(self, key: &str, option: impl Into<Yaml>) -> Option<Self> {
        let options = match self.value {
            _ if self.name == "any_of" => return None,
            Some(Yaml::Map(options)) => options,
            Some(value) => Map::of("value", value),
            None => Map::default(),
        };
        Some(Self { value: Some(options.with(key, option).into()), ..self })
    }

    pub fn negated(self) -> Self {
        Self { is_negated: !self.is_negated, ..self }
    }

    /// Holds unless all of `checks` do.
    pub fn not_all(checks: Vec<Self>) -> Result<Self, Why> {
        Self::any_of(checks.into_iter().map(Self::negated).collect())
    }
}

impl From<Check> for Yaml {
    fn from(Check { name, is_negated, value }: Check) -> Self {
        let name = format!("{}{name}", if is_negated { "not_" } else { "" });
        value.map_or_else(|| name.as_str().into(), |value| Map::of(&name, value).into())
    }
}

/// `contains` does not look at the white space around or inside its value, and fills placeholders in it.
fn is_plain(text: &str) -> bool {
    !text.is_empty()
        && !text.contains("{{")
        && text.split_whitespace().collect::<Vec<_>>().join(" ") == text
}

/// JavaScript's `\d`, `\w` and `\b` are ASCII, and it takes stray braces and brackets for text.
fn in_rust_syntax(source: &str) -> String {
    let (mut pattern, mut is_in_class) = (String::new(), false);
    let mut rest = source;
    while let Some(letter) = rest.chars().next() {
        let mut taken = letter.len_utf8();
        match letter {
            '\\' => {
                let escaped = rest[1..].chars().next().unwrap_or('\\');
                taken = rest.len().min(1 + escaped.len_utf8());
                pattern += &match (escaped, is_in_class) {
                    ('d', true) => "0-9".into(),
                    ('w', true) => "0-9A-Za-z_".into(),
                    ('d', false) => "[0-9]".into(),
                    ('w', false) => "[0-9A-Za-z_]".into(),
                    ('D', _) => "[^0-9]".into(),
                    ('W', _) => "[^0-9A-Za-z_]".into(),
                    ('b' | 'B', false) => format!(r"(?-u:\{escaped})"),
                    ('<' | '>', _) => escaped.into(),
                    _ => format!("\\{escaped}"),
                };
            }
            '[' if !is_in_class && rest.starts_with("[^]") => {
                pattern.push_str("(?s:.)");
                taken = 3;
            }
            '[' | '&' | '~' if is_in_class => pattern.extend(['\\', letter]),
            '{' if !is_in_class && !starts_a_count(rest) => pattern.push_str(r"\{"),
            _ => {
                is_in_class = (is_in_class || letter == '[') && letter != ']';
                pattern.push(letter);
            }
        }
        rest = &rest[taken..];
    }
    pattern
}

/// Whether `text` starts with a count like `{3}` or `{2,5}`.
fn starts_a_count(text: &str) -> bool {
    let inner = text[1..].split_once('}').map_or("", |(inner, _)| inner);
    inner.starts_with(|it: char| it.is_ascii_digit())
        && inner.chars().all(|it| it.is_ascii_digit() || it == ',')
}
