//! The JSON Schema of `metrics`, from the registry.

use serde_json::Map;

use super::keys::{BudgetKeys, Range, ScoreKeys, SharedKeys};
use super::names::kinds;
use crate::metric::{Cutoff, GAUGES, PREFERENCE, with_cutoff};
use crate::setting::{Positive, Schema, Section, Setting, map_schema, schema};

/// Definitions beside those of the metrics, one of which is called `map`.
const MAP: &str = "by_name";
const SECOND_NAME: &str = "second_name";

/// A built-in metric, with the schema of what may follow its name.
struct Described {
    name: &'static str,
    cutoff: Cutoff,
    options: Schema,
}

pub(super) fn of_metrics() -> Schema {
    let all = built_in();
    let cut = all.iter().filter(|it| it.cutoff != Cutoff::Never).map(|it| with_any_cutoff(it.name));
    let pattern = format!("^([^@]+|{})$", cut.collect::<Vec<_>>().join("|"));
    let (name, map) = (schema!({"type": "string", "pattern": pattern}), reference(MAP));

    let mut definitions = Map::new();
    definitions.insert(MAP.into(), of_map(&all));
    definitions.insert(SECOND_NAME.into(), of_second_name(&all));
    definitions.extend(all.into_iter().map(|it| (it.name.into(), it.options)));
    let list = schema!({"type": "array", "items": {"anyOf": [name, map]}});
    schema!({"$defs": definitions, "anyOf": [map, name, list]})
}

fn built_in() -> Vec<Described> {
    let describe = |name, cutoff, about: &str, forms: [Schema; 2]| {
        let options = schema!({"description": about, "anyOf": forms});
        Described { name, cutoff, options }
    };
    let metrics = kinds().map(|kind| {
        let range = Range::of(kind.name);
        let forms = if kind.name == PREFERENCE {
            // It takes no threshold, neither by itself nor under `min` or `max`.
            let keys = [&[SharedKeys::KEYS, ScoreKeys::KEYS], kind.options].concat();
            [false.into(), map_schema(&keys)]
        } else {
            [range.threshold_schema(), map_schema(&range.keys_with(kind.options))]
        };
        describe(kind.name, kind.cutoff, kind.about, forms)
    });
    let gauges = GAUGES.iter().map(|gauge| {
        let options = map_schema(&[SharedKeys::KEYS, BudgetKeys::KEYS, gauge.options]);
        describe(gauge.name, Cutoff::Never, gauge.about, [Positive::schema(), options])
    });
    metrics.chain(gauges).collect()
}

/// A regular expression.
fn with_any_cutoff(name: &str) -> String {
    regex::escape(&with_cutoff(name, "")) + "[1-9][0-9]*"
}

fn reference(definition: &str) -> Schema {
    let definition = definition.replace('^', "%5E");
    schema!({"$ref": format!("#/properties/metrics/$defs/{definition}")})
}

/// A map from names to options.
fn of_map(all: &[Described]) -> Schema {
    let (mut properties, mut patterns) = (Map::new(), Map::new());
    for &Described { name, cutoff, .. } in all {
        let bare = if cutoff == Cutoff::Required { false.into() } else { reference(name) };
        properties.insert(name.into(), bare);
        if cutoff != Cutoff::Never {
            patterns.insert(format!("^{}$", with_any_cutoff(name)), reference(name));
        }
    }
    // A name without `@` may be one that a harness registers. With `@`, it has to say what it uses.
    patterns.insert("^[^@]*$".into(), reference(SECOND_NAME));
    let mut with_use = reference(SECOND_NAME);
    with_use["type"] = "object".into();
    with_use["required"] = schema!(["use"]);
    schema!({
        "type": "object",
        "properties": properties,
        "patternProperties": patterns,
        "additionalProperties": with_use,
    })
}

/// Options with `use` are those of the metric that it names.
fn of_second_name(all: &[Described]) -> Schema {
    let when_it_uses = |&Described { name, cutoff, .. }: &Described| {
        let pattern = match cutoff {
            Cutoff::Never => format!("^{name}$"),
            Cutoff::Optional | Cutoff::Required => {
                format!("^({}|{})$", regex::escape(name), with_any_cutoff(name))
            }
        };
        let uses = schema!({"use": {"type": "string", "pattern": pattern}});
        let condition = schema!({"type": "object", "required": ["use"], "properties": uses});
        schema!({"if": condition, "then": reference(name)})
    };
    schema!({"allOf": all.iter().map(when_it_uses).collect::<Schema>()})
}
