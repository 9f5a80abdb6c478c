//! The suite's `cassette` key.

use regex::Regex;

use crate::client::chat::VariableName;
use crate::client::http::Url;
use crate::client::template::Template;
use crate::document::{Node, Scalar, Value};
use crate::error::{Place, Problem, Problems, listed};
use crate::pattern::Expression;
use crate::setting::{Schema, Setting, schema, section};

/// A service whose address and variables need not be given.
struct Vendor {
    name: &'static str,
    url: &'static str,
    url_env: &'static str,
    /// The usual one, and then others that the vendor's SDKs read.
    key_envs: &'static [&'static str],
}

const VENDORS: &[Vendor] = &[
    Vendor {
        name: "openai",
        url: "https://api.openai.com/v1",
        url_env: "OPENAI_BASE_URL",
        key_envs: &["OPENAI_API_KEY"],
    },
    Vendor {
        name: "anthropic",
        url: "https://api.anthropic.com",
        url_env: "ANTHROPIC_BASE_URL",
        key_envs: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
    },
    Vendor {
        name: "gemini",
        url: "https://generativelanguage.googleapis.com",
        url_env: "GOOGLE_GEMINI_BASE_URL",
        key_envs: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    },
];

/// The names under which evalgate's own calls are recorded.
pub(super) const TARGET: &str = "target";
pub(super) const JUDGE: &str = "judge";

#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub place: Place,
    pub services: Vec<ServiceSettings>,
    pub ignore: Vec<Regex>,
}

#[derive(Debug, Clone)]
pub(crate) struct ServiceSettings {
    pub name: String,
    pub url: Template,
    /// The suite gives no `url`, so `url_env` may.
    pub has_default_url: bool,
    pub url_env: Option<String>,
    /// The first is the one that is given to the system.
    pub key_envs: Vec<String>,
    pub samples: bool,
}

section! {
    struct Keys {
        /// The services that a `function` or `command` calls: a list from `openai`, `anthropic` and `gemini`, or a map of name to settings.
        services: Option<Services>,
        /// Regular expressions for text that differs on each run, such as a date. It is left out when requests are compared.
        ignore: Vec<Expression> = Vec::new(),
    }
}

section! {
    struct ServiceKeys {
        /// Where its requests are sent. `${NAME}` reads the environment.
        url: Option<Template>,
        /// The variable in which a program is given the address to call.
        url_env: Option<VariableName>,
        /// The variable that holds its key.
        key_env: Option<VariableName>,
        /// `false` if it always answers a request alike, so that one response serves every repeat.
        samples: bool = true,
    }
}

impl Settings {
    /// Each way in which `now` may replay, or leave unrecorded, what these settings would not.
    pub fn loosened_by(&self, now: Option<&Self>) -> Vec<String> {
        let Some(now) = now else { return vec!["`cassette` is gone".into()] };
        let of_services = self.services.iter().filter_map(|before| {
            let what = match now.services.iter().find(|it| it.name == before.name) {
                None => "is gone from `cassette`",
                Some(now) if before.samples && !now.samples => "no longer `samples`",
                Some(_) => return None,
            };
            Some(format!("the service `{}` {what}", before.name))
        });
        let added = now.ignore.iter().map(Regex::as_str);
        let added = added.filter(|&now| self.ignore.iter().all(|it| it.as_str() != now));
        of_services.chain(added.map(|it| format!("`ignore` has gained `{it}`"))).collect()
    }

    /// `false` is no cassette.
    pub fn is_declined(node: &Node) -> bool {
        is_switch(node) && bool::read(node).is_ok_and(|is_on| !is_on)
    }
}

fn is_switch(node: &Node) -> bool {
    matches!(node.value, Value::Scalar(_, Scalar::Bool))
}

