//! A metric's own `judge`, laid over the suite's.

use super::settings::{JudgeSettings, KEYS};
use crate::case::Digest;
use crate::client::chat::Endpoint;
use crate::client::http::written_origin;
use crate::document::{Node, Value, json};
use crate::error::{Problem, Problems};
use crate::setting::{Schema, Setting, schema, section};
use crate::targets::merged;

/// Any header may hold a key.
const CREDENTIALS: [&str; 2] = ["api_key_env", "headers"];

section! {
    pub(super) struct OwnJudge {
        /// This metric's judge, as changes to the suite's `judge`. A null removes a setting.
        judge: Option<Overlay>,
    }
}

pub(super) struct Overlay(pub Node);

impl Setting for Overlay {
    fn read(node: &Node) -> Result<Self, Problems> {
        if node.entries().is_empty() {
            let help = "write it like `judge: {model: NAME}`";
            return Err(node.mismatch("the settings of a judge").help(help).into());
        }
        Endpoint::check_keys(node, KEYS).map(|()| Self(node.clone()))
    }

    /// The keys have no types, as any may be partial or null.
    fn schema() -> Schema {
        let keys = KEYS.iter().copied().flatten();
        let keys: serde_json::Map<_, _> =
            keys.map(|it| (it.names[0].into(), true.into())).collect();
        schema!({"type": "object", "properties": keys, "additionalProperties": false})
    }
}

impl Overlay {
    /// No key or header goes to another server than the one that it was written beside.
    pub fn laid_over(self, of_suite: Option<&Node>) -> Result<JudgeSettings, Problems> {
        let Self(own) = self;
        let mut shared = of_suite.cloned().unwrap_or_else(|| Node::null(&own.place));
        let is_anthropic = |judge: &Node| judge.text_at("api") == Some("anthropic");
        let origin = |judge: &Node| judge.text_at("base_url").map(written_origin);
        let names_url = own.get("base_url").is_some();
        let is_other_vendor =
            own.get("api").is_some() && is_anthropic(&own) != is_anthropic(&shared);
        let is_elsewhere = is_other_vendor || (names_url && origin(&own) != origin(&shared));
        if is_elsewhere && let Value::Map(entries) = &mut shared.value {
            entries.retain(|it| it.key != "base_url" && !CREDENTIALS.contains(&&*it.key));
        }
        let is_given = |key: &&Node| key.value != Value::Null;
        let credential = CREDENTIALS.iter().filter_map(|key| own.get(key)).find(is_given);
        if let Some(given) = credential.filter(|_| !names_url && shared.get("base_url").is_some()) {
            let message = "this would be sent to the `base_url` of the suite's `judge`";
            let help = "name the `base_url` that it is for, or write `base_url: null` for the provider's own";
            return Err(Problem::at(&given.place, message).help(help).into());
        }
        let route = ["base_url", "headers"].map(|key| own.get(key).map(json::write));
        let route = route.into_iter().flatten().reduce(|url, headers| url + &headers);
        let mut settings = merged("judge", shared, own);
        if let Value::Map(entries) = &mut settings.value {
            entries.retain(|entry| entry.node.value != Value::Null);
        }
        let mut settings = JudgeSettings::read(&settings)?;
        settings.route = route.map(|it| Digest::default().add(&it).finish());
        Ok(settings)
    }
}
