//! The forms of a judge's reply, and how each is read. Whatever is in doubt is an error.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;

use crate::document::{Node, Value, json};
use crate::error::{Place, Problem, Problems};
use crate::setting::{OneOrMany, Schema, Setting, schema};
use crate::text::{counted, excerpt};

pub(super) trait Form {
    type Verdict;

    /// The key that marks a JSON object as the verdict.
    const KEY: &str;
    const EXAMPLE: &str;

    /// A JSON Schema, as text since order counts: a model that gives its reason first decides by it.
    fn schema(&self) -> String;

    fn read_object(&self, object: &Node) -> Result<Self::Verdict, String>;

    /// Whether the words around the object may hold another verdict.
    fn is_disputed(&self, _verdict: &Self::Verdict, _before: &str, after: &str) -> bool {
        after.contains('{')
    }

    /// The one verdict in `reply`, which may stand in a code fence or a sentence.
    fn read(&self, reply: &str) -> Result<Self::Verdict, String> {
        let key = Self::KEY;
        let read = || {
            let found = objects(reply)?;
            let mut verdicts = found.iter().filter(|found| found.object.get(key).is_some());
            let Found { object, before, after } =
                verdicts.next_back().ok_or_else(|| format!("has no JSON object with `{key}`"))?;
            let written = |object: &Node| object.get(key).map(json::write);
            let verdict = self.read_object(object)?;
            let revises = |name: &str| ["final", "revised"].iter().any(|word| name.contains(word));
            if verdicts.any(|other| written(&other.object) != written(object))
                || object.entries().iter().any(|entry| revises(&entry.key.to_lowercase()))
                || self.is_disputed(&verdict, before, after)
            {
                return Err("may hold more than one verdict".to_owned());
            }
            Ok(verdict)
        };
        read().map_err(|why: String| format!("the judge's reply {why}: `{}`", one_line(reply, 300)))
    }
}

struct Found<'a> {
    object: Node,
    before: &'a str,
    after: &'a str,
}

/// The JSON objects in `text` that stand in no other.
fn objects(text: &str) -> Result<Vec<Found<'_>>, String> {
    // Each try may read to the end of the text.
    const MOST_TRIES: usize = 64;
    let (mut found, mut from) = (Vec::new(), 0);
    for _ in 0..MOST_TRIES {
        let Some(start) = text[from..].find('{').map(|at| from + at) else { return Ok(found) };
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter();
        from = start + 1;
        if let Some(Ok(IgnoredAny)) = values.next() {
            from = start + values.byte_offset();
            let object = json::parse(&text[start..from], &Place::file("reply"))
                .map_err(|_| "repeats a key, or is not sound JSON")?;
            found.push(Found { object, before: &text[..start], after: &text[from..] });
        }
    }
    Err("is not one JSON object".into())
}

pub(super) fn one_line(text: &str, most: usize) -> String {
    excerpt(&text.split_whitespace().take(most).collect::<Vec<_>>().join(" "), most)
}

fn reason(object: &Node) -> String {
    one_line(object.get("reason").and_then(Node::as_str).unwrap_or_default(), 600)
}

fn list<'a>(object: &'a Node, key: &str) -> Result<&'a [Node], String> {
    match object.get(key).map(|node| &node.value) {
        Some(Value::List(items)) => Ok(items),
        _ => Err(format!("has no list under `{key}`")),
    }
}

/// In the subset that OpenAI's strict mode takes.
fn object_schema(properties: &[(&str, &str)]) -> String {
    let members: Vec<_> = properties.iter().map(|(key, of)| format!("\"{key}\":{of}")).collect();
    let keys: Vec<_> = properties.iter().map(|(key, _)| key).collect();
    format!(
        r#"{{"type":"object","properties":{{{}}},"required":{},"additionalProperties":false}}"#,
        members.join(","),
        serde_json::json!(keys),
    )
}

const TEXT: &str = r#"{"type":"string"}"#;

/// The worst grade and the best, which is higher.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    pub worst: u32,
    pub best: u32,
}

