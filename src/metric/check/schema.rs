//! `json_schema`: the output is JSON that a schema accepts.

use std::error::Error;
use std::path::Path;

use boon::{CompileError, Compiler, Draft, ErrorKind, SchemaIndex, Schemas, ValidationError};
use serde_json::Value as Json;

use super::common::{Check, Finding, SchemaOptions};
use super::keywords;
use crate::case::{Case, Digest, Reply};
use crate::document::{Node, Scalar, Value, json, yaml};
use crate::error::{Place, Problem, Problems};
use crate::metric::Declaration;
use crate::metric::excerpt::shortened;

/// The name under which the schema is compiled. Relative references are resolved against it.
const ADDRESS: &str = "evalgate:/schema";
const LONGEST_REASON: usize = 200;
/// How deeply an output may nest and still be validated on the caller's stack.
const SHALLOW: usize = 8;
/// The validator keeps an error for each value that fails. This many fit in 100 MiB.
const MOST_VALUES: usize = 400_000;

pub(super) struct JsonSchema {
    schemas: Schemas,
    root: SchemaIndex,
    digest: u64,
    warnings: Vec<Problem>,
}

impl Check for JsonSchema {
    const NAME: &str = "json_schema";

    fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
        let SchemaOptions { value } = declaration.options()?;
        let source = match &value.value {
            Value::Map(_) => value,
            Value::Scalar(text, _) if text.trim_start().starts_with('{') => {
                json::parse(text, &value.place)?
            }
            Value::Scalar(path, Scalar::Text) => {
                read(&declaration.folder.file(path), &value.place)?
            }
            _ => {
                let help = "write the schema as a map, or name its file";
                return Err(value.mismatch("a JSON Schema").help(help).into());
            }
        };
        let (schemas, root) = compile(&source)?;
        let mut digest = Digest::default();
        feed(&source, &mut digest);
        let check =
            Self { schemas, root, digest: digest.finish(), warnings: keywords::unknown(&source) };
        check.validate(&Json::Null).map_err(|cycle| Problem::at(&source.place, cycle))?;
        Ok(check)
    }

    fn settings(&self) -> String {
        format!(" schema={:012x}", self.digest)
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        if is_too_large(output) && serde_json::from_str::<serde::de::IgnoredAny>(output).is_ok() {
            return Err(format!("the output has over {MOST_VALUES} values, too many to validate"));
        }
        match serde_json::from_str(output) {
            Ok(output) if is_deeper(&output, SHALLOW) => self.validate_on_a_large_stack(&output),
            Ok(output) => self.validate(&output),
            Err(_) if output.contains("```") => Ok(Finding::no(
                "the output is not JSON: it has a code fence, which `extract` can take off",
            )),
            Err(error) => Ok(Finding::no(format!("the output is not JSON: {error}"))),
        }
    }
}

impl JsonSchema {
    /// Unoptimised, a recursive schema overflows a thread's usual 2 MiB within JSON's 128 levels.
    fn validate_on_a_large_stack(&self, output: &Json) -> Result<Finding, String> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(64 << 20)
                .spawn_scoped(scope, || self.validate(output));
            let thread = thread.map_err(|error| format!("cannot start the validator: {error}"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// An `Err` means that the schema is at fault, not the output.
    fn validate(&self, output: &Json) -> Result<Finding, String> {
        let Err(error) = self.schemas.validate(output, self.root) else {
            return Ok(Finding::yes("the output fits the schema"));
        };
        if has_cycle(&error) {
            return Err("the schema's `$ref`s go round in a circle; take one of them out".into());
        }
        let error = first_cause(&error);
        let place = match error.instance_location.to_string() {
            root if root.is_empty() => root,
            pointer => format!(" at {pointer}"),
        };
        let reason = shortened(&format!("{place}: {}", error.kind), LONGEST_REASON);
        Ok(Finding::no(format!("the output breaks the schema{reason}")))
    }
}

/// An object counts as four values, since serde_json takes over 600 bytes for the smallest.
fn is_too_large(text: &str) -> bool {
    let weight = |byte| match byte {
        b'{' => 4,
        b',' | b'[' => 1,
        _ => 0,
    };
    4 * text.len() > MOST_VALUES && text.bytes().map(weight).sum::<usize>() > MOST_VALUES
}

fn is_deeper(json: &Json, levels: usize) -> bool {
    match json {
        Json::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Json::Object(members) => {
            levels == 0 || members.values().any(|item| is_deeper(item, levels - 1))
        }
        _ => false,
    }
}

fn has_cycle(error: &ValidationError<'_, '_>) -> bool {
    matches!(error.kind, ErrorKind::RefCycle { .. }) || error.causes.iter().any(has_cycle)
}

/// The innermost first cause. Stops at `anyOf` and the like, whose first branch may be irrelevant.
fn first_cause<'a, 's, 'v>(error: &'a ValidationError<'s, 'v>) -> &'a ValidationError<'s, 'v> {
    match (&error.kind, error.causes.first()) {
        (ErrorKind::AnyOf | ErrorKind::OneOf(_) | ErrorKind::Contains, _) | (_, None) => error,
        (_, Some(cause)) => first_cause(cause),
    }
}