impl Setting for Settings {
    fn read(node: &Node) -> Result<Self, Problems> {
        let Keys { services, ignore } = match node.value {
            Value::Map(_) => Keys::read(node)?,
            _ if is_switch(node) => Keys { services: None, ignore: Vec::new() },
            _ => {
                let help = "write `true`, or `{services: [openai]}`; the mode is chosen with `--cassette` or EVALGATE_CASSETTE";
                return Err(node.mismatch("`true` or a map").help(help).into());
            }
        };
        let services = services.map_or_else(Vec::new, |Services(services)| services);
        let ignore = ignore.iter().map(|it| it.compiled().into_owned()).collect();
        Ok(Self { place: node.place.clone(), services, ignore })
    }

    fn schema() -> Schema {
        schema!({"anyOf": [bool::schema(), Keys::schema()]})
    }
}

struct Services(Vec<ServiceSettings>);

impl Setting for Services {
    fn read(node: &Node) -> Result<Self, Problems> {
        let mut named: Vec<(String, &Place, Node)> = Vec::new();
        for item in node.items() {
            named.push((String::read(item)?, &item.place, Node::null(&item.place)));
        }
        named.extend(node.entries().iter().map(|it| (it.key.clone(), &it.place, it.node.clone())));
        if named.is_empty() {
            let help = "write it like `[openai]`, or `{search: {url: …, url_env: …}}`";
            return Err(Problem::at(&node.place, "`services` lists no service").help(help).into());
        }
        let (mut services, mut problems) = (Vec::<ServiceSettings>::new(), Problems::default());
        for (name, place, keys) in named {
            let Some(service) = problems.keep(ServiceSettings::read(name, place, &keys)) else {
                continue;
            };
            let clashes = |other: &&ServiceSettings| {
                other.name == service.name
                    || (other.url_env.is_some() && other.url_env == service.url_env)
            };
            if let Some(other) = services.iter().find(clashes) {
                let message = format!("this service has the name or `url_env` of `{}`", other.name);
                problems.push(Problem::at(place, message).help("give each service its own"));
            }
            services.push(service);
        }
        problems.or(Self(services))
    }

    fn schema() -> Schema {
        let names: Vec<_> = VENDORS.iter().map(|vendor| vendor.name).collect();
        schema!({"anyOf": [
            {"type": "array", "items": {"enum": names}, "minItems": 1},
            {"type": "object", "additionalProperties": ServiceKeys::schema(), "minProperties": 1},
        ]})
    }
}

impl ServiceSettings {
    fn read(name: String, place: &Place, keys: &Node) -> Result<Self, Problems> {
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_".contains(it);
        if name.is_empty() || !name.chars().all(is_plain) || [TARGET, JUDGE].contains(&&*name) {
            let help = "use letters, digits, `-` and `_`, and neither `target` nor `judge`";
            let message = format!("`{name}` cannot be the name of a service");
            return Err(Problem::at(place, message).help(help).into());
        }
        let ServiceKeys { url, url_env, key_env, samples } = ServiceKeys::read(keys)?;
        let vendor = VENDORS.iter().find(|vendor| vendor.name == name);
        let has_default_url = url.is_none();
        let url = match (url, vendor) {
            (Some(url), _) => url,
            (None, Some(vendor)) => Template::parse(vendor.url, place)?,
            (None, None) => {
                let known = listed(VENDORS.iter().map(|vendor| vendor.name));
                let help = format!(
                    "write `services: {{{name}: {{url: …}}}}`; only {known} are known by name"
                );
                let message = format!("the service `{name}` has no `url`");
                return Err(Problem::at(place, message).help(help).into());
            }
        };
        if url.placeholders().next().is_some() {
            let help = "give the service's base URL, like `https://api.example.com/v1`";
            return Err(Problem::at(&url.place, "placeholders are not filled here")
                .help(help)
                .into());
        }
        // Replaying needs no HTTP client, so a build without one takes the URL as it is.
        if cfg!(feature = "http") {
            Url::new(url.clone())?;
        }
        let named = |VariableName(name): VariableName| name.value;
        let usual_keys = vendor.iter().flat_map(|it| it.key_envs).map(|&name| name.into());
        Ok(Self {
            url_env: url_env.map(named).or(vendor.map(|it| it.url_env.into())),
            key_envs: key_env.map(named).into_iter().chain(usual_keys).collect(),
            name,
            url,
            has_default_url,
            samples,
        })
    }
}
