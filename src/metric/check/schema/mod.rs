//! `json_schema`: the output is JSON that a schema accepts.

mod keywords;
mod validator;

use std::path::Path;

use boon::CompileError;
use serde_json::Value as Json;

use self::validator::{ADDRESS, MOST_VALUES, Validator, is_deeper};
use super::common::{Check, Finding, SchemaOptions};
use crate::case::{Case, Digest, Reply};
use crate::document::{Node, Scalar, Value, json, yaml};
use crate::error::{Place, Problem, Problems};
use crate::metric::Declaration;
use crate::metric::excerpt::shortened;
use crate::order::Order;

const LONGEST_REASON: usize = 200;
/// How deeply an output may nest and still be validated on the caller's stack.
const SHALLOW: usize = 5;

pub(super) struct JsonSchema {
    validator: Validator,
    digest: u64,
    warnings: Vec<Problem>,
}

impl Check for JsonSchema {
    const NAME: &str = "json_schema";

    fn settings(&self) -> String {
        format!(" schema={:012x}", self.digest)
    }

    fn warnings(&self) -> Vec<Problem> {
        self.warnings.clone()
    }

    fn examine(&self, _: &Case, _: &Reply, output: &str) -> Result<Finding, String> {
        let (values, most) = (values_in(output), self.validator.most_values);
        if values > most && serde_json::from_str::<serde::de::IgnoredAny>(output).is_ok() {
            return Err(format!("the output has over {most} values, too many to validate"));
        }
        match serde_json::from_str(output) {
            Ok(output) if is_deeper(&output, SHALLOW) => {
                self.validate_on_a_large_stack(&output, values)
            }
            Ok(output) => self.validate(&output, values),
            Err(_) if output.contains("```") => Ok(Finding::no(
                "the output is not JSON: it has a code fence, which `extract` can take off",
            )),
            Err(error) => Ok(Finding::no(format!("the output is not JSON: {error}"))),
        }
    }
}

impl JsonSchema {
    pub fn new(declaration: &Declaration<'_>) -> Result<Self, Problems> {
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
        let validator = compile(&source)?;
        let mut digest = Digest::default();
        feed(&source, &mut digest);
        let (mut problems, mut warnings) = (Problems::default(), Vec::new());
        keywords::check(&source, &mut problems, &mut warnings);
        let check = problems.or(Self { validator, digest: digest.finish(), warnings })?;
        check.validate(&Json::Null, 1).map_err(|why| Problem::at(&source.place, why))?;
        Ok(check)
    }

    /// Unoptimised, a recursive schema overflows a thread's usual 2 MiB within JSON's 128 levels.
    fn validate_on_a_large_stack(&self, output: &Json, values: usize) -> Result<Finding, String> {
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new()
                .stack_size(64 << 20)
                .spawn_scoped(scope, || self.validate(output, values));
            let thread = thread.map_err(|error| format!("cannot start the validator: {error}"))?;
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// An `Err` means that there is no verdict on the output.
    fn validate(&self, output: &Json, values: usize) -> Result<Finding, String> {
        Ok(match self.validator.fault(output, values)? {
            None => Finding::yes("the output fits the schema"),
            Some(fault) => Finding::no(format!(
                "the output breaks the schema{}",
                shortened(&fault, LONGEST_REASON)
            )),
        })
    }
}

/// An object counts as four values, since serde_json takes over 600 bytes for the smallest.
fn values_in(text: &str) -> usize {
    let marks = memchr::memchr3_iter(b'{', b',', b'[', text.as_bytes()).take(MOST_VALUES + 1);
    marks.map(|at| if text.as_bytes()[at] == b'{' { 4 } else { 1 }).sum()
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

fn compile(source: &Node) -> Result<Validator, Problem> {
    let invalid = |place, reason: String| {
        let reason = shortened(&reason.replace(ADDRESS, ""), LONGEST_REASON);
        Problem::at(place, format!("not a valid JSON Schema: {reason}"))
            .help("correct it; a schema that is not of draft 2020-12 must name its `$schema`")
    };
    let schema = serde_json::from_str(&json::write(source))
        .map_err(|error| invalid(&source.place, error.to_string()))?;
    match Validator::new(schema).map_err(|error| *error) {
        Ok(validator) => Ok(validator),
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
            entries.order_by_key(|entry| &entry.key);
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
