//! Metrics that ask a local natural-language-inference model whether one text follows from another.

use crate::error::Problem;
use crate::metric::{Built, Declaration};
use crate::setting::{Located, section};

section! {
    pub(super) struct Options {
        /// A model on the Hugging Face hub, like `owner/name`, or a folder, like `./models/nli`.
        model: Option<Located<String>>,
        /// The model's commit, tag or branch on the hub.
        revision: Option<Located<String>>,
    }
}

/// `faithfulness` under `by: nli`. It reads [`Options`] and passes over other keys.
pub(super) fn faithfulness(declaration: &Declaration<'_>) -> Built {
    unavailable(declaration)
}

/// `nugget_recall` under `by: nli`. It reads [`Options`] and passes over other keys.
pub(super) fn nugget_recall(declaration: &Declaration<'_>) -> Built {
    unavailable(declaration)
}

fn unavailable(declaration: &Declaration<'_>) -> Built {
    Err(Problem::at(&declaration.node.place, "this build of evalgate lacks the `models` feature")
        .help("add `features = [\"models\"]` to evalgate in Cargo.toml")
        .into())
}
