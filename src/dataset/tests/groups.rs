use super::{Folder, Read, Rows};

fn grouped(name: &str, contents: &str) -> Read {
    Folder::new().with(name, contents).read(&format!("{{path: {name}, group: input}}"), Rows::Cases)
}

#[test]
fn rows_with_one_input_become_one_with_all_their_answers() {
    grouped("t.csv", "id,input,expected,output,tags\n1,q,a,,x\n2,r,c,p,\n3,q,b,o,y\n4,q,a,o,x\n")
        .gives(&[
            r#"{"id":"1","input":"q","expected":["a","b"],"output":"o","tags":["x","y"]}"#,
            r#"{"id":"2","input":"r","expected":"c","output":"p"}"#,
        ]);
    grouped("t.csv", "query,relevant\nq,d1\nq,d2\n")
        .gives(&[r#"{"input":"q","relevant":["d1","d2"]}"#]);
    grouped("t.yaml", "- {input: q, expected: [a, b]}\n- {input: q, expected: [b, c]}")
        .gives(&[r#"{"input":"q","expected":["a","b","c"]}"#]);
    grouped("t.csv", "input,expected\ncafé,a\ncafe\u{301} ,b\n")
        .gives(&[r#"{"input":"café","expected":["a","b"]}"#]);
    Folder::new()
        .with("1.csv", "input,expected\nq,a\n")
        .with("2.csv", "input,expected\nq,b\n")
        .read("{path: '*.csv', group: input}", Rows::Cases)
        .gives(&[r#"{"input":"q","expected":["a","b"]}"#]);
}

#[test]
fn what_cannot_be_joined_is_refused() {
    grouped("t.csv", "input,expected,output\nq,a,o\nq,b,p\n")
        .refuses("t.csv:3: this row has the input of the one at t.csv:2, but another `output`");
    grouped("t.yaml", "- {input: q, expected: {a: 1}}\n- {input: q, expected: {a: 2}}")
        .refuses("another `expected`");
    Folder::new()
        .with("t.csv", "id,text\n1,a\n")
        .read("{path: t.csv, group: input}", Rows::Corpus)
        .refuses("`group` goes only with");
}
