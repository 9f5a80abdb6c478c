use super::index::{Found, Index, Weights};

const USUAL: Weights = Weights { k1: 1.2, b: 0.75 };

fn search(passages: &[&str], query: &str, k: usize) -> Vec<Found> {
    Index::new(passages.iter().copied(), USUAL).search(query, k)
}

fn order(passages: &[&str], query: &str, k: usize) -> Vec<usize> {
    search(passages, query, k).iter().map(|found| found.passage).collect()
}

#[test]
fn a_score_is_lucenes_and_a_repeated_query_token_counts_each_time() {
    let passages = ["tea tea cake milk", "cake", "milk"];
    // N 3, df 1, tf 2, dl 4, avgdl 2.
    let expected = (1.0_f64 + 2.5 / 1.5).ln() * 2.0 / (2.0 + 1.2 * (0.25 + 0.75 * 2.0));
    assert!((search(&passages, "tea", 5)[0].score - expected).abs() < 1e-12);
    assert!((search(&passages, "Tea? TEA!", 5)[0].score - 2.0 * expected).abs() < 1e-12);
}

#[test]
fn ties_keep_corpus_order_and_passages_without_a_shared_token_are_left_out() {
    let passages = ["a x", "b x", "a x", "a x", "a x", "a x", "a a"];
    assert_eq!(order(&passages, "a", 2), [6, 0]);
    assert_eq!(order(&passages, "a", 20), [6, 0, 2, 3, 4, 5]);
    assert!(order(&passages, "z ?", 20).is_empty());
    assert!(order(&["", "?"], "a", 20).is_empty());
}

#[test]
fn tokens_are_runs_of_letters_digits_and_underscores() {
    let passages = ["max_size", "Max-size", "CAFE\u{301}", "v2.5"];
    assert_eq!(order(&passages, "size", 5), [1]);
    assert_eq!(order(&passages, "MAX_SIZE", 5), [0]);
    assert_eq!(order(&passages, "caf\u{e9}", 5), [2]);
    assert_eq!(order(&passages, "5", 5), [3]);
}

#[test]
fn a_word_is_found_with_its_particle_and_in_a_script_without_spaces() {
    let passages = [
        "배송은 사흘 걸립니다",
        "환불은 1443년에 됩니다",
        "北京是中国的首都",
        "上海有Python大会",
        "กรุงเทพเป็นเมืองหลวง",
        "İade süresi",
        "हिन्दी भाषा",
    ];
    for (query, passage) in [
        ("환불", 1),
        ("환불이 되나요", 1),
        ("1443", 1),
        ("中国的首都在哪里", 2),
        ("python", 3),
        ("เมืองหลวง", 4),
        ("iade", 5),
    ] {
        assert_eq!(order(&passages, query, 1), [passage], "{query}");
    }
    assert!(order(&passages, "दी", 9).is_empty());
    assert_eq!(order(&["京北", "北京"], "北京", 9), [1, 0]);
}

#[test]
fn the_index_agrees_with_the_formula_applied_to_every_passage() {
    let mut random = fastrand::Rng::with_seed(25);
    for _ in 0..100 {
        let (size, k) = (random.usize(1..40), random.usize(1..8));
        let Weights { k1, b } = Weights { k1: 2.0 * random.f64(), b: random.f64() };
        let mut words = || -> Vec<String> {
            (0..random.usize(1..7)).map(|_| random.char('a'..='h').to_string()).collect()
        };
        let passages: Vec<_> = (0..size).map(|_| words()).collect();
        let query = words();

        let mean = passages.iter().map(Vec::len).sum::<usize>() as f64 / size as f64;
        let weight = |passage: &[String], word: &String| {
            let df = passages.iter().filter(|other| other.contains(word)).count() as f64;
            let tf = passage.iter().filter(|other| *other == word).count() as f64;
            (1.0 + (size as f64 - df + 0.5) / (df + 0.5)).ln() * tf
                / (tf + k1 * (1.0 - b + b * passage.len() as f64 / mean))
        };
        let scores: Vec<f64> = (passages.iter())
            .map(|passage| query.iter().map(|word| weight(passage, word)).sum())
            .collect();
        let mut expected: Vec<f64> = scores.iter().copied().filter(|&score| score > 0.0).collect();
        expected.sort_by(|a, b| b.total_cmp(a));
        expected.truncate(k);

        let texts: Vec<String> = passages.iter().map(|words| words.join(" ")).collect();
        let index = Index::new(texts.iter().map(String::as_str), Weights { k1, b });
        let found = index.search(&query.join(" "), k);
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(expected) {
            assert!((found.score - expected).abs() < 1e-9, "{texts:?} {query:?}");
            assert!((scores[found.passage] - expected).abs() < 1e-9, "{texts:?} {query:?}");
        }
    }
}