fn read(path: &Path, named_at: &Place) -> Result<Node, Problems> {
    let file = Place::file(path);
    let text = std::fs::read_to_string(path).map_err(|error| {
        Problem::at(named_at, format!("cannot read the schema {file}: {error}"))
            .help("name a JSON or YAML file, relative to the suite")
    })?;
    let is_yaml = path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
    let parse = if is_yaml { yaml::parse } else { json::parse };
    parse(text.trim_start_matches('\u{feff}'), &file)
}

/// Replaces the default loader, which would read files.
struct FetchNothing;

impl boon::UrlLoader for FetchNothing {
    fn load(&self, _: &str) -> Result<Json, Box<dyn Error>> {
        Err("nothing is fetched".into())
    }
}

fn compile(source: &Node) -> Result<(Schemas, SchemaIndex), Problem> {
    let invalid = |place, reason: String| {
        let reason = shortened(&reason.replace(ADDRESS, ""), LONGEST_REASON);
        Problem::at(place, format!("not a valid JSON Schema: {reason}"))
            .help("correct it; a schema that is not of draft 2020-12 must name its `$schema`")
    };
    let schema = serde_json::from_str(&json::write(source))
        .map_err(|error| invalid(&source.place, error.to_string()))?;
    let mut compiler = Compiler::new();
    compiler.use_loader(Box::new(FetchNothing));
    compiler.set_default_draft(Draft::V2020_12);
    compiler.enable_format_assertions();
    let mut schemas = Schemas::new();
    let compiled = match compiler.add_resource(ADDRESS, schema) {
        Ok(()) => compiler.compile(ADDRESS, &mut schemas),
        Err(error) => Err(error),
    };
    match compiled {
        Ok(root) => Ok((schemas, root)),
        Err(
            CompileError::LoadUrlError { url, .. } | CompileError::UnsupportedUrlScheme { url },
        ) => {
            let url = url.trim_start_matches("evalgate:/");
            let message = format!("the schema refers to `{url}`, and nothing is fetched");
            let help = "copy that schema under `$defs`, and refer to it as `#/$defs/name`";
            Err(Problem::at(&source.place, message).help(help))
        }
        Err(CompileError::ValidationError { src, .. }) => {
            let mut error = &src;
            while let Some(cause) = error.causes.first() {
                error = cause;
            }
            let pointer = error.instance_location.to_string();
            let node =
                pointer.split('/').skip(1).fold(source, |node, key| node.get(key).unwrap_or(node));
            Err(invalid(&node.place, format!("{} at `#{pointer}`", error.kind)))
        }
        Err(error) => Err(invalid(&source.place, format!("{error:#}"))),
    }
}

/// Hashes a schema so that layout, key order and the choice of YAML or JSON do not matter.
fn feed(node: &Node, digest: &mut Digest) {
    match &node.value {
        Value::Map(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|entry| &entry.key);
            digest.add("{").add(&entries.len().to_string());
            entries.iter().for_each(|entry| feed(&entry.node, digest.add(&entry.key)));
        }
        Value::List(items) => {
            digest.add("[").add(&items.len().to_string());
            items.iter().for_each(|item| feed(item, digest));
        }
        _ => _ = digest.add(&json::write(node)),
    }
}
