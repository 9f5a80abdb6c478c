//! `bleu`: the counts behind sacreBLEU's corpus figure, which [`Pooling::Bleu`] computes.

#[cfg(test)]
mod tests;

use super::overlap::{Numbered, ngrams, shared_ngrams};
use super::reading::{cases_where, name_cases};
use super::{
    Admission, Built, Declaration, Kind, Metric, Pooling, Properties, Reading, ReadingOptions,
    Score, Unscorable, kinds, text_answers,
};
use crate::case::{Case, Reply, Tally};
use crate::error::Problem;
use crate::setting::{Section, section};
use crate::text::rouge::is_unspaced;
use crate::text::sacrebleu::Tokeniser;

const ORDERS: [usize; 4] = [1, 2, 3, 4];

pub(super) const KINDS: &[Kind] = kinds! {
    /// Corpus BLEU as sacreBLEU computes it, divided by 100.
    metric "bleu" => [Options::KEYS, ReadingOptions::EXTRACT_KEYS], Bleu::build;
};

section! {
    struct Options {
        /// Put both sides in lower case.
        lowercase: bool = false,
        /// The sacreBLEU tokeniser.
        tokenize as "tokenize" | "tokenise": Tokeniser = Tokeniser::Mteval,
    }
}

struct Bleu {
    options: Options,
    /// The suite names a tokeniser, as it must to reproduce a published figure.
    names_tokeniser: bool,
    reading: Reading,
}

impl Bleu {
    fn build(declaration: &Declaration<'_>) -> Built {
        let (options, reading) = Reading::with_options(declaration)?;
        let names_tokeniser =
            ["tokenize", "tokenise"].iter().any(|key| declaration.node.get(key).is_some());
        Ok(Box::new(Self { options, names_tokeniser, reading }))
    }

    fn split(&self, text: &str, token: &mut dyn FnMut(&str)) {
        let lowered = self.options.lowercase.then(|| text.to_lowercase());
        self.options.tokenize.split(lowered.as_deref().unwrap_or(text), token);
    }

    fn longest_reference(&self, case: &Case) -> usize {
        let length = |answer: &String| {
            let mut tokens = 0;
            self.split(answer, &mut |_| tokens += 1);
            tokens
        };
        case.answers().iter().map(length).max().unwrap_or(0)
    }
}

impl Metric for Bleu {
    /// sacreBLEU's signature without `nrefs`, since the cases' fingerprints cover the references.
    fn signature(&self) -> String {
        let case = if self.options.lowercase { "lc" } else { "mixed" };
        let (tokenize, extract) = (self.options.tokenize, self.reading.extract_signature());
        format!("bleu v1 case:{case}|eff:no|tok:{tokenize}|smooth:exp{extract}")
    }

    fn properties(&self) -> Properties<'_> {
        Properties { pooling: Pooling::Bleu, ..Properties::ANSWER }
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unscorable> {
        text_answers(case.expected.as_ref()).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let answer = self.reading.answer(reply)?;
        let Numbered { references, output } =
            Numbered::new(case.answers(), &answer.text, |text, token| self.split(text, token));
        let lengths = references.iter().map(Vec::len);
        let nearest = lengths.min_by_key(|&length| (length.abs_diff(output.len()), length));
        let counts = [output.len(), nearest.unwrap_or(0)]
            .into_iter()
            .chain(ORDERS.map(|n| shared_ngrams(&output, &references, n)))
            .chain(ORDERS.map(|n| ngrams(&output, n)));
        Ok(answer.explain(Tally::counts(counts.map(|count| count as f64)).into()))
    }

    /// An errored case counts as both empty and wrong. If it were only empty, longer outputs
    /// elsewhere could make up for it, and it would score better than a poor translation.
    fn worst(&self, case: &Case) -> Tally {
        let length = self.longest_reference(case).max(1) as f64;
        Tally::counts([0.0, length].into_iter().chain([0.0; 4]).chain([length; 4]))
    }

    fn refusal(&self, cases: &[&Case]) -> Option<Problem> {
        const LONGEST_WORD: usize = 6;
        let is_clause = |run: &str| run.chars().count() > LONGEST_WORD;
        let has_clause =
            |text: &String| !text.is_ascii() && text.split(|c| !is_unspaced(c)).any(is_clause);
        let unspaced = cases_where(cases, |case| case.answers().iter().any(has_clause));
        // A few such cases do not decide the figure of a corpus.
        let first = unspaced
            .first()
            .filter(|_| !self.names_tokeniser && unspaced.len() * 5 >= cases.len())?;
        let message = format!(
            "`bleu` takes a whole clause for one word in {}, as the text has no spaces",
            name_cases(&unspaced)
        );
        let help = "set `tokenize: zh` for Chinese, and otherwise `tokenize: char`";
        Some(Problem::at(&first.place, message).help(help))
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let is_short = |case: &&Case| self.longest_reference(case) < ORDERS.len();
        let message = "no `expected` has four tokens, so `bleu` is 0 even if every output is right";
        let warning = Problem::new(message).help("use `token_f1` for short answers");
        Vec::from_iter((!cases.is_empty() && cases.iter().all(is_short)).then_some(warning))
    }
}