impl Scale {
    pub const USUAL: Self = Self { worst: 1, best: 5 };
}

impl Setting for Scale {
    fn read(node: &Node) -> Result<Self, Problems> {
        match OneOrMany::<u32>::read(node).map(|grades| grades.0).as_deref() {
            Ok(&[best]) if best > 1 => Ok(Self { worst: 1, best }),
            Ok(&[worst, best]) if best > worst => Ok(Self { worst, best }),
            _ => Err(Problem::at(&node.place, "a scale is two whole numbers, the lower first")
                .help("write it like `[1, 5]`, or `[0, 1]` for pass or fail")
                .into()),
        }
    }

    fn schema() -> Schema {
        let ends = schema!({"type": "array", "items": u32::schema(), "minItems": 2, "maxItems": 2});
        schema!({"anyOf": [ends, {"type": "integer", "minimum": 2}]})
    }
}

pub(super) struct Grade {
    pub score: u32,
    pub reason: String,
}

impl Form for Scale {
    type Verdict = Grade;
    const KEY: &str = "score";
    const EXAMPLE: &str = r#"{"reason": "<one or two sentences>", "score": <a whole number>}"#;

    fn schema(&self) -> String {
        let Self { worst, best } = self;
        let score = format!(r#"{{"type":"integer","minimum":{worst},"maximum":{best}}}"#);
        object_schema(&[("reason", TEXT), ("score", &score)])
    }

    fn read_object(&self, object: &Node) -> Result<Grade, String> {
        let Self { worst, best } = *self;
        let number = object.get("score").and_then(|score| score.as_str()?.trim().parse().ok());
        let score = number
            .filter(|score: &f64| score.fract() == 0.0)
            .filter(|score| (f64::from(worst)..=f64::from(best)).contains(score))
            .ok_or_else(|| format!("has no whole `score` from {worst} to {best}"))?;
        Ok(Grade { score: score as u32, reason: reason(object) })
    }

    /// By another number after the object, or one before it that is called a score.
    fn is_disputed(&self, grade: &Grade, before: &str, after: &str) -> bool {
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            [
                r"(?i-u)[0-9]+ ?(?:to|-|(?u:–)) ?[0-9]+|(?:out of|/) ?[0-9]+",
                r"(?i-u)(?:final|score|grade|rating)(?u:[^0-9.]){0,24}([0-9]+)",
                r"([0-9]+)",
            ]
            .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
        });
        let [naming_the_scale, called_a_score, number] = &*PATTERNS;
        let differs = |pattern: &Regex, text: &str| {
            let ends = [self.worst.to_string(), self.best.to_string()];
            let text = naming_the_scale.replace_all(text, |found: &regex::Captures<'_>| {
                let numbers: Vec<_> = number.find_iter(&found[0]).map(|n| n.as_str()).collect();
                let is_the_scale = numbers == ends || numbers == ends[1..];
                if is_the_scale { String::new() } else { found[0].into() }
            });
            pattern.captures_iter(&text).any(|found| found[1].parse() != Ok(grade.score))
        };
        after.contains('{')
            || differs(called_a_score, before)
            || differs(number, after)
            || differs(called_a_score, &crate::text::with_digits(&after.to_lowercase()))
    }
}

/// The claims that a text makes.
pub(super) struct Claims;

impl Form for Claims {
    type Verdict = Vec<String>;
    const KEY: &str = "claims";
    const EXAMPLE: &str = r#"{"claims": ["<a claim>", ...]}"#;

