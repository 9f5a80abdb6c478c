use super::{Folder, Read, Rows, cases, cases_with};

fn numbered(name: &str, contents: &str) -> Read {
    let source = format!("{{path: {name}, header: false, columns: {{input: 1, expected: 2}}}}");
    Folder::new().with(name, contents).read(&source, Rows::Cases)
}

#[test]
fn every_row_of_a_table_without_a_header_is_read() {
    let rows = [r#"{"input":"1","expected":"2"}"#, r#"{"input":"Well, why?","expected":"target"}"#];
    for (name, contents) in [
        ("t.csv", "1,2\n\"Well, why?\",target\n"),
        ("t.csv", "\u{feff}1;2\r\n\r\nWell, why?;target\r\n"),
        ("t.csv", "1, 2\n\"Well, why?\", target\n"),
        ("t.csv", "1          | 2\nWell, why? | target\n"),
        ("t.tsv", "1\t2\tx\nWell, why?\ttarget\ty\n"),
        ("t.txt", "1\t2\nWell, why?\ttarget"),
    ] {
        numbered(name, contents).gives(&rows);
    }
    numbered("t.tsv", "\"Help\" by, whom?\tThem\n")
        .gives(&[r#"{"input":"\"Help\" by, whom?","expected":"Them"}"#]);
}

#[test]
fn a_missing_header_is_named_as_the_cause() {
    for (name, contents) in [("t.csv", "Which port?,8080\nWho?,Ann\n"), ("t.tsv", "2+2\t4\n")] {
        let read = cases(name, contents);
        read.refuses(":1: the file seems to have no header");
        read.refuses("header: false, columns: {input: 1, expected: 2}");
    }
    cases("t.csv", "cat,Katze\ndog,Hund\n").refuses("if the file has no header, write");
    cases_with("{input: 1, expected: 2}", "t.csv", "cat,Katze\n").refuses("add `header: false`");
    cases("t.csv", "a,b\nc,query\nd,e\n").warns("set `header: false`", &[r#"{"input":"e"}"#]);
}

#[test]
fn a_table_without_a_header_is_never_guessed_at() {
    numbered("t.csv", "Half?;0,5\nA quarter?;0,25\n").refuses("either `,` or `;`");
    numbered("t.csv", "q,a\nWell, why?,b\n").refuses("3 cells, but the first row has 2");
    numbered("t.csv", "q\nr\n").refuses("has no column `2`");
    numbered("t.jsonl", "{}").refuses("`header` is for tables");
    let rows = [r#"{"input":"question","expected":"answer"}"#];
    numbered("t.csv", "question,answer\n").warns("looks like a header", &rows);
    for (columns, words) in
        [("", "nothing says"), ("input: 0", "called `0`"), ("input: q", "called `q`")]
    {
        let source = format!("{{path: t.csv, header: false, columns: {{{columns}}}}}");
        Folder::new().with("t.csv", "q,a\n").read(&source, Rows::Cases).refuses(words);
    }
}
