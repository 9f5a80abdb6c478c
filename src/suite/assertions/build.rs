//! From an item of `assert` to what it requires. Equal items, and equal metrics, are built once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::item;
use crate::case::{Case, Expected};
use crate::document::{Entry, Node, Value};
use crate::error::{Problem, Problems, nearest};
use crate::gate::Limits;
use crate::metric::{AssertedMetric, Bounded, Requirement, Role, Rule, Shared};
use crate::order::Order;
use crate::setting::{Key, Section, Setting, Share, check_keys, section};
use crate::stats::Fixed;
use crate::suite::metrics::{Builder, Named, Range, Resolved, main_key};
use crate::suite::placeholders::{fill, has_marks};
use crate::threads::locked;

pub(super) const ANY_OF: &str = "any_of";
pub(super) const NOT: &str = "not_";

section! {
    pub(super) struct Reference {
        /// What to compare the output with, in place of the case's `expected`.
        value: Option<Expected>,
    }
}

/// Every key of an assertion whose metric has the options `own`.
pub(super) fn keys_with(range: Range, own: &[&'static [Key]]) -> Vec<&'static [Key]> {
    let reference = if has_key(own, "value") { &[] } else { Reference::KEYS };
    [own, &[reference, range.limit_keys()]].concat()
}

fn has_key(options: &[&[Key]], name: &str) -> bool {
    options.iter().copied().flatten().any(|key| key.names[0] == name)
}

/// What has been built for one suite, on any thread.
#[derive(Default)]
pub(in crate::suite) struct Store {
    shared: Shared,
    requirements: Mutex<HashMap<u128, Arc<Requirement>>>,
    /// The key stands for a name and its options. Each metric has a lock that is held while it is built.
    metrics: Mutex<HashMap<u128, Arc<Slot>>>,
}

type Slot = Mutex<Option<Arc<AssertedMetric>>>;

impl Store {
    /// Their order does not depend on the threads.
    pub(super) fn into_metrics(self) -> Vec<Arc<AssertedMetric>> {
        let mut slots: Vec<_> = locked(&self.metrics).drain().collect();
        slots.order_by_key(|(key, _)| *key);
        slots.iter().filter_map(|(_, slot)| locked(slot).take()).collect()
    }
}

/// Builds items on one thread.
pub(super) struct Factory<'a> {
    builder: &'a Builder<'a>,
    store: &'a Store,
    pub warnings: Vec<Problem>,
}

impl<'a> Factory<'a> {
    pub fn new(builder: &'a Builder<'a>, store: &'a Store) -> Self {
        Self { builder, store, warnings: Vec::new() }
    }

    /// What `item` requires of `case`.
    pub fn requirement(&mut self, item: &Entry, case: &Case) -> Result<Arc<Requirement>, Problems> {
        if has_marks(&item.node) {
            return self.build(item, case).map(Arc::new);
        }
        let key = item::key(&item.key, &item.node);
        if let Some(known) = locked(&self.store.requirements).get(&key) {
            return Ok(Arc::clone(known));
        }
        let warnings = self.warnings.len();
        let requirement = Arc::new(self.build(item, case)?);
        // Otherwise the thread that came first would decide which case gets the warning.
        if self.warnings.len() == warnings {
            locked(&self.store.requirements).insert(key, Arc::clone(&requirement));
        }
        Ok(requirement)
    }

    fn build(&mut self, item: &Entry, case: &Case) -> Result<Requirement, Problems> {
        // A user's own metric may be called `not_rude` or `any_of`.
        let is_own = |name: &str| self.builder.own.is_some_and(|own| own.contains_key(name));
        let name = item.key.strip_prefix(NOT).filter(|_| !is_own(&item.key));
        let (name, mut is_inverted) = (name.unwrap_or(&item.key), name.is_some());
        let rule = if name == ANY_OF && !is_own(name) {
            let mut problems = Problems::default();
            let items = item::items(&item.node)?;
            let choices = items.iter().filter_map(|it| problems.keep(self.requirement(it, case)));
            let choices = choices.collect();
            problems.or(Rule::AnyOf(choices))?
        } else {
            Rule::Score(self.bounded(name, item, case, &mut is_inverted)?)
        };
        Ok(Requirement::new(rule, is_inverted, &item.key, item::text(item)))
    }

    /// A metric that has the option `negate` takes over `is_inverted`: it can say why it matched, and
    /// knows a failure from a crash.
    fn bounded(
        &mut self,
        name: &str,
        item: &Entry,
        case: &Case,
        is_inverted: &mut bool,
    ) -> Result<Bounded, Problems> {
        let named = self.resolve(name, item)?;
        let (kind, own) = (named.resolved.kind(), named.resolved.options());
        let range = Range::of(kind);
        let mut options = options(item, own)?;
        check_keys(&options, &keys_with(range, own)).map_err(|it| with_hint(kind, item, it))?;
        fill(kind, &mut options, case)?;
        let (min, max) = bounds(range, &options, item)?;
        let takes_reference = !has_key(own, "value");
        let expected = if takes_reference { Reference::read_keys(&options)?.value } else { None };
        let is_negated = *is_inverted && has_key(own, "negate") && options.get("negate").is_none();
        *is_inverted &= !is_negated;
        if let Value::Map(entries) = &mut options.value {
            entries.retain(|entry| has_key(own, &entry.key) || entry.key == "normalize");
            let yes = || Entry::new("negate", Node::text("true", item.place.clone()));
            entries.extend(is_negated.then(yes));
        }
        let metric = self.metric(name, &named, &options).map_err(|it| with_hint(kind, item, it))?;
        let role = metric.metric.role();
        if matches!(role, Role::Pair | Role::Preference) {
            return Err(not_of_one_reply(item).into());
        } else if expected.is_some() && role != Role::Answer && !reads_expected(&metric, case) {
            let message =
                format!("`{name}` compares the output with nothing, so it takes no value");
            let help = format!("write `- {}` alone, or with options in braces", item.key);
            return Err(Problem::at(&item.place, message).help(help).into());
        }
        let bounded = Bounded { metric, expected, min, max };
        self.warnings.extend(bounded.on(case, |case| bounded.metric.metric.warnings(&[case])));
        Ok(bounded)
    }

    fn resolve(&mut self, name: &str, item: &Entry) -> Result<Named, Problems> {
        let names = self.builder.names();
        let named = names.of_assertion(name, &item.place).map_err(|mut problems| {
            let typed = item.key.replace('-', "_");
            let bare = typed.strip_prefix(NOT).unwrap_or(&typed);
            let meant = nearest(bare, [ANY_OF]).or(names.meant(bare));
            if let (Some(meant), [problem]) = (meant, &mut problems.kept[..])
                && meant != name
            {
                let not = &typed[..typed.len() - bare.len()];
                problem.message = format!("unknown assertion `{}`", item.key);
                problem.help = Some(format!("did you mean `{not}{meant}`?"));
            }
            problems
        })?;
        if matches!(named.resolved, Resolved::Gauge(_)) || named.resolved.is_of_repeats() {
            return Err(not_of_one_reply(item).into());
        }
        self.warnings.extend(named.warning.clone());
        Ok(named)
    }

    fn metric(
        &mut self,
        name: &str,
        named: &Named,
        options: &Node,
    ) -> Result<Arc<AssertedMetric>, Problems> {
        let key = item::key(name, options);
        let slot = Arc::clone(locked(&self.store.metrics).entry(key).or_default());
        let mut slot = locked(&slot);
        if let Some(metric) = &*slot {
            return Ok(Arc::clone(metric));
        }
        let metric = self.builder.asserted(named, options, &self.store.shared)?;
        Ok(Arc::clone(slot.insert(Arc::new(AssertedMetric::new(metric)))))
    }
}

/// Whether the metric refuses the case once it has no `expected`.
fn reads_expected(asserted: &AssertedMetric, case: &Case) -> bool {
    let without = Case { expected: None, ..case.clone() };
    asserted.metric.admit(&without).is_err_and(|why| why.lacks_expected())
}

/// What follows the item's name, as a map.
fn options(item: &Entry, own: &[&[Key]]) -> Result<Node, Problem> {
    let main = main_key(own);
    let entries = match &item.node.value {
        Value::Null => Vec::new(),
        Value::Map(entries) => entries.clone(),
        // Under `metrics` this would be a threshold.
        Value::Scalar(text, _) if main.is_none() && Share::read(&item.node).is_ok() => {
            let message = format!("`{text}` could be a score to reach, or the expected answer");
            let help =
                format!("write `{0}: {{min: {text}}}` or `{0}: {{value: {text}}}`", item.key);
            return Err(Problem::at(&item.node.place, message).help(help));
        }
        _ => vec![Entry {
            key: main.unwrap_or("value").into(),
            place: item.place.clone(),
            node: item.node.clone(),
        }],
    };
    Ok(Node { value: Value::Map(entries), place: item.place.clone() })
}

fn bounds(
    range: Range,
    options: &Node,
    item: &Entry,
) -> Result<(Option<Fixed>, Option<Fixed>), Problems> {
    let Limits { min, max } = range.read_limits(options)?;
    let refuse = |fault: &str, help: &str| {
        Err(Problem::at(&item.place, format!("`{}` {fault}", item.key)).help(help).into())
    };
    let allows = |score| Limits { min, max }.allow(score);
    match range {
        Range::Unbounded if max.is_none() => {
            refuse("has no best score", "give the highest that you accept, like `{max: 60}`")
        }
        Range::Share if min.is_none() && max.is_none() => Ok((Some(Fixed::ONE), None)),
        Range::Share if allows(Fixed::ZERO) && allows(Fixed::ONE) => {
            refuse("allows every score, so it checks nothing", "raise its `min`, or remove it")
        }
        _ => Ok((min, max)),
    }
}

fn not_of_one_reply(item: &Entry) -> Problem {
    let message = format!("`{}` does not score one reply, so it cannot be an assertion", item.key);
    Problem::at(&item.place, message).help("list it under `metrics`")
}

/// Better advice for the commonest slips.
fn with_hint(kind: &str, item: &Entry, mut problems: Problems) -> Problems {
    let is_bare_map = !item.node.entries().is_empty() && item.node.get("value").is_none();
    let hint = match kind {
        "json" | "json_schema" if is_bare_map => {
            format!("a map after the name holds options: write `{}: {{value: {{…}}}}`", item.key)
        }
        "tool_calls" | "tool_f1" if item.node.get("name").is_some() => {
            format!("a map after the name holds options: write `{}: [{{name: …}}]`", item.key)
        }
        _ => return problems,
    };
    problems.kept.truncate(1);
    problems.kept.iter_mut().for_each(|problem| problem.help = Some(hint.clone()));
    problems
}
