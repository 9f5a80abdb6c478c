//! The one reader of stored signatures.
//!
//! A snapshot or a report folder may come from another machine or an earlier state of the suite.
//! The text of a signature is then all that is known about its metric.

use crate::document::Node;
use crate::error::Place;
use crate::setting::Setting;
use crate::text::{Normalisation, Normaliser};

/// What reports need to know of the metric that wrote a [`Metric::signature`](super::Metric::signature).
#[derive(Debug, PartialEq)]
pub(crate) struct StoredSignature {
    pub is_guarded_f1: bool,
    /// Set if the metric normalises the whole output, to compare it with the expected answers.
    pub normalisation: Option<Normalisation>,
}

impl StoredSignature {
    /// Whether it is that of the metric `assertions`, under whatever name.
    pub fn is_of_assertions(signature: &str) -> bool {
        signature.split(' ').next() == Some(super::ASSERTIONS)
    }

    /// Whether it is that of a tool metric, or of `pass@k` over one. Their notes are diffs.
    pub fn is_of_tool_calls(signature: &str) -> bool {
        let inner = signature.split_once(" of=(").map_or(signature, |(_, inner)| inner);
        inner.split(' ').next().is_some_and(|name| super::tools::TOOL_METRICS.contains(&name))
    }

    pub fn parse(signature: &str) -> Self {
        // The options after `of=(` belong to the metric that `pass@k` wraps.
        let words = || signature.split(' ').take_while(|word| !word.starts_with("of=("));
        let option = |name| words().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let normalisation = option("normalise")
            .filter(|_| option("extract").or(option("value")).is_none())
            .and_then(|word| Normaliser::read(&Node::text(word, Place::file(""))).ok())
            .map(|normaliser| Normalisation::new(normaliser, option("numbers") == Some("true")));
        Self { is_guarded_f1: words().next() == Some("guarded_f1"), normalisation }
    }
}

#[test]
fn a_signature_reads_back_as_its_metric_was_declared() {
    let read =
        |name, options| StoredSignature::parse(&super::testing::metric(name, options).signature());
    let normalisation = Some(Normalisation::new(Normaliser::Unicode, true));
    let guarded = read("guarded_f1", "{normalise: unicode, numbers: true}");
    assert_eq!(guarded, StoredSignature { is_guarded_f1: true, normalisation });
    let neither = StoredSignature { is_guarded_f1: false, normalisation: None };
    assert_eq!(read("token_f1", "{extract: last_number}"), neither);
    assert_eq!(read("contains", "{value: x}"), neither);
    assert_eq!(
        StoredSignature::parse("pass@1 v1 of=(contains v1 normalise=squad numbers=true)"),
        neither
    );
}
