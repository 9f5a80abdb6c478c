use super::*;
use crate::case::Tally;
use crate::error::Place;
use crate::metric::Pooling;

fn reread(text: &[u8]) -> Stored {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), text).unwrap();
    read_file(file.path(), &Place::file("s.snap"))
}

fn scores_in(text: &str) -> Scores {
    match reread(text.as_bytes()) {
        Stored::Found(scores) => scores,
        _ => panic!("unreadable:\n{text}"),
    }
}

fn damage_in(text: &str) -> String {
    match reread(text.as_bytes()) {
        Stored::Damaged(problem) => problem.to_string(),
        _ => panic!("not reported as damaged:\n{text}"),
    }
}

const FORMAT_1: &str = include_str!("../../tests/fixtures/format-1.snap");
const FORMAT_2: &str = include_str!("../../tests/fixtures/format-2.snap");

#[test]
fn a_baseline_of_format_1_opens_whole() {
    let scores = scores_in(FORMAT_1);
    let names: Vec<_> = scores
        .columns
        .iter()
        .map(|column| (column.name.as_str(), column.pooling, column.of_pairs))
        .collect();
    let expected = [
        ("bleu", Pooling::Bleu, false),
        ("negation_consistency", Pooling::Mean, true),
        ("slot_f1", Pooling::MicroF1, false),
        ("token_f1", Pooling::Mean, false),
    ];
    assert_eq!(names, expected);
    let row = Row {
        id: "needs index".into(),
        fingerprint: 0x0123_4567_89ab,
        cluster: Some("search".into()),
        errored: false,
        tallies: [None, Some(Tally::score(1)), None, Some(Tally::score(0.666667))].into(),
        replies: [].into(),
        output: KeptOutput::new("Yes,\n\"always\"", Outputs::Excerpt),
    };
    assert_eq!(scores.row("needs index"), Some(&row));
    assert!(scores.row("timeout").unwrap().errored);
    assert_eq!(scores.rows.len(), 5);
    assert_eq!(scores_in(&scores.snapshot_text()), scores);
}

#[test]
fn a_checkout_with_crlf_reads_the_same() {
    assert_eq!(scores_in(&FORMAT_1.replace('\n', "\r\n")), scores_in(FORMAT_1));
    assert_eq!(scores_in(&FORMAT_2.replace('\n', "\r\n")), scores_in(FORMAT_2));
}

#[test]
fn any_text_survives_the_trip() {
    let pieces = [
        "---",
        "\n",
        "\r\n",
        "\r",
        " ",
        "\t",
        "\"",
        "\\",
        "\0",
        "\u{1b}[0m",
        "\u{2028}",
        "\u{85}",
        "\u{a0}",
        "<<<<<<<",
        "-",
        "error",
        "cluster",
        "cases 1",
        "end",
        "case x",
        "=",
        "…",
        "é",
        "北",
        "🦀",
        "|",
        "'",
        "\u{feff}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for style in [Outputs::Excerpt, Outputs::Full, Outputs::None].repeat(200) {
        let mut text = || -> String {
            (0..random.usize(0..4))
                .map(|_| {
                    if random.u8(..5) == 0 {
                        random.char(..).to_string()
                    } else {
                        pieces[random.usize(..pieces.len())].into()
                    }
                })
                .collect()
        };
        let column = Column {
            name: text(),
            pooling: Pooling::Mean,
            of_pairs: false,
            signature: text().into(),
        };
        let tallies =
            [Some(Tally::score(0.000001).with_named(vec![(text(), Tally::score(1))]))].into();
        let row = Row {
            id: text(),
            fingerprint: 7,
            cluster: Some(text()),
            errored: true,
            tallies,
            replies: [].into(),
            output: KeptOutput::new(&[text(), text(), text()].concat(), style),
        };
        let scores = Scores { columns: vec![column], rows: vec![row] };
        assert_eq!(scores_in(&scores.snapshot_text()), scores);
    }
}

#[test]
fn a_baseline_cut_short_anywhere_is_damaged() {
    for whole in [FORMAT_1, FORMAT_2] {
        // Editors may take away the last line break, and insta does not keep it.
        for length in 0..whole.trim_end().len() {
            let stored = reread(&whole.as_bytes()[..length]);
            assert!(stored.scores().is_none() && stored.sound().is_err(), "cut at {length}");
        }
    }
}

#[test]
fn no_changed_byte_makes_the_reader_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let damaged = [FORMAT_1, FORMAT_2].repeat(500).into_iter().filter(|whole| {
        let mut bytes = whole.as_bytes().to_vec();
        bytes[random.usize(..whole.len())] = random.u8(..);
        matches!(reread(&bytes), Stored::Damaged(_))
    });
    assert!(damaged.count() > 500);
}

#[test]
fn damage_is_reported_at_its_line() {
    let conflict = FORMAT_1.replace("timeout  ", "<<<<<<< HEAD\ntimeout  ");
    assert!(
        damage_in(&conflict)
            .starts_with("s.snap:20: the baseline is damaged: it holds merge-conflict markers")
    );
    assert!(
        damage_in(&format!("<<<<<<< HEAD\n{FORMAT_1}"))
            .contains(":1: the baseline is damaged: it holds merge")
    );
    assert!(damage_in(&FORMAT_1.replace("0.666667", "6.666667")).starts_with("s.snap:18:"));
    assert!(
        damage_in(&FORMAT_1.replace("timeout  ", "booking  ")).contains("repeated or out of order")
    );
}

