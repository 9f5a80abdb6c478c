//! Items for `assert` that may tell a good reply from its mutant. Each list has the best first.

use std::collections::HashSet;

use regex::regex;

use crate::case::{Case, Reply, ToolCall};
use crate::document::fence::CodeBlock;
use crate::document::{Entry, Node, Scalar, Value, json};
use crate::error::Place;
use crate::mutant::{Kind, is_open};
use crate::order::Order;
use crate::text::{is_among, sentences};

/// Each candidate is loaded and scored, so only this many of a sort are tried.
const MOST_TRIED: usize = 6;
/// Each word or number is looked for in the whole mutant, so only this many are read.
const MOST_READ: usize = 300;
/// A longer text could be worded otherwise.
const MOST_WORDS_OF_A_FACT: usize = 4;

/// Returns assertions on what any right reply has: its calls, its values, a number or a name.
pub(super) fn facts(case: &Case, good: &Reply, mutant: &Reply) -> Vec<String> {
    let (text, spoiled) = (text_of(good), text_of(mutant));
    let mut items = match structured(text) {
        _ if text == spoiled => Vec::new(),
        Some(value) => of_json(&value),
        None => of_text(case, text, spoiled),
    };
    if good.tool_calls != mutant.tool_calls {
        items.extend(of_calls(&good.tool_calls, &mutant.tool_calls));
    }
    items
}

/// Returns assertions on the length or the wording of the present reply.
pub(super) fn wordings(kind: Kind, case: &Case, good: &[Reply], mutant: &Reply) -> Vec<String> {
    let [words, spoiled] =
        [&good[0], mutant].map(|it| Vec::from_iter(text_of(it).split_whitespace()));
    let mut items = Vec::new();
    if matches!(kind, Kind::Empty | Kind::Truncate) {
        let fewest = good.iter().map(|it| text_of(it).split_whitespace().count()).min();
        items.push(format!("min_words: {}", fewest.unwrap_or(0).div_ceil(2)));
    }
    if !matches!(kind, Kind::Negate | Kind::Number) {
        // A word of the question names the subject, and a long one is seldom filler.
        let input = case.input.text().to_lowercase();
        let mut lacking: Vec<&str> = words.iter().take(MOST_READ).map(|word| bare(word)).collect();
        lacking.retain(|word| word.len() > 3 && !text_of(mutant).contains(word));
        let is_subject = |word: &str| word.len() > 5 && input.contains(&word.to_lowercase());
        lacking.order_by_key(|word| (!is_subject(word), usize::MAX - word.len()));
        items.extend(lacking.into_iter().take(MOST_TRIED).map(contains));
    }
    let change = words.iter().zip(&spoiled).take_while(|(a, b)| a == b).count();
    for (before, after) in [(1, 2), (1, 1), (2, 3)] {
        let around = &words[change.saturating_sub(before)..words.len().min(change + after)];
        items.push(contains(bare(&around.join(" "))));
    }
    items
}

/// Asks a judge for a sentence that the mutant lacks: the first with a number, or else the longest.
pub(super) fn rubric(good: &Reply, mutant: &Reply) -> Option<String> {
    const LONGEST: usize = 240;
    let text = Some(text_of(good)).filter(|text| structured(text).is_none())?;
    let kept: HashSet<_> = sentences(text_of(mutant)).into_iter().collect();
    let mut lost = sentences(text);
    lost.retain(|it| it.len() <= LONGEST && !kept.contains(it));
    let with_number = lost.iter().find(|it| it.contains(char::is_numeric));
    let lost = with_number.or(lost.iter().max_by_key(|it| it.len()))?;
    // Double braces would be a placeholder.
    (!lost.contains("{{"))
        .then(|| format!("rubric: {}", scalar(&format!("Says in any words: {lost}"))))
}

fn text_of(reply: &Reply) -> &str {
    reply.output.as_deref().unwrap_or_default()
}

fn structured(text: &str) -> Option<Node> {
    let block = CodeBlock::only_in(text).filter(|block| block.is_alone);
    let value = json::try_parse(block.map_or(text, |it| it.body), &Place::file("")).ok()?;
    matches!(value.value, Value::Map(_) | Value::List(_)).then_some(value)
}

