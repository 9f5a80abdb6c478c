//! Validation within a budget. boon tries each branch of an `anyOf` afresh, so a recursive schema can
//! take time that grows exponentially with the depth of the output.

use std::cell::Cell;
use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use boon::{
    CompileError, Compiler, Draft, ErrorKind, Format, SchemaIndex, Schemas, ValidationError,
};
use serde_json::{Value as Json, json};

use super::keywords::{HOLD_NAMED_SCHEMAS, HOLD_SCHEMAS};
use crate::text::is_among;

/// The name under which the schema is compiled. Relative references are resolved against it.
pub(super) const ADDRESS: &str = "evalgate:/schema";
const OPPOSITE: &str = "evalgate:/opposite";
/// A `format` is boon's only way to call back, so this one counts the steps.
const STEP: &str = "evalgate-step";

/// boon keeps an error for each value that fails, in each branch. This many fit in 100 MiB.
pub(super) const MOST_VALUES: usize = 400_000;
/// A step applies one schema that holds others to one value.
const MOST_STEPS: usize = 500_000;
/// Saying where an output fails takes far more memory than finding that it does.
const MOST_VALUES_EXPLAINED: usize = 20_000;
const MOST_STEPS_EXPLAINED: usize = 50_000;

thread_local! {
    static STEPS_LEFT: Cell<usize> = const { Cell::new(0) };
}

pub(super) struct Validator {
    /// The size of the largest output that it can take.
    pub most_values: usize,
    schemas: Schemas,
    schema: SchemaIndex,
    /// The schema's `not`, under which boon stops at the first fault and describes none.
    opposite: SchemaIndex,
}

impl Validator {
    pub fn new(mut schema: Json) -> Result<Self, Box<CompileError>> {
        // It is first compiled as written, so that an error speaks of the user's schema.
        compiler(schema.clone())?.compile(ADDRESS, &mut Schemas::new())?;
        let most_values = (MOST_VALUES / widest_choice(&schema)).max(MOST_VALUES_EXPLAINED);
        add_steps(&mut schema);
        let (mut compiler, mut schemas) = (compiler(schema)?, Schemas::new());
        compiler.register_format(Format { name: STEP, func: step });
        compiler.add_resource(OPPOSITE, json!({"not": {"$ref": ADDRESS}}))?;
        let schema = compiler.compile(ADDRESS, &mut schemas)?;
        let opposite = compiler.compile(OPPOSITE, &mut schemas)?;
        Ok(Self { most_values, schemas, schema, opposite })
    }

    /// Where and how `output`, which has about so many `values`, breaks the schema.
    pub fn fault(&self, output: &Json, values: usize) -> Result<Option<String>, String> {
        let fits = within(MOST_STEPS, || self.schemas.validate(output, self.opposite).is_err());
        if fits.ok_or_else(over_budget)? {
            return Ok(None);
        }
        let explain = || self.schemas.validate(output, self.schema).err();
        let error =
            (values <= MOST_VALUES_EXPLAINED).then(|| within(MOST_STEPS_EXPLAINED, explain));
        let Some(error) = error.flatten().flatten() else {
            return Ok(Some(", and is too large to say where".into()));
        };
        if has_cycle(&error) {
            return Err("the schema's `$ref`s go round in a circle; take one of them out".into());
        }
        let ValidationError { instance_location: at, kind, .. } = first_cause(&error);
        Ok(Some(if at.tokens.is_empty() {
            format!(": {kind}")
        } else {
            format!(" at {at}: {kind}")
        }))
    }
}

fn over_budget() -> String {
    format!(
        "the schema takes over {MOST_STEPS} steps on this output; to choose among recursive branches, use `if` and `then`, not `anyOf` or `oneOf`"
    )
}

struct OverBudget;

/// Returns `None` if `validate` takes more than so many steps.
fn within<T>(steps: usize, validate: impl FnOnce() -> T) -> Option<T> {
    STEPS_LEFT.set(steps);
    match catch_unwind(AssertUnwindSafe(validate)) {
        Err(panic) if !panic.is::<OverBudget>() => resume_unwind(panic),
        result => result.ok(),
    }
}

/// boon goes on after an error, so only unwinding stops it. This runs no panic hook.
fn step(_: &Json) -> Result<(), Box<dyn Error>> {
    let left = STEPS_LEFT.get().checked_sub(1);
    STEPS_LEFT.set(left.unwrap_or_else(|| resume_unwind(Box::new(OverBudget))));
    Ok(())
}

