//! The JSON Schema of `assert`, from the registry.

use serde_json::Map;

use super::build::{ANY_OF, NOT, keys_with};
use super::item::AssertList;
use crate::metric::{ASSERTIONS, Cutoff, PREFERENCE};
use crate::setting::{Schema, Setting, map_schema, schema};
use crate::suite::metrics::{Range, Resolved, kinds, main_key};

/// Items nest, so the schema of an [`AssertList`] is a `$ref` to this.
pub(in crate::suite) fn definition() -> Schema {
    let (mut names, mut patterns) = (Map::new(), Map::new());
    let placeholder = schema!({"type": "string", "pattern": "[{][{]"});
    for kind in kinds().filter(|&kind| {
        ![ASSERTIONS, PREFERENCE].contains(&kind.name) && !Resolved::BuiltIn(kind).is_of_repeats()
    }) {
        let option = |key: &str| {
            let of_metric =
                format!("#/properties/metrics/$defs/{}/anyOf/1/properties/{key}", kind.name);
            schema!({"$ref": of_metric})
        };
        let mut options = map_schema(&keys_with(Range::of(kind.name), kind.options));
        let main = main_key(kind.options);
        for (key, described) in options["properties"].as_object_mut().into_iter().flatten() {
            if main == Some(key.as_str()) {
                *described = schema!({"anyOf": [option(key), placeholder]});
            } else if key != "value" {
                *described = option(key);
            }
        }
        let value = main.map_or(schema!(true), |key| options["properties"][key].clone());
        let bare = schema!({"allOf": [{"not": {"type": "object"}}, value]});
        let forms = [options, bare, schema!({"$ref": "#/$defs/file"})];
        let described = schema!({"description": kind.about, "anyOf": forms});
        names.insert(kind.name.into(), described);
        let cutoff = if kind.cutoff == Cutoff::Never { "" } else { "(@[1-9][0-9]*)?" };
        let same = format!("#/$defs/assert/$defs/item/properties/{}", kind.name);
        patterns.insert(format!("^({NOT})?{}{cutoff}$", kind.name), schema!({"$ref": same}));
    }
    let mut any_of = AssertList::schema();
    any_of["description"] = "Holds if one of these assertions does.".into();
    names.insert(ANY_OF.into(), any_of);
    patterns.insert(format!("^{NOT}{ANY_OF}$"), AssertList::schema());
    // Any other name may be one that a harness registers.
    let item = schema!({
        "type": ["string", "object"],
        "properties": names,
        "patternProperties": patterns,
        "minProperties": 1,
        "maxProperties": 1,
    });
    let one = schema!({"$ref": "#/$defs/assert/$defs/item"});
    schema!({"$defs": {"item": item}, "anyOf": [{"type": "array", "items": one, "minItems": 1}, one]})
}
