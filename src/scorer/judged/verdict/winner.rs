//! Which of two outputs is better.

use super::{Bounds, Form, TEXT, object_schema, reason};
use crate::document::Node;
use crate::metric::Winner;

const WINNERS: [Winner; 3] = [Winner::First, Winner::Second, Winner::Tie];

pub(crate) struct TwoOutputs;

impl Form for TwoOutputs {
    /// The winner, and the reason.
    type Verdict = (Winner, String);
    const KEY: &str = "winner";
    const EXAMPLE: &str =
        r#"{"reason": "<one or two sentences>", "winner": <"first", "second" or "tie">}"#;

    fn schema(&self, _: Bounds) -> String {
        let winner = r#"{"type":"string","enum":["first","second","tie"]}"#;
        object_schema(&[("reason", TEXT), ("winner", winner)])
    }

    fn read_object(&self, object: &Node) -> Result<Self::Verdict, String> {
        let word = object.text_at("winner").unwrap_or_default().trim();
        let winner = WINNERS.into_iter().find(|it| it.word().eq_ignore_ascii_case(word));
        Ok((winner.ok_or("has no `winner` that is `first`, `second` or `tie`")?, reason(object)))
    }

    /// The verdict is ambiguous if the text after the JSON object names another winner.
    fn is_disputed(&self, (winner, _): &Self::Verdict, _: &str, after: &str) -> bool {
        let names_another = |word: &str| {
            WINNERS.iter().any(|it| it != winner && it.word().eq_ignore_ascii_case(word))
        };
        after.contains('{') || after.split(|it: char| !it.is_alphabetic()).any(names_another)
    }
}
