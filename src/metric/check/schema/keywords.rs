//! Keywords that JSON Schema does not have. A validator ignores them, so `requried`
//! would silently check nothing.

use crate::document::{Entry, Node};
use crate::error::{Problem, Problems, nearest};
use crate::text::is_among;

/// Drafts 4 to 2020-12, by what a keyword holds.
pub(super) const HOLD_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema \
    else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";
pub(super) const HOLD_NAMED_SCHEMAS: &str =
    "$defs definitions dependencies dependentSchemas patternProperties properties";
const CONSTRAINTS: &str = "$dynamicRef $recursiveRef $ref $schema const dependentRequired enum \
    exclusiveMaximum exclusiveMinimum format maxContains maxItems maxLength maxProperties maximum \
    minContains minItems minLength minProperties minimum multipleOf pattern required type uniqueItems";
/// These check nothing themselves, so a slip in one loses nothing.
const ANNOTATIONS: &str = "$anchor $comment $dynamicAnchor $id $recursiveAnchor $vocabulary \
    contentEncoding contentMediaType default deprecated description examples id readOnly title writeOnly";

/// Reports each unknown keyword in `schema` that was meant to check something. Any other may be a
/// vendor's, like `nullable`, and gets a warning unless it starts with `x-`.
pub(super) fn check(schema: &Node, problems: &mut Problems, warnings: &mut Vec<Problem>) {
    schema.items().iter().for_each(|schema| check(schema, problems, warnings));
    for Entry { key, place, node } in schema.entries() {
        let is_in = |keywords| is_among(keywords, key);
        if is_in(HOLD_SCHEMAS) {
            check(node, problems, warnings);
        } else if is_in(HOLD_NAMED_SCHEMAS) {
            node.entries().iter().for_each(|named| check(&named.node, problems, warnings));
        } else if !is_in(CONSTRAINTS) && !is_in(ANNOTATIONS) && !key.starts_with("x-") {
            let all = [HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, CONSTRAINTS, ANNOTATIONS];
            let meant = nearest(key, all.into_iter().flat_map(|words| words.split(' ')));
            let is_annotation = meant.is_some_and(|meant| is_among(ANNOTATIONS, meant));
            let unknown = Problem::at(
                place,
                format!("`{key}` is not a JSON Schema keyword, so it checks nothing"),
            );
            match meant {
                _ if is_annotation => {}
                Some("$schema") if node.get("type").is_some() => {
                    problems.push(unknown.help("give only the value of this key as the schema"));
                }
                Some(meant) => problems.push(unknown.help(format!(
                    "did you mean `{meant}`? A keyword of your own starts with `x-`"
                ))),
                None if node.get("type").is_some() => {
                    problems.push(unknown.help("put a field of the output under `properties`"));
                }
                None => warnings.push(unknown.help("remove it, or start it with `x-`")),
            }
        }
    }
}
