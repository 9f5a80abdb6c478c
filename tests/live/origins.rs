//! A key goes to the server that it was written for, and to no other.

use crate::numbered;
use crate::server::{Response, Server};
use crate::support::Ran;

const KEY: &str = "made-up-0123456789";

fn server() -> Server {
    Server::new(|_| Response::completion("0"))
}

/// `FIRST` and `SECOND` in `keys` are the two servers. Returns the `Authorization` and `X-Team` headers
/// of what each was asked, sorted.
fn sent(keys: &str) -> [Vec<String>; 2] {
    let servers = [server(), server()];
    let keys = keys.replace("FIRST", &servers[0].url).replace("SECOND", &servers[1].url);
    let project = numbered(&format!("{keys}\nrun: {{repeats: 1}}"), 1);
    let variables = [("A", KEY), ("B", "own"), ("ONE", &servers[0].url), ("TWO", &servers[1].url)];
    let ran = Ran::of(project.binary().arg("run").envs(variables));
    assert!(ran.code < 2, "{}", ran.printed());
    servers.map(|server| {
        let of_request = |asked: crate::server::Asked| {
            let header = |name| asked.headers.get(name).map_or("-", String::as_str);
            format!("{} {}", header("authorization"), header("x-team")).replace(KEY, "KEY")
        };
        let mut sent: Vec<_> = server.asked().into_iter().map(of_request).collect();
        sent.sort();
        sent
    })
}

#[test]
fn an_entry_at_another_origin_inherits_no_key_and_no_header() {
    let [first, second] = sent(
        "target: {openai: {base_url: 'FIRST/v1', model: m, api_key_env: A, headers: {X-Team: t}}}\n\
         matrix:\n  same:\n  path: {base_url: 'FIRST/v2'}\n  moved: {base_url: 'SECOND/v1'}\n  \
         keyed: {base_url: 'SECOND/v1', api_key_env: B}\n  \
         headed: {base_url: 'SECOND/v1', headers: {X-Team: u}}\n  \
         unset: {base_url: 'SECOND/v1', api_key_env: null, headers: {X-Team: null}}",
    );
    assert_eq!(first, ["Bearer KEY t"; 2]);
    assert_eq!(second, ["- -", "- -", "- u", "Bearer own -"]);
}

#[test]
fn the_same_holds_for_a_service_and_for_a_url_from_the_environment() {
    let [first, second] = sent(
        "target: {http: {url: '${ONE}/a', headers: {Authorization: '${A}', X-Team: t}}}\n\
         matrix: {path: {url: '${ONE}/b'}, moved: {url: '${TWO}/a', headers: {X-Team: u}}}",
    );
    assert_eq!([first, second], [["KEY t"], ["- u"]]);
}

#[test]
fn a_key_for_openai_stays_there_when_an_entry_names_a_server() {
    let keys = "target: {openai: {model: m, api_key_env: A}}\nmatrix: {local: {base_url: SECOND}}";
    assert_eq!(sent(keys)[1], ["- -"]);
}

#[test]
fn headers_that_were_written_for_no_url_go_to_every_entry() {
    let keys = "target: {http: {headers: {Authorization: '${A}'}}}\n\
                matrix: {one: {url: FIRST}, two: {url: SECOND}}";
    assert_eq!(sent(keys), [["KEY -"], ["KEY -"]]);
}

#[test]
fn a_rival_and_a_judge_inherit_nothing() {
    let [first, second] = sent(
        "target: {openai: {base_url: FIRST, model: m, api_key_env: A, headers: {X-Team: t}}}\n\
         beat: {openai: {base_url: SECOND, model: m}}\njudge: {base_url: SECOND, model: m}\n\
         metrics: {judge: {rubric: Is it right?}}",
    );
    assert_eq!(first, ["Bearer KEY t"]);
    assert!(second.len() > 1 && second.iter().all(|it| it == "- -"), "{second:?}");
}

#[test]
fn a_server_that_misses_the_key_is_explained() {
    let server = Server::new(|_| Response::status(401, "who is this?"));
    for (key, is_explained) in [("", true), ("api_key_env: A", false)] {
        let project = numbered(&crate::openai::target(&server, key), 1);
        let ran = Ran::of(project.binary().arg("run").env("A", KEY));
        assert_eq!(ran.exits(1).printed().contains("no header with a key was sent"), is_explained);
    }
}
