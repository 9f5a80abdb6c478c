//! Rewrites a schema so that the references to its parts pass through the validator's own code.
//!
//! boon tries each branch of an `anyOf` afresh, so a recursive schema takes time and memory that grow
//! exponentially with the depth of the output. Its one way to call back is a `format`.

use serde_json::{Map, Value as Json, json};

use super::keywords::{HOLD_NAMED_SCHEMAS, HOLD_SCHEMAS};

/// The name under which the schema is compiled. Relative references are resolved against it.
pub(super) const ADDRESS: &str = "evalgate:/schema";
/// The name of the document that [`rewrite`] adds.
pub(super) const ADDED: &str = "evalgate:/added";
/// The format that counts a reference which cannot be remembered.
pub(super) const STEP: &str = "evalgate-step";

/// The keywords whose schemas apply to a member or an item of the value. Every recursion passes one.
const DESCEND: &str = "additionalItems additionalProperties contains items patternProperties \
    prefixItems properties unevaluatedItems unevaluatedProperties";
const REFER: [&str; 3] = ["$ref", "$dynamicRef", "$recursiveRef"];

pub(super) struct Rewritten {
    /// Under `fails/N`, a schema that accepts what the Nth target refuses; the whole schema is last.
    pub added: Json,
    /// How many targets are reached through a format.
    pub remembered: usize,
    /// Some references are only counted.
    pub has_steps: bool,
}

/// Sends each reference below a member or an item to one of `formats`, the same for the same target.
pub(super) fn rewrite(schema: &mut Json, formats: &[&str]) -> Rewritten {
    let is_before_2019 = schema["$schema"].as_str().is_some_and(|draft| draft.contains("draft-0"));
    // With these, what a reference means or yields depends on where it is followed from.
    let contextual = ["unevaluatedItems", "unevaluatedProperties", "$dynamicRef", "$recursiveRef"];
    let mut needs_context = false;
    each_schema(schema, Position::Root, &mut |schema, position| {
        let has_id = ["$id", "id"].iter().any(|&key| schema.get(key).is_some_and(Json::is_string));
        needs_context |= (has_id && position != Position::Root)
            || contextual.iter().any(|&key| schema.contains_key(key));
    });
    let (mut targets, mut has_steps) = (Vec::<String>::new(), false);
    each_schema(schema, Position::Root, &mut |schema, position| {
        for keyword in REFER.into_iter().filter(|_| position == Position::Below) {
            let Some(Json::String(target)) = schema.get_mut(keyword) else { continue };
            let number = targets.iter().position(|known| known == target).unwrap_or(targets.len());
            if !needs_context && target.starts_with('#') && number < formats.len() {
                let target = std::mem::replace(target, format!("{ADDED}#/formats/{number}"));
                targets.extend((number == targets.len()).then_some(target));
            } else if !is_before_2019 {
                // In older drafts a `$ref` silences the keywords beside it, so it cannot be moved.
                let counted =
                    json!({"allOf": [{"format": STEP}, {keyword: schema.remove(keyword)}]});
                if let Json::Array(all) = schema.entry("allOf").or_insert(json!([])) {
                    all.push(counted);
                }
                has_steps = true;
            }
        }
    });
    let remembered = targets.len();
    let fails = targets.iter().map(String::as_str).chain([""]);
    let added = json!({
        "formats": formats[..remembered].iter().map(|name| json!({"format": name})).collect::<Json>(),
        "fails": fails.map(|to| json!({"not": {"$ref": format!("{ADDRESS}{to}")}})).collect::<Json>(),
    });
    Rewritten { added, remembered, has_steps }
}

/// The most branches of one `anyOf` or `oneOf` that may each go through the same members or items.
pub(super) fn widest_choice(schema: &mut Json) -> usize {
    let goes_deeper = |branch: &&Json| {
        DESCEND
            .split(' ')
            .chain(REFER)
            .chain(["allOf"])
            .any(|keyword| branch.get(keyword).is_some())
    };
    let mut widest = 1;
    each_schema(schema, Position::Root, &mut |schema, _| {
        for branches in ["anyOf", "oneOf"].iter().filter_map(|&key| schema.get(key)?.as_array()) {
            widest = widest.max(branches.iter().filter(goes_deeper).count());
        }
    });
    widest
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Root,
    /// It applies to the same value as the root or a definition does.
    Beside,
    /// It applies to a member or an item.
    Below,
}

/// Visits each schema after those inside it, so that what `visit` adds is not visited.
fn each_schema(
    schema: &mut Json,
    position: Position,
    visit: &mut dyn FnMut(&mut Map<String, Json>, Position),
) {
    let schema = match schema {
        Json::Array(list) => {
            return list.iter_mut().for_each(|it| each_schema(it, position, visit));
        }
        Json::Object(schema) => schema,
        _ => return,
    };
    for (keyword, inner) in schema.iter_mut() {
        let is_in = |keywords: &str| keywords.split(' ').any(|known| known == keyword);
        let is_below =
            is_in(DESCEND) || (position == Position::Below && !is_in("$defs definitions"));
        let position = if is_below { Position::Below } else { Position::Beside };
        match inner {
            Json::Object(named) if is_in(HOLD_NAMED_SCHEMAS) => {
                named.values_mut().for_each(|it| each_schema(it, position, visit));
            }
            _ if is_in(HOLD_SCHEMAS) => each_schema(inner, position, visit),
            _ => {}
        }
    }
    visit(schema, position);
}
