//! The JSON Schema of a suite.

use super::assertions;
use super::keys::TOP_KEYS;
use crate::gate::Regression;
use crate::setting::{Schema, map_schema, schema};
use crate::targets::DeclaredTarget;

pub(crate) fn json_schema() -> Schema {
    let mut suite = map_schema(TOP_KEYS);
    suite["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    suite["title"] = "evalgate suite".into();
    suite["type"] = "object".into();
    suite["$defs"] = schema!({"target": DeclaredTarget::definition(), "regression": Regression::definition(), "assert": assertions::definition()});
    allow_files(&mut suite);
    suite["$defs"]["file"] = schema!({
        "type": "object",
        "properties": {"$file": {"type": "string", "description": "A path, relative to the suite."}},
        "required": ["$file"],
        "additionalProperties": false,
    });
    suite
}

/// Offers `{$file: …}` under the keys whose values people keep in files.
fn allow_files(schema: &mut Schema) {
    const KEYS: &str = "assert content messages params prompt rubric system tools value";
    match schema {
        Schema::Array(items) => items.iter_mut().for_each(allow_files),
        Schema::Object(members) => members.values_mut().for_each(allow_files),
        _ => {}
    }
    let properties = schema.get_mut("properties").and_then(Schema::as_object_mut);
    for (_, value) in
        properties.into_iter().flatten().filter(|it| KEYS.split(' ').any(|key| key == it.0))
    {
        let about = value.as_object_mut().and_then(|it| it.remove("description"));
        *value = schema!({"anyOf": [value, {"$ref": "#/$defs/file"}]});
        about.into_iter().for_each(|about| value["description"] = about);
    }
}
