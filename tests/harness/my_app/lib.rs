//! A user's library. It doubles numbers, and logs each call to the file that `CALLS` names.

use std::io::Write;

pub fn answer(question: &str) -> String {
    let mut log = std::fs::File::options()
        .create(true)
        .append(true)
        .open(std::env::var("CALLS").unwrap())
        .unwrap();
    log.write_all(format!("{question}\n").as_bytes()).unwrap();
    match question {
        "panic" => panic!("the index is gone"),
        "abort" => std::process::abort(),
        "hang" => loop {
            std::thread::park();
        },
        _ => {}
    }
    let (number, broken): (usize, usize) = (
        question.parse().unwrap(),
        std::env::var("BROKEN").map_or(0, |count| count.parse().unwrap()),
    );
    if number < broken { "no idea".into() } else { (number * 2).to_string() }
}

#[test]
fn an_ordinary_unit_test() {
    assert_eq!("2".parse(), Ok(2));
}
