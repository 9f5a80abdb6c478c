//! Links within the page. `script/address.js` reads and writes the same keys.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::outcome::{Outcome, Results};
use crate::stats::Fixed;
use crate::suite::Test;

/// The part of an address after its `#`. It is safe in an attribute.
#[derive(Clone)]
pub(super) struct Address(String);

impl Address {
    /// Suites go by name, so that a link also fits the page of a later run.
    pub fn of_suite(outcome: &Outcome, all: &[Outcome]) -> Self {
        let earlier = all.iter().take_while(|other| !std::ptr::eq(*other, outcome));
        let name = match earlier.filter(|other| other.name == outcome.name).count() {
            0 => outcome.name.clone(),
            namesakes => format!("{}~{}", outcome.name, namesakes + 1),
        };
        Self(pair("suite", &name))
    }

    pub fn of_matrix(position: usize) -> Self {
        Self(pair("matrix", &(position + 1).to_string()))
    }

    pub fn with(&self, key: &str, value: &str) -> Self {
        Self(format!("{}&amp;{}", self.0, pair(key, value)))
    }

    /// The address of the cases that got `worse` or `better` on a metric, or are `imperfect`.
    pub fn cases(&self, kind: &str, metric: &str) -> Self {
        self.with("show", kind).with("metric", metric)
    }

    /// The address of the cases that made a test fail, if any did.
    pub fn cases_behind(&self, results: &Results, test: &Test) -> Option<Self> {
        match test {
            Test::Run => (results.errors() > 0).then(|| self.with("show", "errors")),
            Test::Case(id) => Some(self.with("case", id)),
            Test::Regression(name) => {
                let metric = results.metric(name)?;
                let mut changes = results.cases.iter().filter_map(|it| results.change(it, metric));
                changes.any(|change| change < Fixed::ZERO).then(|| self.cases("worse", name))
            }
            Test::Threshold(name) | Test::Beats(name) => {
                results.metric(name).map(|_| self.with("metric", name))
            }
            _ => None,
        }
    }

    pub fn id(&self) -> &str {
        &self.0
    }

    pub fn link(&self, html: &str) -> String {
        format!(r##"<a href="#{}">{html}</a>"##, self.0)
    }
}

fn pair(key: &str, value: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    format!("{key}={}", utf8_percent_encode(value, RESERVED))
}
