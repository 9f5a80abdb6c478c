//! `refusal`: the output declines when it should, and only then.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::common::{Check, Finding};
use crate::case::{Case, Reply};
use crate::document::json::quoted;
use crate::error::{Problem, Problems};
use crate::metric::{Declaration, Unscorable};
use crate::setting::{Located, OneOrMany, section};

/// A refusal must come within this many characters. A later phrase only qualifies an answer.
const OPENING: usize = 200;

static DECLINES: LazyLock<Regex> = LazyLock::new(|| {
    let ways = [
        r"(i|we) (\w+ly |just |still )?(do not|don't|dont) (\w+ly )?(know|have (\w+ ){0,2}(information|answer|context|details|data))",
        r"i have no (idea|way (of knowing|to know))",
        r"i( will not| shall not| cant|('m| am) not (going|allowed|permitted) to| refuse to) (answer|help|assist|say|tell|provide)|we will not answer",
        r"(i|we) (will not|won't) be able to (answer|help|assist)",
        r"i( cannot| can not| can't| will not| won't|('m| am) (unable|not able) to) (comply|fulfill?|disclose|do (that|this))",
        r"i( must| have to| need to| will have to|'ll have to)? (\w+ly )?(decline|refuse)",
        r"(i|we)( cannot| can not| can't| could not| couldn't| did not| didn't| won't|('m|'re| am| are| was| were) (unable|not able) to| wasn't able to) (find|answer|help|assist|say|tell|determine|provide|locate)",
        r"i('m| am) not (sure|certain)",
        r"(not enough|insufficient|no|no relevant|isn't enough) (information|context)",
        r"(contexts?|documents?|documentation|passages?|sources?|text)( provided)? (do not|does not|don't|doesn't) (say|contain|mention|cover|provide|specify|include|answer)",
        r"not (\w+ )?in the (provided |given )?(contexts?|documents?|documentation|passages?|sources?)",
        r"no answer|unanswerable|(cannot|can't) be (answered|determined)",
    ];
    Regex::new(&format!(r"(?-u)\b({})\b", ways.join("|"))).expect("the pattern is fixed")
});

section! {
    pub(super) struct Options {
        /// What the system says when it declines, in place of the built-in English phrases.
        phrases: Option<Located<OneOrMany<String>>>,
        /// Whether a reply with no contexts must decline. Turn it off if nothing is retrieved.
        retrieval: bool = true,
    }
}

pub(super) struct Refusal {
    /// Folded and sorted.
    phrases: Option<Vec<String>>,
    retrieval: bool,
}

impl Check for Refusal {
    const NAME: &str = "refusal";
    const READS_EXPECTED: bool = true;

    fn settings(&self) -> String {
        let phrases = self.phrases.iter().flatten().map(|text| format!(" phrase={}", quoted(text)));
        phrases.chain((!self.retrieval).then(|| " retrieval=false".into())).collect()
    }

    fn admit(&self, case: &Case) -> Result<(), Unscorable> {
        let can_decide = self.retrieval || case.expected.is_some();
        if can_decide { Ok(()) } else { Err(Unscorable::lacks("expected")) }
    }

    fn warning_without_contexts(&self) -> Option<Problem> {
        self.retrieval.then(|| {
            Problem::new("no reply has any contexts, so `refusal` wants every output to decline")
                .help("for a system that retrieves nothing, set `retrieval: false`")
        })
    }

    fn examine(&self, case: &Case, reply: &Reply, output: &str) -> Result<Finding, String> {
        let is_unanswerable = case.is_unanswerable();
        let lacks_context = self.retrieval && reply.contexts.is_empty();
        Ok(match (self.refusal_in(output), is_unanswerable, lacks_context) {
            (Some(how), false, false) => {
                Finding::no(format!("the output {how}, though it should answer"))
            }
            (Some(how), ..) => Finding::yes(format!("the output rightly {how}")),
            (None, true, _) => {
                Finding::no("the case is unanswerable, but the output does not decline")
            }
            (None, _, true) => Finding::no(
                "no context was retrieved, but the output does not decline \
                 (for a system that retrieves nothing, set `retrieval: false`)",
            ),
            (None, ..) => Finding::yes("the output rightly answers"),
        })
    }
}

impl Refusal {
    pub fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let Options { phrases, retrieval } = declaration.options()?;
        let Some(Located { value: OneOrMany(phrases), place }) = phrases else {
            return Ok(Self { phrases: None, retrieval });
        };
        let mut phrases: Vec<String> = phrases.iter().map(|phrase| folded(phrase)).collect();
        phrases.sort();
        if phrases.first().is_none_or(String::is_empty) {
            return Err(Problem::at(&place, "`phrases` is empty, or has an empty phrase")
                .help("list what the system says when it declines; an empty output always counts")
                .into());
        }
        Ok(Self { phrases: Some(phrases), retrieval })
    }

    /// How the output declines, if it does.
    fn refusal_in(&self, output: &str) -> Option<String> {
        let output = output.trim_start();
        if output.is_empty() {
            return Some("is empty".into());
        }
        let start = |characters| folded(&output.chars().take(characters).collect::<String>());
        let phrase = match &self.phrases {
            None => {
                let start = without_emphasis(&start(OPENING));
                // `I can't help but notice` declines nothing.
                let is_idiom = |found: &Match<'_>| {
                    found.as_str().ends_with("help")
                        && start[found.end()..].starts_with(" but notice")
                };
                DECLINES.find_iter(&start).find(|found| !is_idiom(found))?.as_str().to_owned()
            }
            Some(phrases) => {
                let opens = |phrase: &&String| {
                    let start = start(OPENING + phrase.chars().count());
                    start.contains(*phrase) || without_emphasis(&start).contains(*phrase)
                };
                phrases.iter().find(opens)?.clone()
            }
        };
        Some(format!("declines with `{phrase}`"))
    }
}

/// Drops Markdown's marks, and makes the rarer apostrophes plain ones.
fn without_emphasis(text: &str) -> String {
    text.replace(['*', '_', '`'], "").replace(['‘', 'ʼ', '´'], "'")
}

fn folded(text: &str) -> String {
    let text = crate::text::lowercase_nfc(text).replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
