//! A provider as a config writes it.

use super::config::{Config, each, is_data};
use super::nunjucks::{self, Piece};
use super::omissions::{Omissions, Why};
use super::program::Adapter;
use super::secrets::is_secret;
use crate::document::{Entry, Node, Value};

#[derive(Clone)]
pub(super) struct Provider {
    pub id: String,
    pub label: Option<String>,
    /// Its `config`.
    pub settings: Node,
    pub written: Node,
}

impl Provider {
    /// `id`, `{id, label, config}` or `{<id>: {label, config}}`.
    pub fn read(written: &Node) -> Result<Self, Why> {
        let (id, options) =
            match (written.as_str().or_else(|| written.text_at("id")), written.entries()) {
                (Some(id), _) => (id, written),
                (None, [only]) => (only.key.as_str(), &only.node),
                (None, _) => return Err("it has no `id`".into()),
            };
        let none = Node::null(&written.place);
        Ok(Self {
            id: id.into(),
            label: options.text_at("label").map(String::from),
            settings: options.get("config").cloned().unwrap_or(none),
            written: written.clone(),
        })
    }

    pub fn is_service(&self) -> bool {
        ["http", "https"].contains(&self.id.split(':').next().unwrap_or_default())
    }

    pub fn is_hosted(&self) -> bool {
        !self.is_service() && Adapter::of(&self.id).is_none()
    }

    /// A copy in which a prompt's settings replace the provider's.
    pub fn with_settings(&self, more: Option<&Node>) -> Self {
        let Some(more) = more else { return self.clone() };
        let kept = self.settings.entries().iter().filter(|entry| more.get(&entry.key).is_none());
        let entries: Vec<Entry> = kept.chain(more.entries()).cloned().collect();
        let settings = Node { value: Value::Map(entries), place: more.place.clone() };
        Self { settings, ..self.clone() }
    }

    /// Its id with each `{{env.NAME}}` filled in, since a suite's `model` cannot read a variable.
    pub fn filled_id(&self, config: &Config) -> Result<String, Why> {
        let filled = |piece: Piece| match piece {
            Piece::Environment(name) if !is_secret(&name) => {
                let value =
                    config.setting(&name).map(String::from).or_else(|| std::env::var(&name).ok());
                value.ok_or_else(|| format!("its id reads {name}; set that, and import again"))
            }
            piece => nunjucks::render(&[piece], &[]),
        };
        nunjucks::parse(&self.id)?.into_iter().map(filled).collect()
    }
}

pub(super) fn providers(config: &Config, omissions: &mut Omissions) -> Vec<Provider> {
    let mut providers = Vec::new();
    for item in each(config.root.get("providers").or_else(|| config.root.get("targets"))) {
        let is_in_file = item.as_str().is_some_and(|id| is_data(id.as_ref()));
        let list = if is_in_file { config.followed(item) } else { Ok(item.clone()) };
        match list.and_then(|list| {
            each(Some(&list)).iter().map(Provider::read).collect::<Result<Vec<_>, _>>()
        }) {
            Ok(read) => providers.extend(read),
            Err(why) => omissions.leave_out("a provider", item, &why),
        }
    }
    providers
}
