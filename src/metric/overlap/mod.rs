//! What an output has in common with its references: n-grams, and a subsequence.
//!
//! An output may have a million tokens and test builds are unoptimised, so tokens become numbers
//! first, and only the references' n-grams are stored.

#[cfg(test)]
mod tests;

use std::collections::HashMap;

/// The tokens of a case's references are numbered from 1.
pub(super) type Token = u32;

/// Any token that no reference has.
const UNKNOWN: Token = 0;

/// One case's texts, with equal tokens as equal numbers.
pub(super) struct Numbered {
    pub references: Vec<Vec<Token>>,
    pub output: Vec<Token>,
}

impl Numbered {
    /// `split` visits each token of a text.
    pub fn new(
        references: &[String],
        output: &str,
        split: impl Fn(&str, &mut dyn FnMut(&str)),
    ) -> Self {
        let numbers = |text: &str, number: &mut dyn FnMut(&str) -> Token| {
            let mut tokens = Vec::new();
            split(text, &mut |token| tokens.push(number(token)));
            tokens
        };
        let mut vocabulary: HashMap<String, Token> = HashMap::new();
        let mut add = |token: &str| {
            let next = vocabulary.len() as Token + 1;
            *vocabulary.entry(token.into()).or_insert(next)
        };
        let references = references.iter().map(|reference| numbers(reference, &mut add)).collect();
        let mut find = |token: &str| vocabulary.get(token).copied().unwrap_or(UNKNOWN);
        Self { references, output: numbers(output, &mut find) }
    }
}

pub(super) fn ngrams(tokens: &[Token], n: usize) -> usize {
    (tokens.len() + 1).saturating_sub(n)
}

/// How many of the output's n-grams match, for `n` up to 4. Each counts at most as often as it
/// stands in any one reference.
pub(super) fn shared_ngrams(output: &[Token], references: &[Vec<Token>], n: usize) -> usize {
    let mut allowed: Vec<(u128, usize)> = Vec::new();
    for reference in references {
        let mut all = Vec::with_capacity(reference.len());
        each_known_ngram(reference, n, |ngram| all.push(ngram));
        all.sort_unstable();
        allowed.extend(all.chunk_by(|a, b| a == b).map(|same| (same[0], same.len())));
    }
    if references.len() > 1 {
        allowed.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(b.1.cmp(&a.1)));
        allowed.dedup_by_key(|&mut (ngram, _)| ngram);
    }
    let mut shared = 0;
    each_known_ngram(output, n, |ngram| {
        if let Ok(at) = allowed.binary_search_by(|it| it.0.cmp(&ngram))
            && allowed[at].1 > 0
        {
            allowed[at].1 -= 1;
            shared += 1;
        }
    });
    shared
}

/// Visits each n-gram that has no unknown token, packed into one number.
fn each_known_ngram(tokens: &[Token], n: usize, mut visit: impl FnMut(u128)) {
    let mask = u128::MAX >> (128 - 32 * n);
    let (mut ngram, mut known) = (0, 0);
    for &token in tokens {
        ngram = (ngram << 32 | token as u128) & mask;
        known = if token == UNKNOWN { 0 } else { known + 1 };
        if known >= n {
            visit(ngram);
        }
    }
}

/// The length of the longest common subsequence, by the bit-vector method of Crochemore,
/// Iliopoulos, Pinzon and Reid (2001). It takes 128 tokens of the reference at a time, so memory
/// is linear and time is the product of the lengths over 128.
pub(super) fn common_subsequence(output: &[Token], reference: &[Token]) -> usize {
    let size = reference.iter().max().map_or(0, |&last| last as usize + 1);
    // Each output token that could match, with its carry bit for the next block.
    let could_match = |token: &&Token| **token != UNKNOWN && (**token as usize) < size;
    let mut steps: Vec<_> =
        output.iter().filter(could_match).map(|&token| (token, false)).collect();
    let positions: &mut [u128] = &mut vec![0; size];
    let mut length = 0;
    for block in reference.chunks(128) {
        for (position, &token) in block.iter().enumerate() {
            positions[token as usize] |= 1 << position;
        }
        let mut row = u128::MAX;
        for (token, carry) in &mut steps {
            let matches = positions[*token as usize];
            if matches != 0 || *carry {
                let (sum, first) = row.overflowing_add(row & matches);
                let (sum, second) = sum.overflowing_add(*carry as u128);
                (row, *carry) = (sum | (row & !matches), first || second);
            }
        }
        length += row.count_zeros() as usize;
        block.iter().for_each(|&token| positions[token as usize] = 0);
    }
    length
}
