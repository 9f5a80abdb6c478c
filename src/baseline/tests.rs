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
        excerpt: "Yes,\n\"always\"".into(),
    };
    assert_eq!(scores.row("needs index"), Some(&row));
    assert!(scores.row("timeout").unwrap().errored);
    assert_eq!(scores.rows.len(), 5);
    assert_eq!(scores.to_string(), FORMAT_1);
}

#[test]
fn a_checkout_with_crlf_reads_the_same() {
    assert_eq!(scores_in(&FORMAT_1.replace('\n', "\r\n")), scores_in(FORMAT_1));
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
        "é",
        "北",
        "🦀",
        "|",
        "'",
        "\u{feff}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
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
        let column =
            Column { name: text(), pooling: Pooling::Mean, of_pairs: false, signature: text() };
        let tallies = [Some(Tally::score(0.000001))].into();
        let row = Row {
            id: text(),
            fingerprint: 7,
            cluster: Some(text()),
            errored: true,
            tallies,
            replies: [].into(),
            excerpt: text(),
        };
        let scores = Scores { columns: vec![column], rows: vec![row] };
        assert_eq!(scores_in(&scores.to_string()), scores);
    }
}

#[test]
fn a_baseline_cut_short_anywhere_is_damaged() {
    for length in 0..FORMAT_1.trim_end().len() {
        assert!(
            matches!(reread(&FORMAT_1.as_bytes()[..length]), Stored::Damaged(_)),
            "cut at {length}"
        );
    }
}

#[test]
fn no_changed_byte_makes_the_reader_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let damaged = (0..1_000).filter(|_| {
        let mut bytes = FORMAT_1.as_bytes().to_vec();
        bytes[random.usize(..FORMAT_1.len())] = random.u8(..);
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
        reread(FORMAT_1.replace("format 1", "format 2").as_bytes()),
        Stored::Newer(_)
    ));
}
