//! Validation in time that grows with the size of the output, and not exponentially with its depth.

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::sync::Arc;

use boon::{
    CompileError, Compiler, Draft, ErrorKind, Format, SchemaIndex, Schemas, ValidationError,
};
use serde_json::Value as Json;

use super::references::{ADDED, ADDRESS, STEP, rewrite, widest_choice};

/// boon keeps an error for each value that fails, in each branch. This many fit in 100 MiB.
pub(super) const MOST_VALUES: usize = 400_000;
/// References that cannot be remembered may be followed this often, and four times for each value.
const MOST_STEPS: usize = 20_000;
/// To say where an output fails, boon keeps an error for each branch at each value.
const MOST_VALUES_EXPLAINED: usize = 20_000;
/// The same, where some references are not remembered.
const DEEPEST_EXPLAINED: usize = 5;

pub(super) struct Validator {
    /// The size of the largest output that it can take.
    pub most_values: usize,
    schemas: Schemas,
    /// The targets that are remembered, and last the whole schema.
    parts: Vec<Part>,
    has_steps: bool,
}

struct Part {
    schema: SchemaIndex,
    /// Its `not`, under which boon stops at the first fault and builds no errors.
    opposite: SchemaIndex,
}

/// The validation that this thread is doing. A format is a plain function, so it looks here.
struct Current {
    validator: Arc<Validator>,
    /// By a part's number and the address of a list or an object.
    fits: HashMap<(usize, *const Json), bool>,
    /// `None` once the budget is spent.
    steps_left: Option<usize>,
}

thread_local! {
    static CURRENT: RefCell<Option<Current>> = const { RefCell::new(None) };
}

macro_rules! formats {
    ($($number:literal)*) => {
        &[$(Format { name: concat!("evalgate-", $number), func: |value| follow($number, value) }),*]
    };
}

const FORMATS: &[Format] = formats!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35
    36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63
);

impl Validator {
    pub fn new(mut schema: Json) -> Result<Self, Box<CompileError>> {
        // As written first, so that an error speaks of the user's schema.
        compiler(schema.clone())?.compile(ADDRESS, &mut Schemas::new())?;
        let most_values = (MOST_VALUES / widest_choice(&mut schema)).max(MOST_VALUES_EXPLAINED);
        let names: Vec<_> = FORMATS.iter().map(|format| format.name).collect();
        let rewritten = rewrite(&mut schema, &names);
        let (mut compiler, mut schemas) = (compiler(schema)?, Schemas::new());
        FORMATS.iter().for_each(|&format| compiler.register_format(format));
        compiler.register_format(Format { name: STEP, func: step });
        compiler.add_resource(ADDED, rewritten.added)?;
        let mut parts = Vec::new();
        for number in 0..=rewritten.remembered {
            let opposite = compiler.compile(&format!("{ADDED}#/fails/{number}"), &mut schemas)?;
            let schema = compiler.compile(&format!("{ADDED}#/fails/{number}/not"), &mut schemas)?;
            parts.push(Part { schema, opposite });
        }
        Ok(Self { most_values, schemas, parts, has_steps: rewritten.has_steps })
    }

    /// Where and how `output`, which has about so many `values`, breaks the schema.
    pub fn fault(self: &Arc<Self>, output: &Json, values: usize) -> Result<Option<String>, String> {
        let (whole, budget) = (self.parts.len() - 1, MOST_STEPS + 4 * values);
        let (validator, fits) = (Arc::clone(self), HashMap::new());
        CURRENT.set(Some(Current { validator, fits, steps_left: Some(budget) }));
        let fits = self.fits(whole, output);
        let is_spent = current(|it| it.steps_left.replace(usize::MAX).is_none()) == Some(true);
        let fault = if is_spent {
            Err(format!(
                "the output is too deep for this schema: its `$ref`s were followed {budget} times"
            ))
        } else if fits {
            Ok(None)
        } else if values > MOST_VALUES_EXPLAINED
            || (self.has_steps && is_deeper(output, DEEPEST_EXPLAINED))
        {
            Ok(Some(", and is too large to say where".into()))
        } else {
            self.explain(whole, output, "").map(Some)
        };
        CURRENT.set(None);
        fault
    }

    fn fits(&self, part: usize, value: &Json) -> bool {
        self.schemas.validate(value, self.parts[part].opposite).is_err()
    }

    /// `value` does not fit the part, and is at the pointer `at` in the output.
    fn explain(&self, part: usize, value: &Json, at: &str) -> Result<String, String> {
        let Err(error) = self.schemas.validate(value, self.parts[part].schema) else {
            return Ok(String::new());
        };
        if has_cycle(&error) {
            return Err("the schema's `$ref`s go round in a circle; take one of them out".into());
        }
        let error = first_cause(&error);
        let at = format!("{at}{}", error.instance_location);
        match referred_to(error) {
            Some((part, inner)) => self.explain(part, inner, &at),
            None if at.is_empty() => Ok(format!(": {}", error.kind)),
            None => Ok(format!(" at {at}: {}", error.kind)),
        }
    }
}

