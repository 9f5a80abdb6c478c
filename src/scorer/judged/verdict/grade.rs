//! A grade on a scale.

use regex::{Regex, regex};

use super::{Bounds, Form, TEXT, object_schema, reason};
use crate::document::Node;
use crate::error::{Problem, Problems};
use crate::setting::{OneOrMany, Schema, Setting, schema};
use crate::text::with_digits;

/// The worst grade and the best, which is higher.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Scale {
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

pub(crate) struct Grade {
    pub score: u32,
    pub reason: String,
}

impl Form for Scale {
    type Verdict = Grade;
    const KEY: &str = "score";
    const EXAMPLE: &str = r#"{"reason": "<one or two sentences>", "score": <a whole number>}"#;

    fn schema(&self, bounds: Bounds) -> String {
        let Self { worst, best } = self;
        let range = bounds.keep(format!(r#","minimum":{worst},"maximum":{best}"#));
        let score = format!(r#"{{"type":"integer"{range}}}"#);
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

    /// A grade is disputed by another number after the object, or by one called a score before it.
    fn is_disputed(&self, grade: &Grade, before: &str, after: &str) -> bool {
        let naming_the_scale =
            regex!(r"(?i-u)[0-9]+ ?(?:to|-|(?u:–)) ?[0-9]+|(?:out of|/) ?[0-9]+");
        let called_a_score =
            regex!(r"(?i-u)(?:final|score|grade|rating)(?u:[^0-9.]){0,24}([0-9]+)");
        let number = regex!(r"([0-9]+)");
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
            || differs(called_a_score, &with_digits(&after.to_lowercase()))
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