fn of_text(case: &Case, text: &str, spoiled: &str) -> Vec<String> {
    const UNITS: &str = "second minute hour day week month year percent euro dollar pound cent \
        kg km cm mile meter metre am pm GB MB";
    // A date or a phone number is one fact, and the number of a list's item is none.
    let number = regex!(
        r"(?m)^[ #*]*[0-9]{1,2}[.)] |([$€£]?(?-u:\b)[0-9]+(?:[.,:/-][0-9]+)*%?)(?: ([A-Za-z]+))?"
    );
    let fact = |found: regex::Captures<'_>| {
        let has_unit =
            found.get(2).is_some_and(|it| is_among(UNITS, it.as_str().trim_end_matches('s')));
        Some(&text[found.get(if has_unit { 0 } else { 1 })?.range()])
    };
    let mut numbers = Vec::from_iter(number.captures_iter(text).filter_map(fact));
    // A wrong reply may well have a lone digit too.
    numbers.order_by_key(|it| it.len() == 1);
    let in_words = regex!(
        r"\b(?:[Tt]wo|[Tt]hree|[Ff]our|[Ff]ive|[Ss]ix|[Ss]even|[Ee]ight|[Nn]ine|[Tt]en) [a-z]+"
    );
    numbers.extend(in_words.find_iter(text).map(|it| it.as_str()));
    // A capital that starts no sentence starts a name.
    let name = regex!(r"[a-z,] ([A-Z][a-z][A-Za-z]+(?: [A-Z][a-z]+)?)");
    let names = name.captures_iter(text).filter_map(|it| Some(it.get(1)?.as_str())).collect();
    let whole = Some(bare(text)).filter(|it| it.split_whitespace().nth(2).is_none());
    let answers = case.answers().iter().map(String::as_str).chain(whole);
    let answers = answers.filter(|answer| is_short(answer)).collect();
    let lacking = |facts: Vec<&str>| -> Vec<String> {
        let (gone, kept): (Vec<_>, Vec<_>) =
            facts.into_iter().take(MOST_READ).partition(|it| !spoiled.contains(it));
        // `14` is gone from a mutant that has `140`, which only the check itself can tell.
        gone.into_iter().chain(kept.into_iter().take(1)).take(MOST_TRIED).map(contains).collect()
    };
    [numbers, answers, names].into_iter().flat_map(lacking).collect()
}

fn of_json(value: &Node) -> Vec<String> {
    let mut patterns = parts_of(value);
    // An item of a list is matched by its place, which only the whole list gives.
    patterns.extend(
        value.items().iter().take(1).flat_map(parts_of).map(|it| format!("{{$some: {it}}}")),
    );
    patterns.push(flow(value));
    patterns.iter().map(|pattern| format!("json: {{value: {pattern}}}")).collect()
}

fn of_calls(calls: &[ToolCall], spoiled: &[ToolCall]) -> Vec<String> {
    let names: Vec<String> = calls.iter().map(|call| scalar(call.name())).collect();
    let patterns: Vec<Vec<String>> = calls
        .iter()
        .map(|call| call.parsed().map(|it| parts_of(&it)).unwrap_or_default())
        .collect();
    let with = |name: &String, pattern: &String| format!("{{name: {name}, arguments: {pattern}}}");
    let all = names
        .iter()
        .zip(&patterns)
        .map(|(name, it)| it.first().map_or(name.clone(), |it| with(name, it)));
    let all = Vec::from_iter(all).join(", ");
    let mut items = vec![
        format!("tool_calls: [{}]", names.join(", ")),
        format!("tool_calls: {{value: [{all}], arguments: subset}}"),
    ];
    // The rest allow for good replies that differ in their calls.
    let added = spoiled.iter().filter(|it| calls.iter().all(|call| call.name() != it.name()));
    items.extend(added.map(|call| format!("not_tool_calls: [{}]", scalar(call.name()))));
    for (name, patterns) in names.iter().zip(&patterns).take(MOST_TRIED) {
        let calls = [name.clone()].into_iter().chain(patterns.iter().map(|it| with(name, it)));
        items.extend(
            calls.map(|it| {
                format!("tool_calls: {{value: [{it}], arguments: subset, extra: allow}}")
            }),
        );
    }
    items
}

/// Patterns for a map: all its keys that hold facts, and then each key alone.
fn parts_of(map: &Node) -> Vec<String> {
    let entries = map.entries().iter().filter(|it| !is_open(&it.key));
    let (facts, others): (Vec<_>, Vec<_>) = entries.partition(|it| is_fact(&it.node));
    let together = (facts.len() > 1).then(|| flow_map(facts.iter().copied()));
    let alone = facts.iter().chain(&others).take(MOST_TRIED).map(|&entry| flow_map([entry]));
    together.into_iter().chain(alone).collect()
}

fn is_fact(node: &Node) -> bool {
    node.as_str().is_none_or(is_short) && node.children().all(is_fact)
}

fn is_short(text: &str) -> bool {
    const LONGEST: usize = 40;
    text.len() <= LONGEST && text.split_whitespace().count() <= MOST_WORDS_OF_A_FACT
}

fn bare(words: &str) -> &str {
    words.trim_matches(|it: char| !it.is_alphanumeric())
}

fn contains(text: &str) -> String {
    format!("contains: {}", scalar(text))
}

/// Writes a value as YAML on one line, which is also its pattern.
fn flow(node: &Node) -> String {
    match &node.value {
        Value::Null => "null".into(),
        Value::Scalar(text, Scalar::Text) => scalar(text),
        Value::Scalar(text, _) => text.clone(),
        Value::List(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", ")),
        Value::Map(entries) => flow_map(entries),
    }
}

fn flow_map<'a>(entries: impl IntoIterator<Item = &'a Entry>) -> String {
    let pair = |Entry { key, node, .. }: &Entry| format!("{}: {}", scalar(key), flow(node));
    format!("{{{}}}", Vec::from_iter(entries.into_iter().map(pair)).join(", "))
}

/// A text is quoted unless it is plain words, in a list in brackets too.
fn scalar(text: &str) -> String {
    let is_plain =
        regex!(r"^(?:[0-9]+ )?[A-Za-z][A-Za-z0-9_]*(?:[ .-][A-Za-z0-9_]+)*$").is_match(text);
    let is_keyword = is_among("true false null yes no on off y n", &text.to_lowercase());
    if is_plain && !is_keyword { text.into() } else { json::quoted(text) }
}
