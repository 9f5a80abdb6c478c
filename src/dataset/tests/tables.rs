use super::cases;

const TWO: &[&str] = &[r#"{"input":"q, 1","expected":"a"}"#, r#"{"input":"r","expected":"b"}"#];

#[test]
fn spreadsheet_habits_change_nothing() {
    for table in [
        "question,answer\n\"q, 1\",a\nr,b",
        "Question ;Answer \nq, 1 ;a \nr ;b \n",
        "question|answer\nq, 1|a\nr|b\n",
        "sep=;\nquestion;answer\nq, 1;a\nr;b\n",
        "Questions\n\nquestion,answer\n\"q, 1\",a\n,\n  \nr,b\n,\n,\n",
        "Question\nquestion,answer\n\"q, 1\",a\nr,b\n",
        "\"Title, with \"\"quotes\nExported,2024-01-05\nquestion,answer\n\"q, 1\",a\nr,b\n",
        "Input,,Output\nquestion,notes,answer\n\"q, 1\",,a\nr,,b\n",
        "answer, question\na, \"q, 1\" \nb, r\n",
        ",question,answer,\n0,\"q, 1\",a,\n1,r,b,\n",
        "question,answer\n\"q, 1\",a,\nr,b,\n",
        "question,answer,tags\n\"q, 1\",a\nr,b,\n",
        "question,answer\r\r\n\"q, 1\",a\rr,b\r\n",
        "\u{feff}\"question\",answer\n\"q, 1\",a\n\u{feff}\"question\",answer\nr,b\n",
    ] {
        println!("{table:?}");
        cases("t.csv", table).gives(TWO);
    }
}

#[test]
fn cells_stay_as_typed() {
    cases("t.csv", "input,expected,output\nNA,null, 0042 \nTRUE,\"a\r\n\r\n\"\"b\"\"\",5\" disk\n")
        .gives(&[
            r#"{"input":"NA","expected":"null","output":" 0042 "}"#,
            r#"{"input":"TRUE","expected":"a\n\n\"b\"","output":"5\" disk"}"#,
        ]);
}

#[test]
fn an_empty_cell_is_null_absent_or_empty_by_its_field() {
    cases(
        "t.csv",
        "id,input,expected,output,contexts,relevant,tags,cluster,must_pass,negated\n,q, ,,,,,,,\n",
    )
    .gives(&[r#"{"input":"q","expected":null,"output":""}"#]);
}

#[test]
fn cells_spell_lists_in_json_or_python() {
    for (cell, expected) in [
        (r#"["a", "b"]"#, r#"["a","b"]"#),
        (r#"['a', "it's", 'x\n\xa0\'']"#, "[\"a\",\"it's\",\"x\\n\u{a0}'\"]"),
        ("['a'\n 'b']", r#"["a","b"]"#),
        ("[np.str_('a'), 1.10]", r#"["a",1.10]"#),
        ("[]", "[]"),
        (r#""""#, r#""""#),
        ("[1] Smith", r#""[1] Smith""#),
        ("[citation needed]", r#""[citation needed]""#),
        (r#"{"a": 1}"#, r#""{\"a\": 1}""#),
    ] {
        let table = format!("input,expected\nq,\"{}\"\n", cell.replace('"', "\"\""));
        cases("t.csv", table).gives(&[&format!(r#"{{"input":"q","expected":{expected}}}"#)]);
    }
    cases("t.tsv", "input\texpected\nq\t['a', 'b\n")
        .refuses("t.tsv:2: this cell starts like a list");
    cases("t.tsv", "input\texpected\nq\t[a, b]\n")
        .warns("read as one answer", &[r#"{"input":"q","expected":"[a, b]"}"#]);
}

#[test]
fn tags_are_split_but_ids_are_never_guessed() {
    cases("t.tsv", "input\ttags\trelevant\nq\ta, b\t[d1, d2]\nr\tc\t{'d': 2}\n").gives(&[
        r#"{"input":"q","relevant":["d1","d2"],"tags":["a","b"]}"#,
        r#"{"input":"r","relevant":{"d":2},"tags":["c"]}"#,
    ]);
    cases("t.tsv", "input\trelevant\nq\tParis, Texas\n").refuses("one id or several");
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    let bare = [r#"{"input":"q","expected":"\"a"}"#, r#"{"input":"r","expected":"b"}"#];
    cases("t.tsv", "input\texpected\nq\t\"a\nr\tb\n").gives(&bare);
    cases("t.tsv", "input\texpected\nq\t\"a\nr\t5\"\n")
        .refuses("t.tsv:2: a quote here takes lines");
    cases("t.csv", "id,input,expected\n1,q,\"a\n2,r,5\"\n").warns(
        "t.csv:2: a quote here takes lines",
        &[r#"{"id":"1","input":"q","expected":"a\n2,r,5"}"#],
    );
    cases("t.tsv", "input\texpected\nq\t\"Help\"\nr\t\"Help\" by them\n").gives(&[
        r#"{"input":"q","expected":"\"Help\""}"#,
        r#"{"input":"r","expected":"\"Help\" by them"}"#,
    ]);
    cases("t.tsv", "input\texpected\nq\t\"a\nb\"\nr\t\"c\n")
        .refuses("t.tsv:4: this quote opens a cell");
    cases("t.csv", "input,expected\nq,\"a\nr,b\n").refuses("t.csv:2: this quote opens a cell");
    cases("t.csv", "input,expected\nq,\"a\nr,\"b\"\n").refuses("t.csv:2: this quote opens a cell");
}

#[test]
fn a_row_whose_cells_have_moved_is_refused() {
    cases("t.csv", "input,expected\nq,Paris, France\n").refuses("t.csv:2: this row has 3 cells");
    cases("t.csv", "input,expected,\nq,Paris, France,\n").refuses("t.csv:2: this row has 4 cells");
    cases("t.csv", "input,expected,tags\nq,Paris, France,\nr,b,\n")
        .refuses("t.csv:2: this row has 4 cells");
    cases("t.csv", "```csv\ninput\nq\n```\n").refuses("t.csv:4: this is a Markdown code fence");
    cases("t.csv", "input,expected,output\nq,a\n").refuses("t.csv:2: this row ends after 2");
}

#[test]
fn cells_know_their_line_and_column() {
    let read = cases("t.csv", "title\n\ninput,expected,output\n\né,\"a\"\"\nbé\",c\nq,a,c\n");
    let places: Vec<_> = (read.nodes.iter().flat_map(|row| row.entries()))
        .map(|field| (field.node.place.line, field.node.place.column))
        .collect();
    assert_eq!(places, [(5, 1), (5, 3), (6, 5), (7, 1), (7, 3), (7, 5)]);
}
