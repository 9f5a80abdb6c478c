//! A metric with placeholders in its options, which is built anew for each way that cases fill them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use crate::case::{Case, CaseField, Digest, Input, Reply, Tally};
use crate::client::template::how_to_escape;
use crate::document::{Node, json};
use crate::error::{Place, Problem, Problems};
use crate::metric::{
    Admission, Built, Declaration, Kind, Metric, ReadingOptions, Scheduling, Score, Site,
    Unscorable,
};
use crate::suite::placeholders::{OWN_JUDGE, fill, fill_with, placeholders, value_in};
use crate::threads::locked;

/// Builds the metric `kind`, whose options have placeholders or escapes.
pub(super) fn build(kind: &'static Kind, declaration: &Declaration<'_>) -> Built {
    let with_each = |text_of: fn(&str) -> String| {
        let mut node = declaration.node.clone();
        fill_with(kind.name, &mut node, &|name, place| {
            Ok(Node::text(text_of(name), place.clone()))
        })?;
        (kind.build)(&Declaration { node: &node, ..*declaration })
    };
    let options = declaration.node.entries().iter().filter(|it| it.key != OWN_JUDGE);
    let named: Vec<_> = options.flat_map(|it| placeholders(&it.node)).collect();
    let Some(&(first, place)) = named.first() else { return with_each(|_| String::new()) };

    let (model, signature) = match (kind.build)(declaration) {
        Ok(as_written) => {
            let signature = as_written.signature();
            (as_written, signature)
        }
        // A placeholder is no number and no regular expression, and `1` is both.
        Err(_) => {
            let (model, mut digest) = (with_each(|_| "1".into())?, Digest::default());
            let mut options = declaration.node.clone();
            options.sort_keys();
            for entry in options.entries().iter().filter(|it| !placeholders(&it.node).is_empty()) {
                digest.add(&json::write(&entry.node));
            }
            let signature = format!("{} filled={:012x}", model.signature(), digest.finish());
            (model, signature)
        }
    };
    if model.properties().judge_url.is_some() || model.scheduling() == Scheduling::Batches {
        let message =
            format!("`{}` asks a model, so it fills placeholders only as an assertion", kind.name);
        let help = format!(
            "move it to `assert`, or write \"the input\" or \"the expected answer\", which a judge is shown; {}",
            how_to_escape(first)
        );
        return Err(Problem::at(place, message).help(help).into());
    }
    let no_case = Case::new("", Input::Text("".into()), Place::file(""));
    named.iter().try_for_each(|(name, place)| value_in(&no_case, name, place).map(drop))?;
    Ok(Box::new(Filled {
        kind,
        options: declaration.node.clone(),
        k: declaration.k,
        defaults: declaration.defaults.clone(),
        folder: declaration.folder.path.into(),
        model,
        signature,
        built: Mutex::default(),
    }))
}

struct Filled {
    kind: &'static Kind,
    options: Node,
    k: Option<usize>,
    defaults: ReadingOptions,
    folder: PathBuf,
    /// It answers for all that is the same whatever is filled in.
    model: Box<dyn Metric>,
    signature: String,
    /// The key is the filled options. Under `--against` a run also meets the cases of another commit.
    built: Mutex<HashMap<String, Arc<dyn Metric>>>,
}

impl Filled {
    fn of(&self, case: &Case) -> Result<Arc<dyn Metric>, Unscorable> {
        self.build_for(case).map_err(|problems| {
            let lacks = |(name, place): &(&str, &Place)| value_in(case, name, place) == Ok(None);
            match placeholders(&self.options).into_iter().find(lacks) {
                Some((name, _)) => Unscorable::lacks(name),
                None => Unscorable::new(
                    format!("fills in a wrong value ({})", problems.first_message()),
                    "correct the case's field",
                ),
            }
        })
    }

    fn build_for(&self, case: &Case) -> Result<Arc<dyn Metric>, Problems> {
        let mut node = self.options.clone();
        fill(self.kind.name, &mut node, case)?;
        let key = json::write(&node);
        if let Some(known) = locked(&self.built).get(&key) {
            return Ok(Arc::clone(known));
        }
        let metric = (self.kind.build)(&Declaration {
            node: &node,
            k: self.k,
            defaults: &self.defaults,
            folder: self.folder.as_path().into(),
            repeats: 1,
            is_auto: false,
            suite: &Node::null(&node.place),
            build_named: &|name| {
                Err(Problem::at(&name.place, "a placeholder cannot name a metric").into())
            },
            site: Site::Metrics { asserted: &[] },
        })?;
        Ok(Arc::clone(locked(&self.built).entry(key).or_insert(metric.into())))
    }
}

impl Metric for Filled {
    fn signature(&self) -> String {
        self.signature.clone()
    }

    fn wrapped(&self) -> Option<&dyn Metric> {
        Some(&*self.model)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        self.of(case)?.admit(case)
    }

    fn reads(&self, case: &Case, field: CaseField) -> bool {
        let is_of_metadata = |(name, _): &(&str, &Place)| name.starts_with("metadata.");
        (field == CaseField::Metadata && placeholders(&self.options).iter().any(is_of_metadata))
            || self.model.reads(case, field)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        self.of(case)?.score(case, reply)
    }

    fn worst(&self, case: &Case) -> Tally {
        self.of(case).map_or_else(|_| self.model.worst(case), |metric| metric.worst(case))
    }

    fn refusal(&self, cases: &[&Case]) -> Option<Problem> {
        self.model.refusal(cases)
    }
}