/// Gives the format [`STEP`] to each schema that holds others. Unknown keywords are searched too, as
/// a `$ref` may point into one.
fn add_steps(schema: &mut Json) {
    let schema = match schema {
        Json::Array(schemas) => return schemas.iter_mut().for_each(add_steps),
        Json::Object(schema) => schema,
        _ => return,
    };
    for (keyword, inner) in schema.iter_mut() {
        match inner {
            Json::Object(named) if is_among(HOLD_NAMED_SCHEMAS, keyword) => {
                named.values_mut().for_each(add_steps);
            }
            _ if is_among("const enum dependentRequired", keyword) => {}
            _ => add_steps(inner),
        }
    }
    let holders = [HOLD_SCHEMAS, HOLD_NAMED_SCHEMAS, "$dynamicRef $recursiveRef"];
    if schema.keys().any(|key| holders.iter().any(|keywords| is_among(keywords, key)))
        && schema.get("format").is_none_or(Json::is_string)
        && let Some(own) = schema.insert("format".into(), STEP.into())
        && let Json::Array(all) = schema.entry("allOf").or_insert(json!([]))
    {
        all.push(json!({"format": own}));
    }
}

/// The most branches of one `anyOf` or `oneOf` that may each go through the same members or items.
fn widest_choice(schema: &Json) -> usize {
    const GO_DEEPER: &str = "$dynamicRef $recursiveRef $ref additionalItems additionalProperties allOf \
        contains items patternProperties prefixItems properties unevaluatedItems unevaluatedProperties";
    let goes_deeper = |branch: &&Json| GO_DEEPER.split(' ').any(|key| branch.get(key).is_some());
    let choices = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema.get(key)?.as_array());
    let widths = choices.map(|branches| branches.iter().filter(goes_deeper).count());
    let members = schema.as_object().into_iter().flat_map(|members| members.values());
    let inner = members.chain(schema.as_array().into_iter().flatten());
    widths.chain(inner.map(widest_choice)).fold(1, usize::max)
}

fn has_cycle(error: &ValidationError<'_, '_>) -> bool {
    matches!(error.kind, ErrorKind::RefCycle { .. }) || error.causes.iter().any(has_cycle)
}

/// The innermost first cause. Among branches, it follows the only one that fails behind a `$ref`
/// further down in the output, or else the only one that is a `$ref`.
fn first_cause<'a, 's, 'v>(error: &'a ValidationError<'s, 'v>) -> &'a ValidationError<'s, 'v> {
    fn is_behind_a_ref(error: &ValidationError<'_, '_>, depth: usize) -> bool {
        let is_deep_enough = error.instance_location.tokens.len() >= depth;
        (matches!(error.kind, ErrorKind::Reference { .. }) && is_deep_enough)
            || (!error.causes.is_empty()
                && error.causes.iter().all(|it| is_behind_a_ref(it, depth)))
    }
    let only_branch = |depth| {
        let mut branches = error.causes.iter().filter(|branch| is_behind_a_ref(branch, depth));
        branches.next().filter(|_| branches.next().is_none())
    };
    let depth = error.instance_location.tokens.len();
    let cause = match error.kind {
        ErrorKind::AnyOf | ErrorKind::OneOf(_) => {
            only_branch(depth + 1).or_else(|| only_branch(depth))
        }
        ErrorKind::Contains => None,
        _ => error.causes.first(),
    };
    cause.map_or(error, first_cause)
}

pub(super) fn is_deeper(json: &Json, levels: usize) -> bool {
    match json {
        Json::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Json::Object(members) => {
            levels == 0 || members.values().any(|item| is_deeper(item, levels - 1))
        }
        _ => false,
    }
}

/// Replaces the default loader, which would read files.
struct FetchNothing;

impl boon::UrlLoader for FetchNothing {
    fn load(&self, _: &str) -> Result<Json, Box<dyn Error>> {
        Err("nothing is fetched".into())
    }
}

