use super::*;

fn draw(random: &mut fastrand::Rng, longest: usize, tokens: std::ops::Range<Token>) -> Vec<Token> {
    (0..random.usize(..longest)).map(|_| random.u32(tokens.clone())).collect()
}

#[test]
fn the_subsequence_is_as_long_as_by_the_full_table() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..60 {
        let size = random.u32(2..60);
        let output = draw(&mut random, 400, 0..size + 2);
        let reference = draw(&mut random, 400, 1..size);
        let mut row = vec![0; reference.len() + 1];
        for token in &output {
            let above = row.clone();
            for (at, other) in reference.iter().enumerate() {
                row[at + 1] =
                    row[at].max(above[at + 1]).max(above[at] + usize::from(token == other));
            }
        }
        assert_eq!(common_subsequence(&output, &reference), row[reference.len()]);
    }
}

#[test]
fn an_ngram_counts_as_often_as_the_reference_that_has_it_most() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..400 {
        let n = random.usize(1..=4);
        let output = draw(&mut random, 30, 0..4);
        let references: Vec<_> =
            (0..random.usize(1..4)).map(|_| draw(&mut random, 30, 1..4)).collect();
        let count = |tokens: &[Token], ngram| tokens.windows(n).filter(|&w| w == ngram).count();
        let distinct: std::collections::HashSet<&[Token]> = output.windows(n).collect();
        let clipped = distinct.into_iter().map(|ngram| {
            let most = references.iter().map(|reference| count(reference, ngram)).max().unwrap();
            count(&output, ngram).min(most)
        });
        assert_eq!(shared_ngrams(&output, &references, n), clipped.sum::<usize>());
    }
}
