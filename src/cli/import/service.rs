//! promptfoo's HTTP provider as an `http` target, and URLs and headers without their keys.

use regex::regex;

use super::config::printed;
use super::inputs::Inputs;
use super::nunjucks::{self, Piece};
use super::omissions::{Omissions, Why};
use super::provider::Provider;
use super::secrets::{
    REMOVED, holds_a_key, in_url, is_key_variable, is_secret, variable_for, variable_in,
    without_secrets,
};
use crate::dataset::promptfoo::yaml::{Map, Yaml};
use crate::document::{Node, Scalar, Value, json};
use crate::error::Place;

const KNOWN: &str =
    "url method headers body queryParams transformResponse responseParser maxRetries";

/// What fills a request: the variables of a test, and the prompt as `{{prompt}}`.
pub(super) struct Filling<'a, 'b> {
    pub inputs: &'a mut Inputs<'b>,
    pub prompt: &'a [Piece],
}

impl Filling<'_, '_> {
    fn template(&mut self, pieces: &[Piece]) -> Result<String, Why> {
        let filled = |piece: &Piece| match piece {
            Piece::Value(it) if it.path == ["prompt"] => match it.filters[..] {
                [] => self.inputs.template(self.prompt),
                _ => Err("it puts the prompt through a filter".into()),
            },
            _ => self.inputs.template(std::slice::from_ref(piece)),
        };
        pieces.iter().map(filled).collect()
    }

    fn body(&mut self, node: &Node) -> Result<Yaml, Why> {
        Ok(match &node.value {
            Value::Scalar(text, Scalar::Text) => self.template(&nunjucks::parse(text)?)?.into(),
            Value::List(items) => {
                Yaml::List(items.iter().map(|it| self.body(it)).collect::<Result<_, _>>()?)
            }
            Value::Map(entries) => {
                let pairs = entries.iter().map(|entry| Ok((&entry.key, self.body(&entry.node)?)));
                Yaml::Map(pairs.collect::<Result<_, Why>>()?)
            }
            _ => node.into(),
        })
    }

    /// A body that is JSON in a text. Its blocks are worked out first, as they may hold syntax.
    fn parsed_body(&mut self, text: &str, place: &Place) -> Result<Node, Why> {
        let dumped = regex!(r"\{\{([^{}|]+)\|\s*dump\s*\}\}");
        let source = |piece: Piece| match piece {
            Piece::Value(it) => {
                let filters: String =
                    it.filters.iter().map(|filter| format!("|{}", filter.source())).collect();
                Ok(format!("{{{{{}{filters}}}}}", it.path.join(".")))
            }
            piece => Some(self.inputs.template(&[piece])?)
                .filter(|text| !text.starts_with("{{input."))
                .ok_or_else(|| "its body has another shape from case to case".to_owned()),
        };
        let pieces = nunjucks::parse(&dumped.replace_all(text, r#""{{$1}}""#))?;
        let text = pieces.into_iter().map(source).collect::<Result<String, Why>>()?;
        json::parse(&text, place).map_err(|_| "its body is not JSON; use a `command` target".into())
    }
}

/// The request, without the way to the output.
pub(super) fn request(
    provider: &Provider,
    mut filling: Filling<'_, '_>,
    omissions: &mut Omissions,
) -> Result<Map, Why> {
    let settings = &provider.settings;
    if settings.get("request").is_some() {
        return Err("it is a raw request; write its parts as an `http` target".into());
    }
    let mut address = settings.text_at("url").unwrap_or(&provider.id).to_owned();
    for param in settings.get("queryParams").map_or(&[][..], Node::entries) {
        address.push(if address.contains('?') { '&' } else { '?' });
        address += &format!("{}={}", param.key, printed(&param.node));
    }
    let mut target = Map::of("url", url(&address, &settings.place, Some(&mut filling), omissions)?);
    if let Some(method) = settings.text_at("method") {
        target.set("method", method.to_uppercase());
    }
    let headers = headers(settings.get("headers"), Some(&mut filling), omissions)?;
    target.set_unless_empty("headers", headers);
    if let Some(body) = settings.get("body") {
        let body = body
            .as_str()
            .map_or(Ok(body.clone()), |text| filling.parsed_body(text, &body.place))?;
        target.set("body", filling.body(&without_keys(&body, omissions))?);
    }
    for entry in
        settings.entries().iter().filter(|entry| KNOWN.split(' ').all(|known| known != entry.key))
    {
        let original = Node::map([(entry.key.as_str(), entry.node.clone())], entry.place.clone());
        let why = "an `http` target has none like it";
        omissions.leave_out(&format!("the setting `{}`", entry.key), &original, why);
    }
    Ok(target)
}

/// For the JSON of a request, where no variable is read.
pub(super) fn without_keys(node: &Node, omissions: &mut Omissions) -> Node {
    without_secrets(node, &mut |name, secret| match printed(secret) {
        template if template.contains("{{") => template,
        _ => {
            let message =
                format!("`{name}`, as a key is never copied; send it in a header, as `${{NAME}}`");
            omissions.list(&secret.place, message);
            REMOVED.into()
        }
    })
}

pub(super) fn url(
    typed: &str,
    place: &Place,
    filling: Option<&mut Filling<'_, '_>>,
    omissions: &mut Omissions,
) -> Result<String, Why> {
    let without_keys = in_url(typed, |name, key| {
        format!("${{{}}}", omissions.variable(place, &format!("URL_{}", variable_for(name)), key))
    });
    with_variables(&without_keys, filling)
}

pub(super) fn headers(
    typed: Option<&Node>,
    mut filling: Option<&mut Filling<'_, '_>>,
    omissions: &mut Omissions,
) -> Result<Map, Why> {
    let mut headers = Map::default();
    for entry in typed.map_or(&[][..], Node::entries) {
        let mut value = printed(&entry.node);
        if (is_secret(&entry.key) || holds_a_key(&value)) && variable_in(&value).is_none() {
            let scheme = ["Bearer ", "Basic "].into_iter().find(|scheme| value.starts_with(scheme));
            let var =
                value.split_once("{{").and_then(|(_, rest)| Some(rest.split_once("}}")?.0.trim()));
            let name = variable_for(var.unwrap_or(&entry.key));
            let key = var.map_or(value.clone(), |var| format!("{{{{{var}}}}}"));
            let variable = omissions.variable(&entry.place, &name, &key);
            value = format!("{}${{{variable}}}", scheme.unwrap_or_default());
        }
        headers.set(&entry.key, with_variables(&value, filling.as_deref_mut())?);
    }
    Ok(headers)
}

/// With `{{env.NAME}}` as `${NAME}`.
fn with_variables(text: &str, mut filling: Option<&mut Filling<'_, '_>>) -> Result<String, Why> {
    let filled = |piece: Piece| match (piece, &mut filling) {
        (Piece::Environment(name), _) => Ok(format!("${{{name}}}")),
        (Piece::Value(it), _) if is_key_variable(&it.path[0]) => {
            Ok(format!("${{{}}}", variable_for(&it.path[0])))
        }
        (Piece::Text(text), _) => Ok(text),
        (piece, Some(filling)) => filling.template(&[piece]),
        (_, None) => Err("its URL or a header differs from case to case".into()),
    };
    nunjucks::parse(text)?.into_iter().map(filled).collect()
}
