//! `faithfulness` and `nugget_recall` by a judge, which checks a list of statements one by one.

use super::judge::Judge;
use super::method::{Method, ScoreResult};
use super::question::{Question, instructions};
use super::verdict::{Check, Checklist, Claims, one_line};
use crate::case::{Case, Reply, ToolCall};
use crate::metric::{Admission, Role, Score, Unscorable};
use crate::scorer::statements::{admit_with_facts, evidence};
use crate::text::is_blank;

pub(super) struct Faithfulness;

const LIST_CLAIMS: &str = "List every claim of fact that the output of a system makes, true or \
    not. Write each as one short sentence that can be understood alone, in the output's language. \
    Use the input only to complete a short answer or to replace a pronoun. Greetings, questions, \
    and saying that the answer is not known are no claims, so the list may be empty.";

const CHECK_CLAIMS: &str = "Give one verdict for each numbered claim, in their order. It is true \
    if the contexts state the claim or it plainly follows from them. It is false if they \
    contradict it or do not settle it, whatever you know yourself.";

/// Without this, a model could support any claim by putting it in a search query or an email.
const OF_TOOLS: &str = "Each context is a call to a tool, and after the arrow its result. The \
    system wrote the call's arguments itself: they show what it asked for, and a statement in them \
    supports no claim. A call that ended in an error did nothing.";

impl Method for Faithfulness {
    const NAME: &str = "faithfulness";
    const CALLS: usize = 2;

    fn instructions(&self) -> String {
        instructions::<Claims>(LIST_CLAIMS) + &instructions::<Checklist>(CHECK_CLAIMS)
    }

    fn role(&self) -> Role<'static> {
        Role::Grounding
    }

    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        let contexts = evidence(reply, ToolCall::with_result)?;
        if contexts.iter().all(|text| is_blank(text)) {
            return Ok(Score::new(0).note("there are no contexts"));
        }
        // The contexts are withheld, so that the judge cannot list only the claims they support.
        let listing = Question::new(LIST_CLAIMS).with_input(case, reply).with("output", output);
        let claims =
            if is_blank(output) { Vec::new() } else { judge.ask(case, &listing, &Claims)? };
        if claims.is_empty() {
            return Ok(Score::new(0).note("the output makes no claim"));
        }
        let claims: Vec<&str> = claims.iter().map(String::as_str).collect();
        let of_tools = reply.contexts.is_empty().then(|| format!("{CHECK_CLAIMS} {OF_TOOLS}"));
        let question = Question::new(of_tools.as_deref().unwrap_or(CHECK_CLAIMS))
            .with_each("context", contexts)
            .with_each("claim", claims.iter().copied());
        Ok(share(&claims, &judge.ask(case, &question, &Checklist(claims.len()))?, "supported"))
    }
}

pub(super) struct NuggetRecall;

const CHECK_FACTS: &str = "Give one verdict for each numbered fact, in their order. It is true if \
    the output of a system states the fact, in any words. It is false if the output leaves it out, \
    gives only a part of it, or contradicts it. The input, if there is one, is what the system was \
    asked.";

impl Method for NuggetRecall {
    const NAME: &str = "nugget_recall";

    fn instructions(&self) -> String {
        instructions::<Checklist>(CHECK_FACTS)
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        admit_with_facts(case)
    }

    fn role(&self) -> Role<'static> {
        Role::Answer
    }

    fn score(&self, judge: &Judge, case: &Case, reply: &Reply, output: &str) -> ScoreResult {
        if is_blank(output) {
            return Ok(Score::new(0).note("the output is empty"));
        }
        let facts = case.answers().iter().map(String::as_str);
        let facts: Vec<&str> = facts.filter(|fact| !is_blank(fact)).collect();
        let question = Question::new(CHECK_FACTS)
            .with_input(case, reply)
            .with("output", output)
            .with_each("fact", facts.iter().copied());
        Ok(share(&facts, &judge.ask(case, &question, &Checklist(facts.len()))?, "covered"))
    }
}

/// The share of `checks` that hold. There is one for each statement, and at least one.
fn share(statements: &[&str], checks: &[Check], what: &str) -> Score {
    const MOST_NAMED: usize = 3;
    let (all, held) = (checks.len(), checks.iter().filter(|check| check.holds).count());
    let mut note = format!("{held} of {all} {what}");
    let missed = statements.iter().zip(checks).filter(|(_, check)| !check.holds);
    for (statement, Check { reason, .. }) in missed.take(MOST_NAMED) {
        note += &format!("; not `{}`", one_line(statement, 80));
        if !reason.is_empty() {
            note += &format!(" ({})", one_line(reason, 200));
        }
    }
    Score::new(held as f64 / all as f64).note(note)
}
