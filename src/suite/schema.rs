//! The JSON Schema of a suite.

use super::keys::TOP_KEYS;
use crate::gate::Regression;
use crate::setting::{Schema, map_schema, schema};
use crate::target::DeclaredTarget;

pub(crate) fn json_schema() -> Schema {
    let mut suite = map_schema(TOP_KEYS);
    suite["$schema"] = "https://json-schema.org/draft/2020-12/schema".into();
    suite["title"] = "evalgate suite".into();
    suite["type"] = "object".into();
    suite["required"] = schema!(["metrics"]);
    suite["$defs"] =
        schema!({"target": DeclaredTarget::definition(), "regression": Regression::definition()});
    suite
}
