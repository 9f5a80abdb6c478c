//! One dataset gives one report, however it was saved.

use serde_json::Value;

use crate::run;
use crate::support::{Project, assert_near};

const JSONL: &str = r#"{"id": "007", "input": "Which version?", "expected": 1.10, "output": "1.10", "contexts": ["It is 1.10."], "tags": ["a", "b"], "must_pass": true}
{"id": 12345678901234567890, "input": "Say \"hi\", twice;\nplease", "expected": ["Zürich", "北京"], "output": "北京", "contexts": ["x", "y"], "tags": null}
{"input": "Is it?", "expected": "NA", "output": "null", "contexts": ["NA"], "cluster": "c"}
{"input": "Who knows?", "expected": [], "output": "", "contexts": ["z"], "cluster": "c"}
"#;

const CSV: &str = r#"id,input,expected,output,contexts,tags,cluster,must_pass
007,Which version?,1.10,1.10,['It is 1.10.'],"a, b",,TRUE
12345678901234567890,"Say ""hi"", twice;
please","[""Zürich"", ""北京""]",北京,"['x', 'y']",,,
,Is it?,NA,null,NA,,c,
,Who knows?,[],,z,,c,FALSE
"#;

const YAML: &str = r#"- {id: 007, input: Which version?, expected: 1.10, output: 1.10, contexts: [It is 1.10.], tags: [a, b], must_pass: true}
- id: 12345678901234567890
  input: |-
    Say "hi", twice;
    please
  expected: [Zürich, 北京]
  output: 北京
  contexts: [x, y]
- &shared {input: Is it?, expected: NA, output: "null", contexts: NA, cluster: c}
- <<: *shared
  input: Who knows?
  expected: ""
  output: ""
  contexts: z
"#;

