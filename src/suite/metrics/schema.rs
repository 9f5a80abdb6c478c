//! The JSON Schema of `metrics`, from the registry.

use serde_json::Map;

use super::names::kinds;
use super::{BudgetKeys, ScoreKeys, ShareLimits, SharedKeys, UnboundedLimits};
use crate::metric::{Cutoff, GAUGES};
use crate::scorer;
use crate::setting::{Key, Positive, Schema, Section, Setting, Share, map_schema, schema};

const CUTOFF: &str = "@[1-9][0-9]*";

pub(super) fn of_metrics() -> Schema {
    let described = |about: &str, threshold: Schema, sections: &[&[Key]]| schema!({"description": about, "anyOf": [threshold, map_schema(sections)]});
    let (mut properties, mut patterns) = (Map::new(), Map::new());
    // For each kind: the names that stand for it, and where its options are described.
    let mut spellings: Vec<(String, String)> = Vec::new();
    let mut definitions = Map::new();
    let mut define = |name: &str, cutoff: Cutoff, options: Schema| {
        let pointer = format!("#/properties/metrics/$defs/{name}");
        definitions.insert(name.into(), options);
        properties.insert(
            name.into(),
            if cutoff == Cutoff::Required { false.into() } else { schema!({"$ref": pointer}) },
        );
        if cutoff != Cutoff::Never {
            patterns.insert(format!("^{name}{CUTOFF}$"), schema!({"$ref": pointer}));
        }
        let pattern = if cutoff == Cutoff::Never {
            format!("^{name}$")
        } else {
            format!("^{name}({CUTOFF})?$")
        };
        spellings.push((pattern, pointer));
    };
    for kind in kinds() {
        let (threshold, limits) = if scorer::is_unbounded(kind.name) {
            (Positive::schema(), UnboundedLimits::KEYS)
        } else {
            (Share::schema(), ShareLimits::KEYS)
        };
        let sections = [&[SharedKeys::KEYS, limits, ScoreKeys::KEYS], kind.options].concat();
        define(kind.name, kind.cutoff, described(kind.about, threshold, &sections));
    }
    for gauge in GAUGES {
        let sections = [SharedKeys::KEYS, BudgetKeys::KEYS, gauge.options];
        define(gauge.name, Cutoff::Never, described(gauge.about, Positive::schema(), &sections));
    }

    let when_it_uses = |(pattern, pointer): &(String, String)| {
        let condition = schema!({"type": "object", "required": ["use"], "properties": {"use": {"type": "string", "pattern": pattern}}});
        schema!({"if": condition, "then": {"$ref": pointer}})
    };
    definitions.insert(
        "second_name".into(),
        schema!({"allOf": spellings.iter().map(when_it_uses).collect::<Vec<_>>()}),
    );
    let second_name = "#/properties/metrics/$defs/second_name";
    // A name without `@` may be one that a harness registers. With `@`, it has to say what it uses.
    patterns.insert("^[^@]*$".into(), schema!({"$ref": second_name}));
    let map = schema!({
        "type": "object",
        "properties": properties,
        "patternProperties": patterns,
        "additionalProperties": {"type": "object", "required": ["use"], "$ref": second_name},
    });
    let with_cutoff = kinds().filter(|kind| kind.cutoff != Cutoff::Never).map(|kind| kind.name);
    let pattern = format!("^([^@]+|({}){CUTOFF})$", with_cutoff.collect::<Vec<_>>().join("|"));
    definitions.insert("map".into(), map);
    let (name, map) = (
        schema!({"type": "string", "pattern": pattern}),
        schema!({"$ref": "#/properties/metrics/$defs/map"}),
    );
    schema!({"$defs": definitions, "anyOf": [map, name, {"type": "array", "items": {"anyOf": [name, map]}}]})
}
