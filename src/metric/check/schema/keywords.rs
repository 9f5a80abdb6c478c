//! Warnings for keywords that JSON Schema does not have. A validator ignores them, so `requried`
//! would silently check nothing.

use crate::document::{Node, Value};
use crate::error::{Problem, nearest};

/// Drafts 4 to 2020-12, by what a keyword holds.
pub(super) const HOLD_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema \
    else if items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";
pub(super) const HOLD_NAMED_SCHEMAS: &str =
    "$defs definitions dependencies dependentSchemas patternProperties properties";
const HOLD_VALUES: &str = "$anchor $comment $dynamicAnchor $dynamicRef $id $recursiveAnchor \
    $recursiveRef $ref $schema $vocabulary const contentEncoding contentMediaType default \
    dependentRequired deprecated description enum examples exclusiveMaximum exclusiveMinimum format \
    id maxContains maxItems maxLength maxProperties maximum minContains minItems minLength \
    minProperties minimum multipleOf pattern readOnly required title type uniqueItems writeOnly";

/// A warning for each unknown keyword in `schema`, apart from `x-` extensions.
pub(super) fn unknown(schema: &Node) -> Vec<Problem> {
    if let Value::List(schemas) = &schema.value {
        return schemas.iter().flat_map(unknown).collect();
    }
    let mut warnings = Vec::new();
    for entry in schema.entries() {
        let is_in = |keywords: &str| keywords.split(' ').any(|keyword| keyword == entry.key);
        if is_in(HOLD_SCHEMAS) {
            warnings.extend(unknown(&entry.node));
        } else if is_in(HOLD_NAMED_SCHEMAS) {
            warnings.extend(entry.node.entries().iter().flat_map(|named| unknown(&named.node)));
        } else if !is_in(HOLD_VALUES) && !entry.key.starts_with("x-") {
            let all = [HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, HOLD_VALUES].map(|words| words.split(' '));
            let help = match nearest(&entry.key, all.into_iter().flatten()) {
                Some(keyword) => format!("did you mean `{keyword}`?"),
                None => "put a field of the output under `properties`".into(),
            };
            let message =
                format!("`{}` is not a JSON Schema keyword, so it checks nothing", entry.key);
            warnings.push(Problem::at(&entry.place, message).help(help));
        }
    }
    warnings
}