/// The CSV file as another program would save it, with `edit` applied to the names.
fn table(separator: u8, style: csv::QuoteStyle, edit: fn(&str) -> String) -> String {
    let mut writer =
        csv::WriterBuilder::new().delimiter(separator).quote_style(style).from_writer(Vec::new());
    let mut reader = csv::Reader::from_reader(CSV.as_bytes());
    writer.write_record(reader.headers().unwrap().iter().map(edit)).unwrap();
    reader.records().for_each(|record| writer.write_record(&record.unwrap()).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

fn formats() -> [(&'static str, String); 5] {
    [
        ("d.jsonl", JSONL.into()),
        ("d.json", format!("[\n{}\n]\n", JSONL.trim_end().replace('\n', ",\n"))),
        ("d.yaml", YAML.into()),
        ("d.csv", CSV.into()),
        ("d.tsv", table(b'\t', csv::QuoteStyle::Necessary, str::to_owned)),
    ]
}

/// The report's figures, and the baseline, whose fingerprints cover each input and answer.
fn outcome(name: &str, contents: impl AsRef<[u8]>) -> (Value, Value, String) {
    let project = Project::with_suite(&format!(
        "metrics:\n  exact_match: {{normalise: none, min: 0.5}}\n  tagged: {{use: token_f1, tags: [b]}}\n  answer_in_context@2:\ndataset: data/{name}\n"
    ));
    let ran = project.write(&format!("evals/data/{name}"), contents).run_and_accept();
    assert_near(&ran.exits(0).says("s::case::007").metric("exact_match")["value"], 0.75, 0.0);
    let suite = ran.suite();
    (suite["metrics"].clone(), suite["results"].clone(), project.read("evals/snapshots/s.snap"))
}

#[test]
#[ignore = "takes seconds"]
fn every_format_encoding_and_line_end_gives_one_report() {
    let clean = outcome("d.jsonl", JSONL);
    for (name, text) in formats() {
        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 =
            |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        let forms: [Vec<u8>; 8] = [
            text.clone().into(),
            text.trim_end_matches('\n').into(),
            format!("\n\n{text}\n  \n\n").into(),
            text.replace('\n', "\r").into(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(&text, u16::to_le_bytes),
            marked.clone().into(),
        ];
        for (number, bytes) in forms.iter().enumerate() {
            assert_eq!(outcome(name, bytes), clean, "{name}, form {number}");
        }
    }
}

#[test]
fn separators_titles_and_spellings_of_the_header_give_one_report() {
    let clean = outcome("d.csv", CSV);
    let as_words = |name: &str| format!("{} ", name.replace("input", "Question").replace('_', " "));
    for text in [
        table(b';', csv::QuoteStyle::Necessary, str::to_uppercase),
        table(b'\t', csv::QuoteStyle::Always, str::to_owned),
        table(b',', csv::QuoteStyle::Necessary, as_words),
        format!("Support questions, spring,,,,,,\n,,,,,,,\n{CSV},,,,,,,\n"),
    ] {
        assert_eq!(outcome("d.csv", &text), clean, "{text}");
    }
}

#[test]
fn a_glob_over_several_formats_is_one_dataset() {
    let project = crate::project("*/part.*");
    project.write("evals/data/a/part.csv", "question,answer,prediction\nq,a,a\n");
    project.write("evals/data/b/part.jsonl", r#"{"input": "r", "expected": "a", "output": "b"}"#);
    let ran = project.run();
    assert_eq!((ran.exits(0).value("exact_match"), &ran.suite()["cases"]), (0.5, &2.into()));
}

#[test]
fn answers_are_the_characters_that_were_typed() {
    let pairs = [
        ("1.10", "1.10"),
        ("007", "007"),
        ("no", "no"),
        ("1e3", "1e3"),
        ("2024-01-05", "2024-01-05"),
        ("C# # the language", "C#"),
        ("issue # 12", "issue"),
    ];
    let row =
        |(typed, meant)| format!("- input: q{meant}\n  expected: {typed}\n  output: \"{meant}\"\n");
    let rows = pairs.map(row).concat();
    assert_eq!(run("d.yaml", &rows).exits(0).value("exact_match"), 1.0);
    let inline =
        format!("metrics: {{exact_match: 1}}\nnormalise: none\nregression: off\ncases:\n{rows}");
    assert_eq!(Project::with_suite(&inline).run().exits(0).value("exact_match"), 1.0);

    let ran = run("d.jsonl", JSONL);
    assert_eq!(ran.case("007")["scores"]["exact_match"], 1.0);
    assert_eq!(ran.case("12345678901234567890")["output"], "北京");

    let cells = ["NA", "null", "0042", "TRUE"];
    let ran = run(
        "d.csv",
        "id,input,expected,output\n".to_owned()
            + &cells.map(|it| format!("{it},{it},{it},{it}\n")).concat(),
    );
    assert_eq!(ran.value("exact_match"), 1.0);
    cells.iter().for_each(|&cell| assert_eq!(ran.case(cell)["output"], cell));
}

#[test]
fn a_failure_shows_the_answer_as_it_was_read() {
    let suite = "metrics: {exact_match: 1}\nregression: off\ncases:\n  - input: q\n    expected: issue # 12\n    output: other\n";
    Project::with_suite(suite).evalgate(&["run"]).exits(1).says("expected  issue\n");
}

#[test]
fn a_suite_may_be_utf16_with_windows_line_ends() {
    let suite = "\u{feff}metrics: {exact_match: 1}\r\nregression: off\r\ncases:\r\n  - {id: a, input: q, expected: é, output: é}";
    let project = Project::new();
    project
        .write("evals/s.yaml", suite.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.run().exits(0).case("a")["output"], "é");
}

#[test]
fn a_beir_folder_needs_no_conversion() {
    let project = Project::with_suite(
        "target: {bm25: {corpus: data/corpus.jsonl}}\nmetrics: [mrr]\nregression: off\ndataset: data/qrels/test.tsv\n",
    );
    project
        .write("evals/data/corpus.jsonl", "{\"_id\": \"d 1\", \"title\": \"\", \"text\": \"red fox\", \"metadata\": {}}\n{\"_id\": \"7\", \"title\": \"\", \"text\": \"red hen\"}\n")
        .write("evals/data/queries.jsonl", "{\"_id\": \"a\", \"text\": \"fox\"}\n{\"_id\": \"b\", \"text\": \"red fox\"}\n{\"_id\": \"c\", \"text\": \"unjudged\"}\n")
        .write("evals/data/qrels/test.tsv", "query-id\tcorpus-id\tscore\na\td 1\t1\nb\t7\t2\n");
    // The relevant passage comes first for `a` and second for `b`.
    assert_eq!(project.run().value("mrr"), 0.75);
}
