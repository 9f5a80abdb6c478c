//! `bleu`: the counts behind sacreBLEU's corpus figure, which [`Pooling::Bleu`] computes.

#[cfg(test)]
mod tests;

use super::overlap::{Token, Vocabulary, ngrams, shared_ngrams};
use super::reading::name_cases;
use super::{
    Admission, Cutoff, Declaration, Kind, Metric, Pooling, Reading, ReadingOptions, Role, Score,
    Unfit, text_answers,
};
use crate::case::{Case, Reply, Tally};
use crate::error::{Problem, Problems};
use crate::setting::{Section, choice, section};
use crate::text::rouge::is_unspaced;
use crate::text::sacrebleu::Tokeniser;

const ORDERS: [usize; 4] = [1, 2, 3, 4];

pub(super) const KINDS: &[Kind] = &[Kind {
    name: "bleu",
    about: "Corpus BLEU as sacreBLEU computes it, divided by 100.",
    cutoff: Cutoff::Never,
    options: &[Options::KEYS, ReadingOptions::EXTRACT_KEYS],
    build: Bleu::build,
}];

section! {
    struct Options {
        /// Put both sides in lower case.
        lowercase: bool = false,
        /// The sacreBLEU tokeniser.
        tokenize as "tokenize" | "tokenise": Tokenize = Tokenize::Mteval,
    }
}

choice! {
    enum Tokenize {
        Mteval = "13a",
        International = "intl",
        Chinese = "zh",
        Characters = "char",
        WhiteSpace = "none",
    }
}

struct Bleu {
    options: Options,
    reading: Reading,
}

fn answers(case: &Case) -> &[String] {
    case.expected.as_ref().map_or(&[], |expected| expected.answers())
}

impl Bleu {
    fn build(declaration: &Declaration<'_>) -> Result<Box<dyn Metric>, Problems> {
        let (options, reading) = Reading::with_options(declaration)?;
        Ok(Box::new(Self { options, reading }))
    }

    fn tokens(&self, text: &str, mut number: impl FnMut(&str) -> Token) -> Vec<Token> {
        let tokeniser = match self.options.tokenize {
            Tokenize::Mteval => Tokeniser::Mteval,
            Tokenize::International => Tokeniser::International,
            Tokenize::Chinese => Tokeniser::Chinese,
            Tokenize::Characters => Tokeniser::Characters,
            Tokenize::WhiteSpace => Tokeniser::WhiteSpace,
        };
        let lowered = self.options.lowercase.then(|| text.to_lowercase());
        let mut tokens = Vec::new();
        tokeniser.split(lowered.as_deref().unwrap_or(text), |token| tokens.push(number(token)));
        tokens
    }

    fn longest_reference(&self, case: &Case) -> usize {
        answers(case).iter().map(|answer| self.tokens(answer, |_| 0).len()).max().unwrap_or(0)
    }
}

impl Metric for Bleu {
    /// sacreBLEU's, less `nrefs`: the references belong to the cases, which have fingerprints.
    fn signature(&self) -> String {
        let case = if self.options.lowercase { "lc" } else { "mixed" };
        let (tokenize, extract) = (self.options.tokenize, self.reading.extract_signature());
        format!("bleu v1 case:{case}|eff:no|tok:{tokenize}|smooth:exp{extract}")
    }

    fn admit(&self, case: &Case) -> Result<Admission, Unfit> {
        text_answers(case.expected.as_ref()).map(|_| Admission::Scored)
    }

    fn score(&self, case: &Case, reply: &Reply) -> Result<Score, String> {
        let mut vocabulary = Vocabulary::new();
        let answers = text_answers(case.expected.as_ref())?.answers().iter();
        let references: Vec<_> =
            answers.map(|answer| self.tokens(answer, |token| vocabulary.add(token))).collect();
        let answer = self.reading.answer(reply)?;
        let output = self.tokens(&answer.text, |token| vocabulary.find(token));
        let lengths = references.iter().map(Vec::len);
        let nearest = lengths.min_by_key(|&length| (length.abs_diff(output.len()), length));
        let counts = [output.len(), nearest.unwrap_or(0)]
            .into_iter()
            .chain(ORDERS.map(|n| shared_ngrams(&output, &references, n)))
            .chain(ORDERS.map(|n| ngrams(&output, n)));
        Ok(answer.explain(Tally::counts(counts.map(|count| count as f64)).into()))
    }

    fn role(&self) -> Role<'_> {
        Role::Answer
    }

    fn pooling(&self) -> Pooling {
        Pooling::Bleu
    }

    /// Both an empty output and a wrong one. An empty one alone would cost nothing while the other
    /// outputs are long enough to make up for it, and so beat a poor translation.
    fn worst(&self, case: &Case) -> Tally {
        let length = self.longest_reference(case).max(1) as f64;
        Tally::counts([0.0, length].into_iter().chain([0.0; 4]).chain([length; 4]))
    }

    fn warnings(&self, cases: &[&Case]) -> Vec<Problem> {
        let splits_on_spaces =
            !matches!(self.options.tokenize, Tokenize::Chinese | Tokenize::Characters);
        let is_mostly_unspaced = |text: &String| {
            !text.is_ascii()
                && 2 * text.chars().filter(|&c| is_unspaced(c)).count() > text.chars().count()
        };
        let unspaced = cases
            .iter()
            .filter(|case| splits_on_spaces && answers(case).iter().any(is_mostly_unspaced));
        let unspaced: Vec<&Case> = unspaced.copied().collect();
        let warning = if let Some(first) = unspaced.iter().min_by_key(|case| &case.id) {
            let message = format!(
                "`bleu` takes a whole clause for one word in {}, for want of spaces",
                name_cases(&unspaced)
            );
            Problem::at(&first.place, message)
                .help("set `tokenize: zh` for Chinese, and otherwise `tokenize: char`")
        } else if !cases.is_empty() && cases.iter().all(|case| self.longest_reference(case) < 4) {
            Problem::new(
                "no `expected` has four tokens, so `bleu` is 0 even if every output is right",
            )
            .help("use `token_f1` for short answers")
        } else {
            return Vec::new();
        };
        vec![warning]
    }
}
