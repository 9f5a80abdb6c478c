//! An assertion that only its own language can decide, as a `command` check.

use regex::regex;

use super::config::{self, Config, number_at, printed};
use super::omissions::Why;
use super::program::Adapter;
use super::secrets::{refuse_key, without_secrets};
use crate::client::template::escaped;
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::dataset::promptfoo::{Check, texts};
use crate::document::{Node, Value};

/// Whether this part of a config has an assertion or a transform in a programming language.
pub(super) fn has_code(node: &Node) -> bool {
    node.text_at("type").is_some_and(|kind| language(kind).is_some())
        || transform(node).is_some()
        || node.entries().iter().any(|it| it.key != "vars" && has_code(&it.node))
        || node.items().iter().any(has_code)
}

pub(super) fn transform(options: &Node) -> Option<&str> {
    options.text_at("transform").or_else(|| options.text_at("postprocess"))
}

pub(super) fn language(kind: &str) -> Option<Adapter> {
    match kind.trim_start_matches("not-") {
        "javascript" => Some(Adapter::Node),
        "python" => Some(Adapter::Python),
        _ => None,
    }
}

/// Whether the adapter for Node.js knows this check of a text.
pub(super) fn is_of_text(assertion: &Node) -> bool {
    let value = assertion.get("value");
    match assertion.text_at("type").unwrap_or_default().trim_start_matches("not-") {
        "is-json" => value.is_none(),
        "equals" => value.is_some_and(|it| matches!(it.value, Value::Scalar(..))),
        kind => regex!("^(i?contains(-any|-all)?|starts-with|regex)$").is_match(kind),
    }
}

/// `value` is the assertion's own, with its variables filled in. If `is_json`, the output is parsed.
pub(super) fn check(
    assertion: &Node,
    value: &Node,
    transforms: &[&str],
    is_json: bool,
    config: &Config,
) -> Result<(Adapter, Check), Why> {
    let kind = assertion.text_at("type").unwrap_or_default();
    let adapter = language(kind).unwrap_or(Adapter::Node);
    let is_list = kind.ends_with("-any") || kind.ends_with("-all");
    let value = if is_list { Yaml::from(texts(value)?).json() } else { printed(value) };
    if value.is_empty() && !kind.ends_with("is-json") {
        return Err("its `value` is empty".into());
    } else if adapter == Adapter::Python && !transforms.is_empty() {
        return Err("its `transform` is JavaScript; put that step in the Python".into());
    }
    let mut options = Map::default();
    options.set_unless_empty("transforms", transforms.to_vec());
    if is_json {
        options.set("isJson", Yaml::bare(true));
    }
    if let Some(threshold) = number_at(assertion, "threshold") {
        options.set("threshold", Yaml::bare(threshold));
    }
    if let Some(settings) = assertion.get("config") {
        if without_secrets(settings, &mut |_, _| String::new()) != *settings {
            return Err("its `config` holds a key; have it read that from the environment".into());
        }
        options.set("config", settings);
    }
    let mut argv = adapter.argv(kind, &value, options, config)?;
    let own = language(kind).map(|_| value.as_str());
    for code in own.iter().chain(transforms) {
        argv.extend(file_of(code, adapter, config)?);
    }
    let argv: Vec<String> = argv.iter().map(|word| escaped(word)).collect();
    Ok((adapter, Check::new("command", argv)))
}

/// Refuses code that the adapter cannot run. A check names its file, so that an edit to it needs approval.
fn file_of(code: &str, adapter: Adapter, config: &Config) -> Result<Option<String>, Why> {
    let path = code.strip_prefix("file://").and_then(|it| it.split(':').next());
    let file = path.map(|path| config.folder.join(path.trim_start_matches("./")));
    let is_known = path.is_none_or(|it| Adapter::of(it).is_some_and(|(its, _)| its == adapter));
    if !is_known || code.starts_with("package:") {
        return Err("its code must be inline, or in a local JavaScript or Python file that matches its `type`".into());
    }
    refuse_key(code)?;
    let source = file.as_deref().map_or(Ok(code.into()), config::text)?;
    let unknown = regex!(r"\b(?:context|ctx)(?:\.get)?\W{1,3}(prompt|provider|logProbs|trace)\b");
    match unknown.captures(&source) {
        Some(found) => Err(format!("it reads `context.{}`, which a check is not given", &found[1])),
        None => Ok(file.map(|file| config.path_in_suite(&file))),
    }
}

/// The JSON pointer that takes what code like `json.choices[0]?.text` does, which begins with `start`.
pub(super) fn pointer(code: &str, start: &str) -> Option<String> {
    let step = regex!(r#"^(?:\??\.([A-Za-z_$][\w$]*)|(?:\?\.)?\[(\d+|'[^'\\]*'|"[^"\\]*")\])"#);
    let (mut pointer, mut rest) =
        (String::new(), code.trim().trim_end_matches(';').strip_prefix(start)?);
    while !rest.is_empty() {
        let (whole, [key]) = step.captures(rest)?.extract();
        // `length` is no key of the JSON.
        let key = Some(key.trim_matches(['\'', '"'])).filter(|key| *key != "length")?;
        pointer += &format!("/{}", key.replace('~', "~0").replace('/', "~1"));
        rest = &rest[whole.len()..];
    }
    Some(pointer)
}
