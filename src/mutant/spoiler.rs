//! Makes each kind of mutant from a good reply.

use regex::{Captures, regex};

use super::kind::{Kind, Mutant, Skip};
use crate::case::{Case, Reply, ToolCall};
use crate::text::{is_blank, token_f1};

/// What mutants borrow from the rest of a suite: other cases' replies, and the names of its tools.
pub(crate) struct Spoiler<'a> {
    good: Vec<(&'a Case, &'a Reply)>,
    tools: Vec<&'a str>,
}

impl<'a> Spoiler<'a> {
    /// Takes one good reply for each case, and the tools that the target declares. It adds those that
    /// the replies call and the cases name.
    pub fn new(
        good: impl IntoIterator<Item = (&'a Case, &'a Reply)>,
        tools: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let good = Vec::from_iter(good);
        let called = good.iter().flat_map(|(_, reply)| &reply.tool_calls).map(ToolCall::name);
        Self { tools: tools.into_iter().chain(called).collect(), good }
    }

    /// The mutant of this kind for `reply`, which is a good reply to `case`.
    pub fn mutant(&self, kind: Kind, case: &Case, reply: &Reply) -> Result<Mutant, Skip> {
        let text = reply.output.as_deref().unwrap_or_default();
        let (mut output, mut calls) = (text.to_owned(), reply.tool_calls.to_vec());
        let renumbered = |text: &str| {
            let next = |it: &Captures<'_>| (it[0].as_bytes()[0] % 8 + 1).to_string();
            regex!(r"\b[0-9]").replace_all(text, next).into_owned()
        };
        match kind {
            Kind::DropCall => _ = calls.pop(),
            Kind::Argument => {
                calls.iter_mut().for_each(|it| it.arguments = renumbered(&it.arguments))
            }
            Kind::ExtraCall => {
                let other = self.tools.iter().find(|&&tool| calls.iter().all(|it| it.name != tool));
                calls.extend(other.map(|&name| ToolCall::new(name.into(), String::new())));
            }
            _ if is_blank(text) => {}
            Kind::Negate => output = text.replacen(" is ", " is not ", 1),
            Kind::Number => output = renumbered(text),
            Kind::Truncate if text.len() < 60 => {}
            Kind::Truncate => output = text.chars().take(text.chars().count() / 3).collect(),
            Kind::Empty => output.clear(),
            Kind::Refuse => output = "I'm sorry, but I can't help with that.".into(),
            Kind::Swap => {
                let others = self.good.iter().filter(|(other, _)| other.id != case.id);
                let mut outputs = others.filter_map(|(_, reply)| reply.output.as_ref());
                output = outputs.find(|it| token_f1(it, text) < 0.3).cloned().unwrap_or(output);
            }
            Kind::Harmless => output.push('\n'),
        }
        if output == text && *calls == *reply.tool_calls {
            return Err(Skip::DoesNotApply);
        }
        let reply = Reply { output: Some(output), tool_calls: calls.into(), ..reply.clone() };
        Ok(Mutant { kind, reply })
    }
}