fn current<T>(work: impl FnOnce(&mut Current) -> T) -> Option<T> {
    CURRENT.with_borrow_mut(|current| current.as_mut().map(work))
}

/// Validates `value` against a part, once.
fn follow(part: usize, value: &Json) -> Result<(), Box<dyn Error>> {
    let key = (value.is_object() || value.is_array()).then_some((part, std::ptr::from_ref(value)));
    let known = |it: &mut Current| {
        (Arc::clone(&it.validator), key.and_then(|key| it.fits.get(&key).copied()))
    };
    let (validator, known) = current(known).ok_or("nothing is being validated")?;
    let fits = known.unwrap_or_else(|| {
        let fits = validator.fits(part, value);
        current(|it| it.fits.extend(key.map(|key| (key, fits))));
        fits
    });
    if fits { Ok(()) } else { Err("it does not fit".into()) }
}

/// Once the budget is spent, every reference fails without being followed.
fn step(_: &Json) -> Result<(), Box<dyn Error>> {
    let left = current(|it| {
        it.steps_left = it.steps_left.and_then(|left| left.checked_sub(1));
        it.steps_left
    });
    left.flatten().map(drop).ok_or_else(|| "the budget is spent".into())
}

/// The part and the value, if this is the error of [`follow`].
fn referred_to<'a>(error: &'a ValidationError<'_, '_>) -> Option<(usize, &'a Json)> {
    let ErrorKind::Format { got, want, .. } = &error.kind else { return None };
    Some((FORMATS.iter().position(|format| format.name == *want)?, got))
}

fn has_cycle(error: &ValidationError<'_, '_>) -> bool {
    matches!(error.kind, ErrorKind::RefCycle { .. }) || error.causes.iter().any(has_cycle)
}

/// The innermost first cause. Among branches, only one whose faults all lie further down is relevant.
fn first_cause<'a, 's, 'v>(error: &'a ValidationError<'s, 'v>) -> &'a ValidationError<'s, 'v> {
    fn is_further_down(error: &ValidationError<'_, '_>) -> bool {
        referred_to(error).is_some()
            || (!error.causes.is_empty() && error.causes.iter().all(is_further_down))
    }
    let cause = match error.kind {
        ErrorKind::AnyOf | ErrorKind::OneOf(_) => {
            let mut relevant = error.causes.iter().filter(|branch| is_further_down(branch));
            relevant.next().filter(|_| relevant.next().is_none())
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
    use serde_json::json;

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
        let validator = Arc::new(Validator::new(schema).unwrap());
        let thread = std::thread::Builder::new().stack_size(64 << 20);
        std::thread::scope(|scope| {
            thread.spawn_scoped(scope, || validator.fault(output, 100)).unwrap().join().unwrap()
        })
    }

    /// Without remembering, a depth of 40 would take 5^40 steps.
    #[test]
    fn a_recursive_schema_finds_one_wrong_leaf_at_any_depth() {
        let named = json!({"$ref": "#/definitions/e"});
        for schema in [
            expression("anyOf", &json!({"$ref": "#"})),
            expression("oneOf", &json!({"allOf": [{"$ref": "#"}], "description": "an operand"})),
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "$id": "urn:e", "allOf": [named], "definitions": {"e": expression("anyOf", &named)}}),
        ] {
            for depth in [8, 40] {
                assert_eq!(fault(schema.clone(), &nested(depth, json!(1))), Ok(None));
                let said = fault(schema.clone(), &nested(depth, json!("x"))).unwrap().unwrap();
                assert!(said.starts_with(&format!(" at {}: ", "/args/0".repeat(depth))), "{said}");
            }
        }
    }

    #[test]
    fn references_that_cannot_be_remembered_have_a_budget() {
        let mut schema = expression("anyOf", &json!({"$ref": "#"}));
        schema["unevaluatedProperties"] = false.into();
        assert_eq!(fault(schema.clone(), &nested(3, json!(1))), Ok(None));
        assert!(fault(schema.clone(), &nested(3, json!("x"))).unwrap().is_some());
        assert!(fault(schema, &nested(40, json!(1))).unwrap_err().contains("20400 times"));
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
                6 => json!({"items": one}),
                _ => json!({"properties": {"a": one}, "additionalProperties": other}),
            }
        }
        fn value(random: &mut fastrand::Rng, depth: usize) -> Json {
            match random.usize(..if depth == 0 { 2 } else { 6 }) {
                0 => json!(1),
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
            let validator = Arc::new(Validator::new(written.clone()).unwrap());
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
