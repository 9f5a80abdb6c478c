//! Taking the answer out of a longer output.

use std::borrow::Cow;
use std::collections::BTreeMap;

use regex::Regex;
use serde_json::value::RawValue;

use crate::document::fence::json_in;
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::pattern::Expression;
use crate::setting::{Located, Schema, Setting, schema, section};
use crate::text::last_number;

#[derive(Debug, Clone)]
pub(crate) enum Extract {
    /// The whole output.
    None,
    LastNumber,
    Regex(Expression),
    /// A JSON pointer (RFC 6901).
    Pointer(String),
}

impl Extract {
    /// The answer in `output`, or why there is none.
    pub(super) fn apply<'a>(
        &self,
        output: &'a str,
        number_words: bool,
    ) -> Result<Cow<'a, str>, &'static str> {
        match self {
            Self::None => Ok(output.into()),
            Self::LastNumber => {
                last_number(output, number_words).map(Cow::from).ok_or("the output has no number")
            }
            Self::Regex(regex) => last_match(&regex.compiled(), output)
                .map(Cow::from)
                .ok_or("the pattern does not match"),
            Self::Pointer(pointer) => {
                let root = serde_json::from_str(json_in(output));
                let root = root.map_err(|_| "the output is not JSON")?;
                follow(root, pointer).ok_or("the output has no value at the pointer")
            }
        }
    }

    pub(super) fn signature(&self) -> String {
        match self {
            Self::None => String::new(),
            Self::LastNumber => " extract=last_number".into(),
            Self::Regex(regex) => format!(" extract=regex:{}", json::quoted(regex.as_str())),
            Self::Pointer(pointer) => format!(" extract=pointer:{}", json::quoted(pointer)),
        }
    }
}

/// The first group that took part in the last match, or all of the match if there are no groups.
fn last_match<'a>(regex: &Regex, output: &'a str) -> Option<&'a str> {
    // Capturing groups is much slower than matching, so it is done only for the last match.
    let found = regex.find_iter(output).last()?;
    if regex.captures_len() == 1 {
        return Some(found.as_str());
    }
    let groups = regex.captures_at(output, found.start())?;
    groups.iter().skip(1).flatten().next().map(|group| group.as_str())
}

/// The value at `pointer`: a string's text, or the JSON of anything else but null. Raw values keep
/// `1.10` as it was typed.
fn follow<'a>(mut value: &'a RawValue, pointer: &str) -> Option<Cow<'a, str>> {
    for step in pointer.split('/').skip(1) {
        value = if value.get().starts_with('[') {
            let items: Vec<&RawValue> = serde_json::from_str(value.get()).ok()?;
            items.get(step.parse::<usize>().ok()?).copied()?
        } else {
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(value.get()).ok()?;
            members.get(&step.replace("~1", "/").replace("~0", "~")).copied()?
        };
    }
    match value.get() {
        "null" => None,
        text if text.starts_with('"') => serde_json::from_str::<String>(text).ok().map(Cow::from),
        other => Some(other.into()),
    }
}

section! {
    struct ExtractKeys {
        /// A regular expression. The answer is the first group of its last match.
        regex: Option<Located<String>>,
        /// A JSON pointer into the output, like `/answer`.
        pointer: Option<Located<String>>,
    }
}

impl Setting for Extract {
    fn read(node: &Node) -> Result<Self, Problems> {
        const FORMS: &str = "`last_number`, `{regex: …}`, `{pointer: …}` or `none`";
        if !matches!(node.value, Value::Map(_)) {
            return match node.as_str() {
                Some("none") => Ok(Self::None),
                Some("last_number") => Ok(Self::LastNumber),
                typed => {
                    let help =
                        match crate::error::nearest(typed.unwrap_or(""), ["last_number", "none"]) {
                            Some(word) => format!("did you mean `{word}`?"),
                            None => r"write it like `extract: {regex: 'Answer: (\w+)'}`".into(),
                        };
                    Err(node.mismatch(FORMS).help(help).into())
                }
            };
        }
        match ExtractKeys::read(node)? {
            ExtractKeys { regex: Some(pattern), pointer: None } => Ok(read_regex(&pattern)?),
            ExtractKeys { regex: None, pointer: Some(pointer) } => Ok(read_pointer(pointer)?),
            _ => Err(Problem::at(&node.place, "`extract` takes one of `regex` and `pointer`")
                .help(format!("write {FORMS}"))
                .into()),
        }
    }

    fn schema() -> Schema {
        let mut keys = ExtractKeys::schema();
        keys["type"] = "object".into();
        keys["minProperties"] = 1.into();
        keys["maxProperties"] = 1.into();
        schema!({"anyOf": [{"enum": ["last_number", "none"]}, keys]})
    }
}

fn read_regex(pattern: &Located<String>) -> Result<Extract, Problem> {
    let invalid = |cause: &str| {
        Problem::at(&pattern.place, format!("not a valid regular expression: {cause}")).help(
            r"put it in single quotes, and write `\` before a bracket or other sign that stands for itself",
        )
    };
    if pattern.value.is_empty() {
        return Err(invalid("it is empty"));
    }
    Regex::new(&pattern.value).map(|it| Extract::Regex(Expression::of(&it))).map_err(|error| {
        // The lines before the last draw the pattern, which the report quotes anyway.
        let text = error.to_string();
        invalid(text.lines().last().unwrap_or_default().trim_start_matches("error: "))
    })
}

fn read_pointer(Located { value, place }: Located<String>) -> Result<Extract, Problem> {
    let help = if !value.is_empty() && !value.starts_with('/') {
        let steps = value.split(['$', '.', '/', '[', ']']).filter(|step| !step.is_empty());
        format!("start each step with `/`: `/{}`", steps.collect::<Vec<_>>().join("/"))
    } else if value.split('~').skip(1).any(|rest| !rest.starts_with(['0', '1'])) {
        "write a `~` in a key as `~0`, and a `/` as `~1`".into()
    } else {
        return Ok(Extract::Pointer(value));
    };
    Err(Problem::at(&place, format!("`{value}` is not a JSON pointer")).help(help))
}
