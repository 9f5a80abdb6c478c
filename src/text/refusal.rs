//! The phrases with which an output declines.

use std::sync::LazyLock;

use regex::{Match, Regex};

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

/// The phrase with which `output` declines: one of `phrases`, which are [`folded`], or without those
/// a built-in English one.
pub(crate) fn phrase_in(output: &str, phrases: Option<&[String]>) -> Option<String> {
    let start = |characters| folded(super::opening(output, characters));
    let Some(phrases) = phrases else {
        let start = without_emphasis(&start(OPENING));
        // `I can't help but notice` declines nothing.
        let is_idiom = |found: &Match<'_>| {
            found.as_str().ends_with("help") && start[found.end()..].starts_with(" but notice")
        };
        return Some(DECLINES.find_iter(&start).find(|found| !is_idiom(found))?.as_str().into());
    };
    let opens = |phrase: &&String| {
        let start = start(OPENING + phrase.chars().count());
        start.contains(*phrase) || without_emphasis(&start).contains(*phrase)
    };
    phrases.iter().find(opens).cloned()
}

/// Drops Markdown's marks, and makes the rarer apostrophes plain ones.
fn without_emphasis(text: &str) -> String {
    text.replace(['*', '_', '`'], "").replace(['‘', 'ʼ', '´'], "'")
}

pub(crate) fn folded(text: &str) -> String {
    let text = super::lowercase_nfc(text).replace('’', "'");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
