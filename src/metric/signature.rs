//! A metric's definition as baselines and outcomes store it.
//!
//! A snapshot may come from another machine or an earlier state of the suite, and the text of a
//! signature is then all that is known of its metric. So the text is read here, once, and the gate
//! and the reports use only the fields.

use serde::{Deserialize, Serialize};

use crate::document::Node;
use crate::error::Place;
use crate::setting::Setting;
use crate::text::{Normalisation, Normaliser};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub(crate) struct Signature {
    pub text: String,
    /// The metric is `assertions`, under whatever name.
    pub is_of_assertions: bool,
    pub is_of_guarded_f1: bool,
    pub is_of_preference: bool,
    /// Set if the metric normalises the whole output, to compare it with the expected answers.
    pub normalisation: Option<Normalisation>,
}

impl From<String> for Signature {
    fn from(text: String) -> Self {
        // The options after `of=(` belong to the metric that `pass@k` wraps.
        let words = || text.split(' ').take_while(|word| !word.starts_with("of=("));
        let option = |name| words().find_map(|word| word.strip_prefix(name)?.strip_prefix('='));
        let normalisation = option("normalise")
            .filter(|_| option("extract").or(option("value")).is_none())
            .and_then(|word| Normaliser::read(&Node::text(word, Place::file(""))).ok())
            .map(|normaliser| Normalisation::new(normaliser, option("numbers") == Some("true")));
        let [is_of_assertions, is_of_guarded_f1, is_of_preference] =
            [super::ASSERTIONS, "guarded_f1", super::PREFERENCE]
                .map(|name| words().next() == Some(name));
        Self { text, is_of_assertions, is_of_guarded_f1, is_of_preference, normalisation }
    }
}

impl From<Signature> for String {
    fn from(signature: Signature) -> Self {
        signature.text
    }
}

#[test]
fn a_signature_reads_back_as_its_metric_was_declared() {
    let facts = |it: Signature| (it.is_of_guarded_f1, it.normalisation);
    let read = |name, options| facts(super::testing::metric(name, options).signature().into());
    let normalisation = Some(Normalisation::new(Normaliser::Unicode, true));
    assert_eq!(read("guarded_f1", "{normalise: unicode, numbers: true}"), (true, normalisation));
    assert_eq!(read("token_f1", "{extract: last_number}"), (false, None));
    assert_eq!(read("contains", "{value: x}"), (false, None));
    let wrapping = "pass@1 v1 of=(contains v1 normalise=squad numbers=true)";
    assert_eq!(facts(wrapping.to_owned().into()), (false, None));
}
