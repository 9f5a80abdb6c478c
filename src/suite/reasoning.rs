//! The key `reasoning`.

use std::borrow::Cow;

use crate::case::Reply;
use crate::setting::choice;
use crate::text::without_reasoning;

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
        let beside_calls = (!reply.tool_calls.is_empty()).then_some("".into());
        let rest = without_reasoning(output).or(beside_calls).ok_or(
            "the output is reasoning that never ends; raise the model's token limit, or score it with `reasoning: keep`",
        )?;
        if rest.len() != output.len() {
            *output = Cow::into_owned(rest);
        }
        Ok(())
    }
}