#[test]
fn a_later_format_asks_for_an_upgrade() {
    assert!(matches!(
        reread(FORMAT_1.replace("format 1", "format 3").as_bytes()),
        Stored::Newer(_)
    ));
}

#[test]
fn a_baseline_of_format_2_opens_whole() {
    let scores = scores_in(FORMAT_2);
    let replies = |id: &str, metric: &str| -> Vec<f64> {
        let tallies = scores.row(id).unwrap().each_reply(scores.column(metric).unwrap());
        tallies.map(|tally| tally.parts()[0].get()).collect()
    };
    assert_eq!(replies("needs index", "negation_consistency"), [1.0; 4]);
    assert_eq!(replies("needs index", "token_f1"), [1.0, 1.0, 0.5, 0.0]);
    assert_eq!(replies("needs index/negated", "negation_consistency"), [0.0; 0]);
    let row = |id| scores.row(id).unwrap();
    let named =
        [("contains: 14 days".to_owned(), Tally::score(1)), ("polite".to_owned(), Tally::score(0))];
    assert_eq!(row("refund").tallies[0], Some(Tally::score(0).with_named(named.into())));
    assert_eq!(row("refund").output.whole(), Some("Dear customer,\n\n  it takes 14 days. \nend"));
    assert_eq!(row("booking").tallies[3], Some(Tally::counts([2.0, 1.0, 0.0])));
    assert_eq!((row("booking").output.shown(), row("timeout").errored), (None, true));
    assert_eq!(row("needs index").cluster.as_deref(), Some("search"));
    let cut = &row("translation").output;
    assert_eq!((cut.whole(), cut.digest.map(u64::from)), (None, Some(0xabc)));
    assert_eq!(scores.snapshot_text(), FORMAT_2);
}

#[test]
fn a_tally_from_before_its_metric_was_removed_or_redefined_is_passed_over() {
    let merged = FORMAT_2.replace("slot_f1=2,1,0", "gone=1  slot_f1=1  token_f1=0.5");
    let scores = scores_in(&merged);
    let tallies = scores.row("booking").unwrap().tallies.iter().flatten();
    assert_eq!(tallies.collect::<Vec<_>>(), [&Tally::score(0.5)]);
    assert!(damage_in(&FORMAT_2.replace("0.625", "6.25")).starts_with("s.snap:16:"));
}

#[test]
fn both_sides_of_a_conflict_are_read_in_either_style() {
    let line = "  ffffffffffff  token_f1=0  error\n";
    let side = |score| format!("  ffffffffffff  token_f1={score}\n");
    for base in [String::new(), format!("||||||| base\n{line}")] {
        let conflict =
            format!("<<<<<<< HEAD\n{}{base}=======\n{}>>>>>>> other\n", side("1"), side("0.5"));
        let Stored::Unmerged(unmerged) = reread(FORMAT_2.replace(line, &conflict).as_bytes())
        else {
            panic!("{conflict}")
        };
        let expected = ["1", "0.5"].map(|score| scores_in(&FORMAT_2.replace(line, &side(score))));
        assert_eq!(unmerged.versions, expected);
    }
}

#[test]
fn cases_that_a_person_left_out_of_order_are_sorted_and_one_left_twice_is_unmerged() {
    let case = "case booking\n  00000000002a  slot_f1=2,1,0\n\n";
    let twice = FORMAT_2.replace("\nend\n", &format!("\n{case}end\n"));
    assert_eq!(scores_in(&twice.replacen(case, "", 1)), scores_in(FORMAT_2));
    assert!(matches!(reread(twice.as_bytes()), Stored::Unmerged(_)));
}

#[test]
fn an_output_keeps_what_it_can_in_another_style() {
    let (short, long) = ("yes", "word ".repeat(30));
    for text in [short, &long] {
        let full = KeptOutput::new(text, Outputs::Full);
        for style in [Outputs::Excerpt, Outputs::Full, Outputs::None] {
            assert_eq!(full.restyled(style), KeptOutput::new(text, style));
        }
    }
    let excerpt = KeptOutput::new(&long, Outputs::Excerpt);
    assert_eq!(excerpt.restyled(Outputs::Full), excerpt);
    assert!(excerpt.differs_unseen(&KeptOutput::new(&(long + "!"), Outputs::Excerpt)));
    assert!(!excerpt.differs_unseen(&excerpt));
}

#[test]
fn a_large_baseline_is_whole_or_has_the_line_of_its_damage() {
    let row = |number: usize| Row {
        id: format!("q{number:05}"),
        tallies: [Some(Tally::score(number.is_multiple_of(3)))].into(),
        output: KeptOutput::new(&format!("{number}\ncase q\nend"), Outputs::Full),
        ..Row::default()
    };
    let (name, signature) = ("exact_match".into(), String::from("v1").into());
    let columns = vec![Column { name, pooling: Pooling::Mean, of_pairs: false, signature }];
    let scores = Scores { columns, rows: (0..4_000).map(row).collect() };
    let text = scores.snapshot_text();

    assert_eq!(scores_in(&text), scores);
    for case in ["case q00100", "case q03900"] {
        let line = 1 + text.lines().position(|line| line == case).unwrap();
        for (added, line) in [("nonsense", line), ("end", line + 1)] {
            let damage = damage_in(&text.replace(case, &format!("{added}\n{case}")));
            assert!(damage.starts_with(&format!("s.snap:{line}:")), "{damage}");
        }
    }
}
