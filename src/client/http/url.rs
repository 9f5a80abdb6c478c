//! The URL of a service.

use super::origin::Origin;
use super::transport;
use crate::client::percent;
use crate::client::template::{Piece, Template};
use crate::document::Node;
use crate::error::{Problem, Problems, require_feature};
use crate::setting::Setting;

/// An `http` or `https` URL, as far as can be told before its variables are read.
#[derive(Debug, Clone)]
pub(crate) struct Url(pub Template);

impl Url {
    pub fn new(mut template: Template) -> Result<Self, Problem> {
        for piece in &mut template.pieces {
            if let Piece::Text(text) = piece {
                *text = percent::legal_in_url(text);
            }
        }
        require_feature!("http", &template.place);
        if !template.pieces.iter().any(|piece| matches!(piece, Piece::Variable(_))) {
            origin(&template)?;
        }
        Ok(Self(template))
    }

    /// For messages: without a query or a password, which may be a key that was typed in.
    pub(super) fn shown(&self) -> String {
        let source = self.0.source.split('?').next().unwrap_or_default();
        let (scheme, rest) = source.split_at(source.find("://").map_or(0, |at| at + 3));
        let authority = rest.split('/').next().unwrap_or_default();
        format!("{scheme}{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
    }
}

/// The origin of a URL whose variables have been read. It receives the keys, so a placeholder may
/// not change it.
pub(super) fn origin(url: &Template) -> Result<Origin, Problem> {
    let origin = |filler: &'static str| transport::origin(&url.fill_with(|_| filler.into()));
    match (origin("1"), origin("2")) {
        (Some(one), Some(other)) if one == other => Ok(one),
        (Some(_), _) => {
            Err(Problem::at(&url.place, "a placeholder stands in the URL's host or port")
                .help("move it into the path or the query"))
        }
        (None, _) => {
            Err(Problem::at(&url.place, "this is not a valid `http://` or `https://` URL")
                .help("write it like `http://localhost:8000/v1`, and check any variable in it"))
        }
    }
}

impl Setting for Url {
    fn read(node: &Node) -> Result<Self, Problems> {
        Ok(Self::new(Template::read(node)?)?)
    }
}
