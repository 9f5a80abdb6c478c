//! An assertion is suggested only once it has loaded, held for the good replies and caught the mutant.

use std::collections::HashMap;
use std::sync::Mutex;

use super::candidates;
use crate::case::{Assertion, Case, Reply, Resources};
use crate::mutant::Kind;
use crate::outcome::MutantOutcome;
use crate::suite::Suite;
use crate::text::plain;
use crate::threads::locked;

type Loader<'a> = dyn Fn(&str, &Case) -> Option<Assertion> + Sync + 'a;

pub(super) struct Suggester<'a> {
    suite: &'a Suite,
    loader: Box<Loader<'a>>,
    /// A candidate holds its own values, so it loads alike for every case.
    loaded: Mutex<HashMap<String, Option<Assertion>>>,
    /// No candidate calls out, so these are never used.
    resources: Resources,
}

impl<'a> Suggester<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        let (loaded, resources) = Default::default();
        Self { suite, loader: Box::new(suite.assertion_loader()), loaded, resources }
    }

    /// Adds what would catch each of a case's mutants that got through. They are made from `good[0]`.
    pub fn suggest(&self, case: &Case, good: &[Reply], mutants: &mut [(MutantOutcome, Reply)]) {
        let holds = |assertion: &Assertion, reply: &Reply| {
            assertion.condition.examine(case, reply, &self.resources).ok().map(|it| it.holds)
        };
        // No candidate may be a piece of a secret.
        let mut shown = good.to_vec();
        shown.iter_mut().for_each(|it| _ = self.suite.secrets.hide_in(it));
        let mut tried: HashMap<String, Option<Assertion>> = HashMap::new();
        let mut catches = |item: &String, mutant: &Reply| {
            let sound = tried.entry(item.clone()).or_insert_with(|| {
                let assertion = self.load(item, case)?;
                good.iter().all(|it| holds(&assertion, it) == Some(true)).then_some(assertion)
            });
            sound.as_ref().is_some_and(|it| holds(it, mutant) == Some(false))
        };
        // The fact that catches one of these often catches the others, which leaves less to paste.
        let (first, later): (Vec<_>, Vec<_>) = (mutants.iter_mut())
            .filter(|(outcome, _)| outcome.got_through())
            .partition(|(outcome, _)| matches!(outcome.kind, Kind::Number | Kind::Argument));
        let mut chosen: Vec<String> = Vec::new();
        for (outcome, mutant) in first.into_iter().chain(later) {
            outcome.suggestion = chosen.iter().find(|it| catches(it, mutant)).cloned();
            if outcome.suggestion.is_none() {
                let facts = candidates::facts(case, &shown[0], mutant);
                outcome.suggestion = facts.into_iter().find(|it| catches(it, mutant));
                chosen.extend(outcome.suggestion.clone());
            }
            if outcome.suggestion.is_none() {
                let wordings = candidates::wordings(outcome.kind, case, &shown, mutant);
                outcome.suggestion = wordings.into_iter().find(|it| catches(it, mutant));
                outcome.rubric =
                    candidates::rubric(&shown[0], mutant).filter(|it| self.can_show(it));
            }
        }
    }

    fn load(&self, item: &str, case: &Case) -> Option<Assertion> {
        if let Some(known) = locked(&self.loaded).get(item) {
            return known.clone();
        }
        let assertion = self.can_show(item).then(|| (self.loader)(item, case)).flatten();
        locked(&self.loaded).insert(item.into(), assertion.clone());
        assertion
    }

    /// Whether a report would print the item unchanged, and it is short enough to paste.
    fn can_show(&self, item: &str) -> bool {
        const LONGEST: usize = 2_000;
        let mut shown = plain(item);
        self.suite.secrets.hide_in(&mut shown);
        shown == item && item.len() <= LONGEST
    }
}
