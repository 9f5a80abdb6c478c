//! The `mutants` key.

use crate::document::Node;
use crate::error::Problems;
use crate::mutant::Kind;
use crate::setting::{OneOrMany, Schema, Setting, Share, schema, section};
use crate::stats::Fixed;

section! {
    struct Keys {
        /// The share of the mutants that must be caught; 1 if left out.
        min: Share = Share(1.0),
        /// The kinds of mutant that are not made.
        skip: OneOrMany<Kind> = OneOrMany(Vec::new()),
    }
}

pub(crate) struct MutantSettings {
    pub min: Fixed,
    pub skip: Vec<Kind>,
    /// `--mutants` skips the suite.
    pub is_off: bool,
}

impl Default for MutantSettings {
    fn default() -> Self {
        Self { min: Fixed::ONE, skip: Vec::new(), is_off: false }
    }
}

impl Setting for MutantSettings {
    fn read(node: &Node) -> Result<Self, Problems> {
        // A YAML 1.1 tool rewrites `off` as `false`.
        if matches!(node.as_str(), Some("off" | "false")) {
            return Ok(Self { is_off: true, ..Self::default() });
        }
        let Keys { min: Share(min), skip: OneOrMany(skip) } = Keys::read(node)?;
        Ok(Self { min: min.into(), skip, is_off: false })
    }

    fn schema() -> Schema {
        schema!({"anyOf": [{"enum": ["off", false]}, Keys::schema()]})
    }
}
