use crate::metric::testing::{expecting, metric, scored};

#[test]
fn each_measure_divides_by_its_own_length() {
    let of = |name, options| {
        scored(name, options, "On the mat, a cat.", &["the cat sat on the red big mat"])
    };
    assert_eq!(of("rouge1", "measure: precision"), 0.8);
    assert_eq!(of("rouge1", "measure: recall"), 0.5);
    assert_eq!(of("rouge1", ""), 0.615385);
    assert_eq!(of("rouge2", ""), 0.181818);
    assert_eq!(of("rougeL", ""), 0.461538);
}

#[test]
fn identical_sentences_score_1_in_any_script() {
    for text in ["北京是中国的首都。", "Москва — столица России.", "भारत एक देश है", "กรุงเทพมหานคร"]
    {
        for name in ["rouge1", "rouge2", "rougeL"] {
            assert_eq!(scored(name, "stem: true", text, &[text]), 1.0, "{name} {text}");
        }
    }
    assert_eq!(scored("rougeL", "", "北京大学", &["北京"]), 0.666667);
    assert_eq!(scored("rouge1", "", "Zürich", &["rich"]), 0.0);
}

#[test]
fn only_words_of_four_letters_or_more_are_stemmed() {
    assert_eq!(scored("rouge1", "", "running cats", &["run cat"]), 0.0);
    assert_eq!(scored("rouge1", "stem: true", "running cats", &["run cat"]), 1.0);
    assert_eq!(scored("rouge1", "stem: true", "its", &["it"]), 0.0);
}

#[test]
fn the_reference_with_the_best_f_counts_in_any_order() {
    for references in [["a", "a b c d e"], ["a b c d e", "a"]] {
        assert_eq!(scored("rouge1", "measure: recall", "a b c d", &references), 0.8);
    }
    // Both have an F of 2/3.
    for references in [["a", "a b c d"], ["a b c d", "a"]] {
        assert_eq!(scored("rouge1", "measure: recall", "a b", &references), 1.0);
    }
}

#[test]
fn a_case_that_no_output_can_score_on_is_warned_of() {
    assert_eq!(scored("rouge1", "", "", &[""]), 0.0);
    let warnings = |name, expected| metric(name, "").warnings(&[&expecting(&[expected])]).len();
    assert_eq!(
        [warnings("rouge1", ""), warnings("rouge2", "Oslo"), warnings("rouge1", "Oslo")],
        [1, 1, 0]
    );
}

#[test]
fn swapping_the_sides_swaps_precision_and_recall() {
    let mut random = fastrand::Rng::with_seed(1);
    let alphabet: Vec<char> = "ab  é北ที\u{301}İ.1".chars().collect();
    for _ in 0..200 {
        let mut text = || {
            (0..random.usize(..30)).map(|_| random.choice(&alphabet).unwrap()).collect::<String>()
        };
        let (a, b) = (text(), text());
        for name in ["rouge1", "rouge2", "rougeL"] {
            let precision = scored(name, "measure: precision", &a, &[&b]);
            assert_eq!(precision, scored(name, "measure: recall", &b, &[&a]));
            assert!((0.0..=1.0).contains(&precision));
        }
        assert!(scored("rougeL", "", &a, &[&b]) <= scored("rouge1", "", &a, &[&b]));
    }
}
