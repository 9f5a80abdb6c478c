//! The key `reasoning`.

use crate::case::Reply;
use crate::document::Node;
use crate::error::Problem;
use crate::setting::choice;
use crate::text::{reasoning_mark, without_reasoning};

choice! {
    /// What becomes of the reasoning that a model writes into its output.
    pub(crate) enum Reasoning {
        Drop = "drop",
        Keep = "keep",
    }
}

impl Reasoning {
    /// Leaves in `reply` what is to be scored. Reasoning that never ends is no output, not an empty one.
    pub fn apply(self, reply: &mut Reply) -> Result<(), String> {
        let Some(output) = reply.output.as_mut().filter(|_| self == Self::Drop) else {
            return Ok(());
        };
        // A call to a tool is a reply by itself.
        let beside_calls = (!reply.tool_calls.is_empty()).then_some("");
        let rest = without_reasoning(output).or(beside_calls).ok_or(
            "the output has only unfinished reasoning, and no answer; raise the model's token limit, or score it with `reasoning: keep`",
        )?;
        if rest.len() != output.len() {
            *output = rest.to_owned();
        }
        Ok(())
    }
}

/// A check that names a mark of reasoning cannot see one that opens an output, so the suite that was read
/// from `root` must say what it means. `options` may also be a rubric, or a pattern of `extract`.
pub(super) fn refuse_unseen_mark(options: &Node, root: &Node) -> Result<(), Problem> {
    match options.as_str().and_then(reasoning_mark) {
        Some(mark) if root.get("reasoning").is_none() => {
            let message = format!("this names `{mark}`, but reasoning is left out of each output");
            Err(Problem::at(&options.place, message).help(
                "set `reasoning: keep` in the suite, or `reasoning: drop` to check only what is left",
            ))
        }
        _ => options.children().try_for_each(|inner| refuse_unseen_mark(inner, root)),
    }
}
