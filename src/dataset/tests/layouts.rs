use super::{Folder, Rows, cases};
use crate::error::{Place, Problem};

pub(super) const SQUAD: &str = r#"{"data": [{"title": "T", "paragraphs": [
  {"context": "one", "qas": []},
  {"context": "two", "qas": [
    {"id": "a", "question": "q", "answers": [{"text": "t", "answer_start": 0}]},
    {"id": "b", "question": "r", "answers": [], "is_impossible": true}]}]}]}"#;

#[test]
fn json_and_yaml_rows_are_found_in_any_usual_layout() {
    let (q, r) = (r#"{"input":"q"}"#, r#"{"input":"r"}"#);
    for (name, contents) in [
        ("t.jsonl", format!("{q}\n\n{r}")),
        ("t.json", format!("{q}\n{r}\n")),
        ("t.JSONL", format!("[{q},\n{r}]")),
        ("t.jsonl", "{\n\"input\": \"q\"\n}\n{\n\"input\": \"r\"\n}\n".into()),
        ("t.json", format!(r#"{{"id": "set", "data": [{q}, {r}]}}"#)),
        ("t.txt", format!("{q}\n{r}\n")),
        ("t.yml", "- input: q\n- input: r\n".into()),
        ("t.yaml", "input: q\n---\ninput: r\n".into()),
        ("t.yaml", "cases:\n  - input: q\n  - input: r\n".into()),
    ] {
        cases(name, contents).gives(&[q, r]);
    }
    cases("t.json", r#"{"question": {"0": "q"}, "answer": {"0": "a"}}"#).refuses("holds columns");
    cases("t.json", r#"{"question": ["q"], "answer": ["a"]}"#).refuses("holds columns");
    cases("t.json", format!(r#"{{"input": "q", "shots": [{r}]}}"#)).gives(&[q]);
    cases("t.json", format!(r#"{{"train": [{q}], "test": [{r}]}}"#))
        .refuses("both `train` and `test`");
    cases("t.json", r#"["q"]"#).refuses("expected a row");
}

#[test]
fn a_file_without_rows_is_refused() {
    for (name, contents) in [
        ("t.jsonl", "\n"),
        ("t.json", "[]"),
        ("t.json", ""),
        ("t.yaml", "# x"),
        ("t.csv", "input\n"),
        ("t.tsv", ""),
        ("t.qrels", ""),
    ] {
        cases(name, contents).refuses("the file has no rows");
    }
}

#[test]
fn squad_gives_questions_or_paragraphs() {
    let folder = Folder::new().with("s.json", SQUAD);
    folder.read("{path: s.json, columns: {cluster: paragraph}}", Rows::Cases).gives(&[
        r#"{"cluster":"p001","id":"a","input":"q","expected":["t"],"relevant":"p001"}"#,
        r#"{"cluster":"p001","id":"b","input":"r","expected":[],"relevant":"p001"}"#,
    ]);
    let passage = |id, text| format!(r#"{{"id":"p00{id}","text":"{text}"}}"#);
    folder.read("[s.json, s.json]", Rows::Corpus).gives(&[
        &passage(0, "one"),
        &passage(1, "two"),
        &passage(2, "one"),
        &passage(3, "two"),
    ]);
}

#[test]
fn replies_may_be_a_map_from_ids() {
    let replies = |contents| Folder::new().with("r.json", contents).read("r.json", Rows::Replies);
    replies(r#"{"7": 1.10, "id": {"output": "o"}, "c": {"answer": 1}, "d": ["x"]}"#).gives(&[
        r#"{"id":"7","output":1.10}"#,
        r#"{"id":"id","output":"o"}"#,
        r#"{"id":"c","output":{"answer":1}}"#,
        r#"{"id":"d","output":["x"]}"#,
    ]);
    replies(r#"{"a": [{"id": 1, "output": 2}], "b": []}"#)
        .gives(&[r#"{"id":"a","output":[{"id":1,"output":2}]}"#, r#"{"id":"b","output":[]}"#]);
    replies(r#"{"id": "a", "output": "o"}"#).gives(&[r#"{"id":"a","output":"o"}"#]);
}

#[test]
fn globs_are_sorted_and_yield_to_a_file_of_that_name() {
    let folder = [("b.csv", "b"), ("a.csv", "a"), ("._a.csv", "hidden"), ("[ab].csv", "literal")]
        .iter()
        .fold(Folder::new(), |folder, (name, input)| {
            folder.with(&format!("d/{name}"), format!("input\n{input}"))
        });
    let [a, b, literal] = [r#"{"input":"a"}"#, r#"{"input":"b"}"#, r#"{"input":"literal"}"#];
    folder.read("d/*.csv", Rows::Cases).gives(&[literal, a, b]);
    folder.read("'d/[ab].csv'", Rows::Cases).gives(&[literal]);
    folder.read("d/*.tsv", Rows::Cases).refuses("no file matches `d/*.tsv`");
    folder.read("d/a.cvs", Rows::Cases).refuses("did you mean `a.csv`?");
    folder.read("d", Rows::Cases).refuses("is a folder");
}

#[test]
fn a_run_is_ordered_by_single_precision_score_then_by_id_descending() {
    // pytrec_eval 0.5.11 also ranks `b` above `a` here.
    let run = "1 Q0 a 1 1.00000002 t\n2 Q0 z 1 0 t\n# note\n1 Q0 b 2 1.00000001 t\n1\tQ0\tc#1\t9\t2e0\tt\n2 Q0 zz 2 -0 t\n";
    Folder::new().with("run.txt", run).read("run.txt", Rows::Replies).gives(&[
        r#"{"id":"1","contexts":[{"id":"c#1"},{"id":"b"},{"id":"a"}]}"#,
        r#"{"id":"2","contexts":[{"id":"zz"},{"id":"z"}]}"#,
    ]);
}

#[test]
fn judgments_take_their_text_from_the_queries() {
    let folder = Folder::new()
        .with("j.txt", "1 0 b 2\n2 0 a 0\n1 0 a -1\n1 0 b 2\n")
        .with("q.tsv", "2\t\"two\n1\tone, two\n3\tunjudged\n")
        .with("few.csv", "qid,query\n1,one\n");
    let rows = |one: &str, two: &str| {
        [
            format!(r#"{{"id":"1","input":"{one}","relevant":{{"a":"-1","b":"2"}}}}"#),
            format!(r#"{{"id":"2","input":"{two}","relevant":{{"a":"0"}}}}"#),
        ]
    };
    folder.read("j.txt", Rows::Cases).gives(&rows("1", "2").each_ref().map(String::as_str));
    folder
        .read("{path: j.txt, queries: q.tsv}", Rows::Cases)
        .gives(&rows("one, two", "\\\"two").each_ref().map(String::as_str));
    folder
        .read("{path: j.txt, queries: few.csv}", Rows::Cases)
        .refuses("j.txt:2: the queries have no text for `2`");
    cases("j.qrels", "1 0 a 1\n1 0 a 2\n").refuses("j.qrels:2: `a` has another grade at j.qrels:1");
}

#[test]
fn utf16_is_read_across_the_seams_of_its_buffer() {
    for padding in ["", "x"] {
        let text = format!("{padding}{}", "😀".repeat(40_000));
        let bytes: Vec<u8> =
            format!("input\n{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        cases("t.csv", &bytes).gives(&[&format!(r#"{{"input":"{text}"}}"#)]);
        cases("t.csv", &bytes[..bytes.len() - 2])
            .refuses("t.csv:2: cannot read the file: it is not valid UTF-16");
    }
}

#[test]
fn a_quote_shows_the_part_of_a_long_line_around_the_fault() {
    let folder =
        Folder::new().with("t", format!("short\r\n{}X{}", "é".repeat(999), "é".repeat(999)));
    let file = Place::file(folder.0.path().join("t"));
    let mut problems =
        [(2, 1000), (1, 0), (9, 1)].map(|(line, column)| Problem::at(&file.at(line, column), ""));
    super::quote_lines(&mut problems);
    let [Some(long), Some(short), None] = problems.map(|problem| problem.quote) else { panic!() };
    assert_eq!(long.text.chars().nth(long.before.unwrap()), Some('X'));
    assert_eq!(long.text.chars().count(), 122);
    assert_eq!((short.text.as_str(), short.before), ("short", None));
}
