use crate::case::{Reply, Tally};
use crate::metric::Pooling;
use crate::metric::testing::{expecting, metric, score};

fn tally(options: &str, output: &str, references: &[&str]) -> Tally {
    metric("bleu", options).score(&expecting(references), &Reply::new(output)).unwrap().tally
}

fn corpus<'a>(tallies: impl IntoIterator<Item = &'a Tally>) -> f64 {
    Pooling::Bleu.pool(tallies).unwrap().get()
}

/// The example in sacreBLEU's README, which scores 48.53.
#[test]
fn several_references_give_the_figure_of_sacrebleu() {
    let tallies = [
        tally("", "The dog bit the man.", &["The dog bit the man.", "The dog had bit the man."]),
        tally("", "It wasn't surprising.", &["It was not unexpected.", "No one was surprised."]),
        tally(
            "",
            "The man had just bitten him.",
            &["The man bit him first.", "The man had bitten the dog."],
        ),
    ];
    assert_eq!(corpus(&tallies), 0.485308);
}

#[test]
fn of_two_references_equally_near_in_length_the_shorter_counts() {
    for references in [["a b c", "a b c d e"], ["a b c d e", "a b c"]] {
        assert_eq!(tally("", "a b c d", &references).parts()[1].get(), 3.0);
    }
}

#[test]
fn a_short_sentence_is_scored_on_the_orders_that_it_has() {
    let of = |options, output, expected| {
        score(&*metric("bleu", options), &expecting(&[expected]), &Reply::new(output))
    };
    assert_eq!(of("", "Good day", "Good day"), 1.0);
    // The root of 1/2, and of a miss that is smoothed to 1/2.
    assert_eq!(of("", "good day", "Good day"), 0.5);
    assert_eq!(of("lowercase: true", "good day", "Good day"), 1.0);
    assert_eq!(of("extract: {pointer: /de}", r#"{"de": "Guten Tag"}"#, "Guten Tag"), 1.0);
    assert_eq!(of("", "", "Good day"), 0.0);
}

#[test]
fn an_error_is_no_better_than_a_missing_case_an_empty_output_or_a_wrong_one() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sentence = |longest: usize| {
        (0..random.usize(..=longest))
            .map(|_| format!("{} ", random.char('a'..='d')))
            .collect::<String>()
    };
    let bleu = metric("bleu", "");
    for round in 0..1000 {
        let others = [(); 3].map(|()| tally("", &sentence(2 + round % 14), &[&sentence(8)]));
        let with = |last: Option<Tally>| corpus(others.iter().chain(&last));
        let reference = sentence(8);
        let errored = with(Some(bleu.worst(&expecting(&[&reference]))));
        assert!(errored <= with(None));
        for output in [String::new(), "z ".repeat(reference.len() / 2), reference.clone()] {
            assert!(
                errored <= with(Some(tally("", &output, &[&reference]))),
                "{output:?} for {reference:?}"
            );
        }
    }
    assert_eq!(Pooling::Bleu.case_score(&bleu.worst(&expecting(&[""]))).get(), 0.0);
}

#[test]
fn references_that_bleu_cannot_measure_are_refused() {
    let refused = |options, expected| {
        let refusal = metric("bleu", options).refusal(&[&expecting(&[expected])]);
        refusal.iter().map(ToString::to_string).collect::<String>()
    };
    assert!(refused("", "北京是中国的首都。").contains("tokenize: zh"));
    assert!(metric("bleu", "").warnings(&[&expecting(&["port 8080"])])[0].message.contains("four"));
    assert_eq!(refused("tokenize: 13a", "北京是中国的首都。"), "");
    assert_eq!(refused("tokenize: zh", "北京是中国的首都。"), "");
    assert_eq!(refused("", "北京 是 中国 的 首都"), "");
    assert_eq!(refused("", "Beijing is written 北京."), "");
}