fn compiler(schema: Json) -> Result<Compiler, Box<CompileError>> {
    let mut compiler = Compiler::new();
    compiler.use_loader(Box::new(FetchNothing));
    compiler.set_default_draft(Draft::V2020_12);
    compiler.enable_format_assertions();
    compiler.add_resource(ADDRESS, schema)?;
    Ok(compiler)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OPERATORS: [&str; 5] = ["add", "sub", "mul", "div", "pow"];

    /// A number, or an operator whose `args` are `inner`.
    fn expression(choice: &str, inner: &Json) -> Json {
        let branch = |op| json!({"type": "object", "required": ["op", "args"], "properties": {"op": {"const": op}, "args": {"type": "array", "items": inner}}});
        json!({choice: OPERATORS.map(branch).into_iter().chain([json!({"type": "number"})]).collect::<Json>()})
    }

    fn nested(depth: usize, leaf: Json) -> Json {
        (0..depth).fold(leaf, |inner, _| json!({"op": "pow", "args": [inner]}))
    }

    fn fault(schema: Json, output: &Json) -> Result<Option<String>, String> {
        let validator = Validator::new(schema).unwrap();
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        std::thread::scope(|scope| {
            thread.spawn_scoped(scope, || validator.fault(output, 100)).unwrap().join().unwrap()
        })
    }

    #[test]
    fn a_recursive_schema_finds_one_wrong_leaf() {
        let named = json!({"$ref": "#/definitions/e"});
        for schema in [
            expression("anyOf", &json!({"$ref": "#"})),
            expression("oneOf", &json!({"allOf": [{"$ref": "#"}], "description": "an operand"})),
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "$id": "urn:e", "allOf": [named], "definitions": {"e": expression("anyOf", &named)}}),
        ] {
            for depth in [1, 4] {
                assert_eq!(fault(schema.clone(), &nested(depth, json!(1))), Ok(None));
                let said = fault(schema.clone(), &nested(depth, json!("x"))).unwrap().unwrap();
                assert!(said.starts_with(&format!(" at {}: ", "/args/0".repeat(depth))), "{said}");
            }
        }
    }

    /// A depth of 40 would take 5^40 steps.
    #[test]
    fn an_exponential_schema_is_refused_wherever_it_stands() {
        let recursive = expression("anyOf", &json!({"$ref": "#/components/e"}));
        let draft_4 = "http://json-schema.org/draft-04/schema#";
        let schema =
            json!({"$schema": draft_4, "$ref": "#/components/e", "components": {"e": recursive}});
        assert_eq!(fault(schema, &nested(40, json!("x"))), Err(over_budget()));
    }

    #[test]
    fn branches_that_are_chosen_with_if_have_no_limit_of_depth() {
        let branch = |op| json!({"if": {"properties": {"op": {"const": op}}}, "then": {"properties": {"args": {"items": {"$ref": "#"}}}}});
        let schema = json!({"type": ["object", "number"], "allOf": OPERATORS.map(branch)});
        assert_eq!(fault(schema.clone(), &nested(40, json!(1))), Ok(None));
        let said = fault(schema, &nested(40, json!("x"))).unwrap().unwrap();
        assert!(said.starts_with(&format!(" at {}: ", "/args/0".repeat(40))), "{said}");
    }

    #[test]
    fn the_verdict_is_that_of_the_schema_as_written() {
        fn schema(random: &mut fastrand::Rng, depth: usize) -> Json {
            let leaves = [
                json!({"$ref": "#/definitions/a"}),
                json!({"$ref": "#/definitions/b", "maxItems": 1}),
                json!({"type": "number"}),
                json!({"required": ["a"]}),
                json!({"const": {"$ref": "#"}}),
            ];
            if depth == 0 {
                return random.choice(leaves).unwrap();
            }
            let (kind, levels) =
                (random.usize(..9), [random.usize(..depth), random.usize(..depth)]);
            let [one, other] = levels.map(|depth| schema(random, depth));
            match kind {
                0 => json!({"anyOf": [one, other]}),
                1 => json!({"oneOf": [one, other]}),
                2 => json!({"allOf": [one], "not": other}),
                3 => json!({"if": one, "then": other}),
                4 => json!({"contains": one}),
                5 => json!({"allOf": [one], "unevaluatedProperties": false}),
                6 => json!({"items": one, "format": "email"}),
                _ => json!({"properties": {"a": one}, "additionalProperties": other}),
            }
        }
        fn value(random: &mut fastrand::Rng, depth: usize) -> Json {
            match random.usize(..if depth == 0 { 2 } else { 6 }) {
                0 => {
                    if random.bool() {
                        json!(1)
                    } else {
                        json!("no address")
                    }
                }
                1 => json!({"$ref": "#"}),
                2 | 3 => (0..random.usize(..3)).map(|_| value(random, depth - 1)).collect(),
                4 => json!({"a": value(random, depth - 1)}),
                _ => json!({"a": value(random, depth - 1), "b": value(random, depth - 1)}),
            }
        }
        let (random, mut verdicts) = (&mut fastrand::Rng::with_seed(18), [0, 0]);
        for round in 0..60 {
            let definitions = json!({"a": {"items": schema(random, 2)}, "b": {"properties": {"a": schema(random, 2)}}});
            let mut written = json!({"allOf": [schema(random, 3)], "definitions": definitions});
            if round % 3 == 0 {
                written["$schema"] = "http://json-schema.org/draft-07/schema#".into();
            }
            let mut plain = Schemas::new();
            let root = compiler(written.clone()).unwrap().compile(ADDRESS, &mut plain).unwrap();
            let validator = Validator::new(written.clone()).unwrap();
            for output in (0..40).map(|_| value(random, 3)) {
                let fits = plain.validate(&output, root).is_ok();
                assert_eq!(
                    validator.fault(&output, 40).unwrap().is_none(),
                    fits,
                    "{written} {output}"
                );
                verdicts[usize::from(fits)] += 1;
            }
        }
        assert!(verdicts.iter().all(|&count| count > 400), "{verdicts:?}");
    }
}
