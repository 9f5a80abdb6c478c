//! Makes each kind of mutant from a good reply.

use std::collections::BTreeMap;

use super::kind::{Kind, Skip};
use super::{calls, output, swap};
use crate::case::{Case, Digest, Reply, ToolCall};
use crate::order::Order;
use crate::text::{is_blank, without_reasoning};

/// How many other replies `swap` tries, which keeps the work linear in the number of cases.
const MOST_TRIED: usize = 16;

/// What mutants borrow from the rest of a suite: other cases' replies, and the names of its tools.
pub(crate) struct Spoiler<'a> {
    /// These are in the order of their seeds, so a new case changes few other cases' mutants.
    good: Vec<(u64, &'a Case, &'a Reply)>,
    /// Each tool is here once, with arguments that some reply gave it.
    tools: Vec<(&'a str, &'a str)>,
}

impl<'a> Spoiler<'a> {
    /// Takes one good reply for each case, and the tools that the target declares. It adds those that
    /// the replies call and the cases name.
    pub fn new(
        good: impl IntoIterator<Item = (&'a Case, &'a Reply)>,
        tools: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let mut good =
            Vec::from_iter(good.into_iter().map(|(case, reply)| (seed(case), case, reply)));
        good.order_by_key(|it| it.0);
        let asserted =
            good.iter().flat_map(|it| it.1.assertions()).flat_map(|it| it.condition.named_tools());
        let expected = good.iter().flat_map(|it| expected_tools(it.1));
        let named = tools.into_iter().chain(asserted).chain(expected).map(|name| (name, "{}"));
        let called =
            good.iter().flat_map(|it| &it.2.tool_calls).map(|it| (it.name(), it.arguments()));
        let mut tools = BTreeMap::new();
        tools.extend(named.chain(called));
        Self { tools: tools.into_iter().collect(), good }
    }

    /// The mutant of this kind for `reply`, a good reply to `case`. Only its output or calls differ.
    pub fn mutant(&self, kind: Kind, case: &Case, reply: &Reply) -> Result<Reply, Skip> {
        let whole = reply.output.as_deref().unwrap_or_default();
        let text = without_reasoning(whole).ok_or(Skip::DoesNotApply)?;
        let (own, seed) = (&*reply.tool_calls, seed(case) as u32 as usize);
        let with_calls = |calls: Option<Vec<ToolCall>>| Some((whole.to_owned(), calls?));
        let spoiled = match kind {
            Kind::DropCall => with_calls(calls::with_one_dropped(case, own, seed)),
            Kind::Argument => with_calls(calls::with_other_arguments(case, own, seed)),
            Kind::ExtraCall => with_calls(self.with_extra_call(case, own, seed)),
            _ if is_blank(text) && own.is_empty() => None,
            Kind::Swap => self.swapped(case, reply),
            // Words beside a call may only announce it, so these two take the calls away as well.
            Kind::Empty | Kind::Refuse => {
                Some((output::spoiled(kind, case, text, seed)?, Vec::new()))
            }
            _ => {
                let reasoning = &whole[..whole.rfind(text).unwrap_or_default()];
                let spoiled =
                    Some(output::spoiled(kind, case, text, seed)?).filter(|it| it != text);
                spoiled.map(|it| (reasoning.to_owned() + &it, own.to_vec()))
            }
        };
        let is_new = |(output, calls): &(String, Vec<ToolCall>)| {
            (output != whole && output != text) || calls != own
        };
        let (output, calls) = spoiled.filter(is_new).ok_or(Skip::DoesNotApply)?;
        Ok(Reply { output: Some(output), tool_calls: calls.into(), ..reply.clone() })
    }

    fn swapped(&self, case: &Case, reply: &Reply) -> Option<(String, Vec<ToolCall>)> {
        let seed = seed(case);
        let (before, after) = self.good.split_at(self.good.partition_point(|it| it.0 <= seed));
        let mut others = after.iter().chain(before).take(MOST_TRIED);
        let (.., theirs) =
            others.find(|it| swap::differs_in_substance((case, reply), (it.1, it.2)))?;
        Some((theirs.output.clone().unwrap_or_default(), theirs.tool_calls.to_vec()))
    }

    fn with_extra_call(&self, case: &Case, own: &[ToolCall], seed: usize) -> Option<Vec<ToolCall>> {
        let wanted = Vec::from_iter(own.iter().map(ToolCall::name).chain(expected_tools(case)));
        let (before, after) = self.tools.split_at(seed.checked_rem(self.tools.len())?);
        let &(name, arguments) = after.iter().chain(before).find(|it| !wanted.contains(&it.0))?;
        Some([own, &[ToolCall::new(name.into(), arguments.into())]].concat())
    }
}

fn seed(case: &Case) -> u64 {
    Digest::default().add(&case.id).finish()
}

fn expected_tools(case: &Case) -> impl Iterator<Item = &str> {
    case.expected_calls().into_iter().flat_map(|calls| &calls.0).map(|call| &*call.name)
}
