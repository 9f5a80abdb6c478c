//! The one-line JavaScript that has a counterpart among evalgate's assertions. None of it is run.

use std::sync::LazyLock;

use regex::{Regex, regex};

use super::checks::{Check, LetterCase};
use super::yaml::{Map, Yaml};

/// A string without escapes, with its quotes.
const STRING: &str = r#"'[^'\\]*'|"[^"\\]*""#;

fn pattern(source: &str) -> Regex {
    Regex::new(&source.replace("STRING", STRING)).expect("the pattern is valid")
}

fn unquoted(string: &str) -> &str {
    &string[1..string.len() - 1]
}

/// The keys and indices of code like `json.choices[0]?.text`, which starts with `start`.
pub(crate) fn accessors(code: &str, start: &str) -> Option<Vec<String>> {
    static STEP: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\??\.([A-Za-z_$][\w$]*)|(?:\?\.)?\[(\d+|STRING)\])"));
    let (mut keys, mut rest) = (Vec::new(), code.trim().trim_end_matches(';').strip_prefix(start)?);
    while !rest.is_empty() {
        let (whole, [key]) = STEP.captures(rest)?.extract();
        // `length` is no key of the JSON.
        keys.push(Some(key.trim_matches(['\'', '"'])).filter(|key| *key != "length")?.to_owned());
        rest = &rest[whole.len()..];
    }
    Some(keys)
}

/// Checks that all hold when `code` is true: terms that are joined by `&&` and `||`, with no brackets.
pub(crate) fn checks(code: &str) -> Option<Vec<Check>> {
    let code = code.trim().trim_end_matches(';');
    let code = code.strip_prefix("return ").unwrap_or(code);
    let code = code.strip_suffix("? 1 : 0").unwrap_or(code);
    // An operator inside a string cuts its term in two, and neither half is then understood.
    let all = |code: &str| Some(code.split("&&").map(term).collect::<Option<Vec<_>>>()?.concat());
    let mut alternatives = code.split("||").map(all).collect::<Option<Vec<_>>>()?;
    if alternatives.len() == 1 {
        return alternatives.pop();
    }
    let single = |mut checks: Vec<Check>| checks.pop().filter(|_| checks.is_empty());
    Some(vec![Check::any_of(alternatives.into_iter().map(single).collect::<Option<_>>()?).ok()?])
}

fn term(code: &str) -> Option<Vec<Check>> {
    let code = code.trim();
    match code.strip_prefix('!') {
        Some(rest) => Some(vec![call(rest)?.negated()]),
        None => {
            call(code).or_else(|| length(code)).map(|check| vec![check]).or_else(|| field(code))
        }
    }
}

/// `output.includes('a')` and its like, or `/a/i.test(output)`.
fn call(code: &str) -> Option<Check> {
    static METHOD: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^output(\.toLowerCase\(\)|)\.(includes|startsWith|endsWith)\((STRING)\)$")
    });
    let test = regex!(r"^/((?:[^/\\]|\\.)+)/([gims]*)\.test\(output\)$");
    if let Some((_, [source, flags])) = test.captures(code).map(|found| found.extract()) {
        return Check::regex(source, flags).ok();
    }
    let (_, [lowered, method, text]) = METHOD.captures(code)?.extract();
    let text = unquoted(text);
    let case = match lowered {
        "" => LetterCase::Counts,
        _ => (text.to_lowercase() == text).then_some(LetterCase::Ignored)?,
    };
    match method {
        "includes" => Check::contains(text, case).ok(),
        _ if text.is_empty() || text.trim() != text => None,
        "startsWith" => Some(Check::of_text("starts_with", text, case)),
        _ => Some(Check::of_text("ends_with", text, case)),
    }
}

/// `output.length < 280`
fn length(code: &str) -> Option<Check> {
    let length = regex!(r"^output\.length *([<>]=?) *(\d{1,5})$");
    let (_, [operator, limit]) = length.captures(code)?.extract();
    let least = limit.parse::<usize>().ok()? + usize::from([">", "<="].contains(&operator));
    let is_that_long = Check::regex(&format!("^.{{{least}}}"), "s").ok().filter(|_| least > 0)?;
    Some(if operator.starts_with('<') { is_that_long.negated() } else { is_that_long })
}

/// `JSON.parse(output).a.b === 'c'`
fn field(code: &str) -> Option<Vec<Check>> {
    static EQUAL: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(\S+) *=== *(STRING|true|false|null|-?\d+(?:\.\d+)?)$"));
    let (_, [left, literal]) = EQUAL.captures(code)?.extract();
    let is_key = |key: &String| !key.starts_with(|it: char| it.is_ascii_digit() || it == '$');
    let keys = accessors(left, "JSON.parse(output)")
        .filter(|keys| !keys.is_empty() && keys.iter().all(is_key))?;
    let value = if literal.starts_with(['\'', '"']) {
        unquoted(literal).into()
    } else {
        Yaml::bare(literal)
    };
    let shape = keys.iter().rev().fold(value, |inner, key| Map::of(key, inner).into());
    // `json` alone would also read JSON in a code fence.
    Some(vec![Check::bare("is_json"), Check::new("json", Map::of("value", shape))])
}