    fn schema(&self) -> String {
        object_schema(&[("claims", &format!(r#"{{"type":"array","items":{TEXT}}}"#))])
    }

    fn read_object(&self, object: &Node) -> Result<Vec<String>, String> {
        let mut claims: Vec<String> = Vec::new();
        let mut seen = std::collections::HashSet::new();
        for item in list(object, "claims")? {
            let claim = item.as_str().map(str::trim).filter(|claim| !claim.is_empty());
            let claim = claim.ok_or("has a claim that is not a text")?;
            claims.extend(seen.insert(claim).then(|| claim.into()));
        }
        Ok(claims)
    }
}

/// A yes or a no for each of this many statements.
pub(super) struct Checklist(pub usize);

pub(super) struct Check {
    pub holds: bool,
    pub reason: String,
}

impl Form for Checklist {
    type Verdict = Vec<Check>;
    const KEY: &str = "verdicts";
    const EXAMPLE: &str =
        r#"{"verdicts": [{"reason": "<one sentence>", "verdict": <true or false>}, ...]}"#;

    fn schema(&self) -> String {
        let item = object_schema(&[("reason", TEXT), ("verdict", r#"{"type":"boolean"}"#)]);
        let count = self.0;
        let list =
            format!(r#"{{"type":"array","items":{item},"minItems":{count},"maxItems":{count}}}"#);
        object_schema(&[("verdicts", &list)])
    }

    fn read_object(&self, object: &Node) -> Result<Vec<Check>, String> {
        let items = list(object, "verdicts")?;
        if items.len() != self.0 {
            let (given, asked) = (counted(items.len(), "verdict"), counted(self.0, "statement"));
            return Err(format!("has {given} for {asked}"));
        }
        let check = |item: &Node| {
            let holds = bool::read(item.get("verdict").unwrap_or(item))
                .map_err(|_| "has a verdict that is neither true nor false")?;
            Ok(Check { holds, reason: reason(item) })
        };
        items.iter().map(check).collect()
    }

    fn is_disputed(&self, _: &Vec<Check>, _before: &str, after: &str) -> bool {
        let after = after.to_lowercase();
        let mut words = after.split(|letter: char| !letter.is_alphabetic());
        after.contains('{') || words.any(|word| ["true", "false", "final"].contains(&word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn score(reply: &str) -> Option<u32> {
        Scale::USUAL.read(reply).ok().map(|grade| grade.score)
    }

    #[test]
    fn a_grade_is_read_out_of_what_surrounds_it() {
        for reply in [
            r#"{"score": 4.0}"#,
            r#"{"score": "4", "confidence": 0.9}"#,
            r#"{"reason": "it says {\"score\": 5} and }", "score": 4}"#,
            r#"My score on the scale of 1 to 5 is {"score": 4}, so 4 out of 5 (4/5)."#,
            r#"It lists 3 ports in {braces}. {"score": 4} One is missing."#,
            r#"{"score": 4} {"reason": "again", "score": 4}"#,
        ] {
            assert_eq!(score(reply), Some(4), "{reply}");
        }
    }

    #[test]
    fn a_draft_is_never_taken_for_the_grade() {
        for reply in [
            r#"{"score": 5} {"score": 2}"#,
            r#"{"score": 5, "score": 2}"#,
            r#"{"score": 5, "final_score": 2}"#,
            r#"{"score": 5} No, make that 2."#,
            r#"{"score": 5} No, make that 2/5."#,
            r#"{"score": 5} I lower it from 5 to 2."#,
            r#"{"score": 5} My final score is two."#,
            r#"{"score": 5} Or rather {"reason": "it is"#,
            r#"Final score: 2. My draft was {"score": 5}"#,
            r#"{"score": 2, "draft": {"score": 5},}"#,
        ] {
            assert_eq!(score(reply), None, "{reply}");
        }
        assert_eq!(score(r#"{"draft": {"score": 5}, "score": 2}"#), Some(2));
    }

    #[test]
    fn no_reply_gives_a_grade_that_is_off_the_scale() {
        let pieces = ["{\"score\":", "}", "{", "3", "9", "-", ".5", "e9", "\"", "é", " ", "NaN"];
        let mut random = fastrand::Rng::with_seed(8);
        let mut reply =
            || -> String { (0..random.usize(..6)).filter_map(|_| random.choice(pieces)).collect() };
        let scores: Vec<_> = (0..20_000).filter_map(|_| score(&reply())).collect();
        assert!(!scores.is_empty() && scores.iter().all(|&score| score == 3), "{scores:?}");
        assert_eq!(score(&"{\"a\":".repeat(10_000)), None);
    }
}
