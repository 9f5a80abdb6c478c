//! Why a look fails. Its cases are shown in full elsewhere.

use std::collections::BTreeMap;

use super::Failure;
use crate::outcome::Fault;
use crate::report::figures::shown_all;
use crate::text::counted;

impl Failure<'_> {
    pub(super) fn look(self) -> Option<Vec<String>> {
        let mut ids: BTreeMap<Fault, Vec<&str>> = BTreeMap::new();
        for (case, fault) in self.outcome.partial.as_ref()?.faults(self.results) {
            ids.entry(fault).or_default().push(&case.id);
        }
        let line = |(fault, ids): (Fault, Vec<&str>)| {
            format!("{} {fault}: {}", counted(ids.len(), "case"), shown_all(&ids, ", "))
        };
        Some(ids.into_iter().map(line).collect())
    }
}
