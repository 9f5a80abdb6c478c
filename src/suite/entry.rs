//! One entry of a matrix, as the suite that it stands for.

use std::borrow::Cow;

use super::definition::SuiteGauge;
use super::found::Found;
use super::matrix::{KEY, Matrix, PRICES};
use crate::case::Digest;
use crate::dataset::{Includer, names_a_file};
use crate::document::{Entry, Node, Value};
use crate::error::{Place, Problem, Problems};
use crate::gate::Limits;
use crate::metric::{Gauge, Prices};
use crate::setting::{Located, Setting};
use crate::targets::DeclaredTarget;

/// A file as one of its suites reads it.
pub(super) struct Resolved<'a> {
    /// It has the entry's target under `target`.
    pub root: Cow<'a, Node>,
    pub prices: Option<Located<Prices>>,
}

/// Lays the entry of `found` over the target. A matrix that is at fault leaves no target, and the
/// rest of the file is still read for its own faults.
pub(super) fn resolve<'a>(
    root: &'a Node,
    found: &Found,
    problems: &mut Problems,
) -> Result<Resolved<'a>, Problems> {
    let changed = || {
        Problem::at(&Place::file(&found.path), format!("this file has no suite `{}`", found.name))
            .help("if its `matrix` was edited during the run, run again")
    };
    let entry = match (Matrix::of(root), found.entry_name()) {
        (Ok(None), None) => return Ok(Resolved { root: Cow::Borrowed(root), prices: None }),
        (Ok(Some(Matrix(entries))), Some(name)) => entries.into_iter().find(|it| it.key == name),
        (Ok(Some(Matrix(entries))), None) if entries[0].place.path() != found.path => {
            let place =
                root.entries().iter().find(|it| it.key == KEY).map_or(&root.place, |it| &it.place);
            let help = "write the entries here; the settings of each may come from a file";
            return Err(Problem::at(place, "a `matrix` cannot come from a file").help(help).into());
        }
        (Ok(_), _) => None,
        // Reading the suite's keys reports it.
        (Err(_), _) => {
            let mut root = root.clone();
            remove(&mut root, "target");
            return Ok(Resolved { root: Cow::Owned(root), prices: None });
        }
    };
    let mut entry = entry.ok_or_else(changed)?;
    let prices = remove(&mut entry.node, PRICES);
    let prices = prices.and_then(|it| problems.keep(Located::read(&it.placed_at_key().node)));
    let mut root = root.clone();
    let shared = remove(&mut root, "target").map(|target| target.node);
    let target = problems.keep(DeclaredTarget::overlaid(shared, entry));
    if let (Value::Map(keys), Some(target)) = (&mut root.value, target) {
        keys.push(Entry::new("target", target));
    }
    Ok(Resolved { root: Cow::Owned(root), prices })
}

/// The digest of a resolved file. The other entries of its matrix are other suites.
pub(super) fn digest(root: &Node, includer: Includer<'_>) -> u64 {
    fn feed_entry(Entry { key, node, .. }: &Entry, includer: Includer<'_>, digest: &mut Digest) {
        let mut node = Cow::Borrowed(node);
        if key == "input" && names_a_file(&node) {
            // Reading the case reports a file that cannot be read.
            _ = includer.include(key, node.to_mut());
        }
        feed(&node, includer, digest.add(key));
    }
    fn feed(node: &Node, includer: Includer<'_>, digest: &mut Digest) {
        // An included text has the line endings of its checkout.
        node.as_str().unwrap_or_default().lines().for_each(|line| _ = digest.add(line));
        node.items().iter().for_each(|item| feed(item, includer, digest));
        node.entries().iter().for_each(|entry| feed_entry(entry, includer, digest));
        digest.add("\n");
    }
    let mut digest = Digest::default();
    let entries = root.entries().iter().filter(|entry| entry.key != KEY);
    entries.for_each(|entry| feed_entry(entry, includer, &mut digest));
    digest.finish()
}

fn remove(map: &mut Node, key: &str) -> Option<Entry> {
    let Value::Map(entries) = &mut map.value else { return None };
    Some(entries.remove(entries.iter().position(|entry| entry.key == key)?))
}

/// Gives an entry's prices to each `cost` of the suite, or else to a new one.
pub(super) fn set_prices(
    gauges: &mut Vec<SuiteGauge>,
    Located { value: prices, place }: &Located<Prices>,
) -> Result<(), Problems> {
    let cost = Gauge::cost(*prices, place)?;
    let is_cost = |declared: &SuiteGauge| matches!(declared.gauge, Gauge::Cost(_));
    if !gauges.iter().any(is_cost) {
        let (limits, tags, place) = (Limits::default(), Vec::new(), place.clone());
        gauges.push(SuiteGauge { name: "cost".into(), gauge: cost, limits, tags, place });
    }
    gauges.iter_mut().filter(|declared| is_cost(declared)).for_each(|it| it.gauge = cost);
    Ok(())
}
