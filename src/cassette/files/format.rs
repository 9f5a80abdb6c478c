//! A case's file, in format 1. `docs/reference/cassettes.md` describes it.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::iter::Peekable;
use std::sync::Arc;

use super::body::{self, Unreadable};
use super::texts::long_texts;
use crate::cassette::exchange::{Draw, Exchange, Recording, Request, Response};
use crate::document::json;

const HEADER: &str = "evalgate cassette ";
const FOR_REF: &str = "for the ref, on reply ";
const FORMAT: u32 = 1;

pub(super) fn write(recording: &Recording) -> String {
    let mut file = format!("{HEADER}{FORMAT}\ncase {}\n", json::quoted(&recording.case));
    let mut exchanges: Vec<&Exchange> = recording.exchanges.values().collect();
    // Each step of a conversation is longer than the one before it, so they come in their order.
    exchanges
        .sort_by_key(|Exchange { request, .. }| (&request.line, request.body.len(), &request.body));
    for Exchange { request, responses, for_ref } in exchanges {
        let texts = long_texts(&request.body);
        _ = writeln!(file, "\nrequest {}", request.line);
        body::write(&request.body, &texts, &mut file);
        for_ref.iter().for_each(|reply| _ = writeln!(file, "{FOR_REF}{reply:016x}"));
        for (Draw { repeat, resend }, response) in responses {
            let Response { status, content_type, body, hidden, day } = &**response;
            let head = format!("{}.{} {day} {status} {content_type}", repeat + 1, resend + 1);
            _ = writeln!(file, "response {}", head.trim_end());
            if !hidden.is_empty() {
                _ = writeln!(file, "hidden {}", serde_json::json!(hidden));
            }
            body::write(body, &texts, &mut file);
        }
    }
    file + "\nend\n"
}

#[derive(Debug, PartialEq)]
pub(super) enum Fault {
    Conflict,
    Newer(u32),
    /// The number of a line, and what should stand there.
    Damaged(usize, &'static str),
}

/// What refers to a text that `texts` lacks is left out, as a merge may have removed that text.
pub(super) fn read(file: &str, texts: &HashMap<String, String>) -> Result<Recording, Fault> {
    if file.lines().any(|line| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>")) {
        return Err(Fault::Conflict);
    }
    let lines = file.lines().map(str::trim_end).zip(1..).filter(|(line, _)| !line.is_empty());
    let mut reader = Reader { lines: lines.peekable(), last_line: file.lines().count(), texts };
    let format = reader.expect(HEADER, "`evalgate cassette 1`", |number| number.parse().ok())?;
    if format != FORMAT {
        return Err(Fault::Newer(format));
    }
    let case = reader.expect("case ", "the case's id", |id| serde_json::from_str(id).ok())?;
    let mut recording = Recording { case, ..Recording::default() };
    while reader.is_at("request ") {
        let line = reader.expect("request ", "a request", |line| Some(line.to_owned()))?;
        let request = reader.body()?.map(|body| Arc::new(Request::new(line, body)));
        let mut for_ref = BTreeSet::new();
        while reader.is_at(FOR_REF) {
            let digest = |digits| u64::from_str_radix(digits, 16).ok();
            for_ref.insert(reader.expect(FOR_REF, "the digest of a reply", digest)?);
        }
        while reader.is_at("response ") {
            if let (Some(request), Some((draw, response))) = (&request, reader.response()?) {
                recording.put(request, draw, &Arc::new(response));
            }
        }
        if let Some(exchange) = request.and_then(|it| recording.exchanges.get_mut(&it.key)) {
            exchange.for_ref = for_ref;
        }
    }
    reader.expect("end", "a request, a response or `end`", |it| it.is_empty().then_some(()))?;
    match reader.lines.next() {
        Some((_, number)) => Err(Fault::Damaged(number, "nothing after `end`")),
        None => Ok(recording),
    }
}

struct Reader<'a, L: Iterator> {
    lines: Peekable<L>,
    last_line: usize,
    texts: &'a HashMap<String, String>,
}

impl<'a, L: Iterator<Item = (&'a str, usize)>> Reader<'a, L> {
    fn is_at(&mut self, word: &str) -> bool {
        self.lines.peek().is_some_and(|(line, _)| line.starts_with(word))
    }

    /// Reads the next line, which must start with `word`.
    fn expect<T>(
        &mut self,
        word: &str,
        expected: &'static str,
        read: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, Fault> {
        let (line, number) = self.lines.next().unwrap_or(("", self.last_line.max(1)));
        line.strip_prefix(word).and_then(read).ok_or(Fault::Damaged(number, expected))
    }

    fn response(&mut self) -> Result<Option<(Draw, Response)>, Fault> {
        let head = |head: &str| {
            let mut words = head.splitn(4, ' ');
            let (repeat, resend) = words.next()?.split_once('.')?;
            let from_one = |number: &str| number.parse::<usize>().ok()?.checked_sub(1);
            let draw = Draw { repeat: from_one(repeat)?, resend: from_one(resend)? };
            let day = words.next()?.to_owned();
            let status = words.next()?.parse().ok().filter(|it| (200..1000).contains(it))?;
            let content_type = words.next().unwrap_or_default().replace(char::is_control, " ");
            Some((draw, day, status, content_type))
        };
        let (draw, day, status, content_type) =
            self.expect("response ", "a response's draw, day and status", head)?;
        let hidden = match self.is_at("hidden ") {
            true => self.expect("hidden ", "a list", |list| serde_json::from_str(list).ok())?,
            false => Vec::new(),
        };
        Ok(self.body()?.map(|body| (draw, Response { status, content_type, body, hidden, day })))
    }

    fn body(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let (mut bytes, mut is_whole) = (Vec::new(), true);
        while let Some((line, number)) = self.lines.next_if(|(line, _)| body::is_line(line)) {
            match body::read_line(line, |name| Some(self.texts.get(name)?), &mut bytes) {
                Ok(()) => bytes.push(b'\n'),
                Err(Unreadable::MissingText) => is_whole = false,
                Err(Unreadable::Escape) => {
                    return Err(Fault::Damaged(number, "two hexadecimal digits after `%`"));
                }
            }
        }
        bytes.pop();
        Ok(is_whole.then_some(bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cassette::files::texts;

    fn random_recording(random: &mut fastrand::Rng) -> Recording {
        let long = format!("\"{}\"", "a %41 \\n é".repeat(70));
        let pieces: [&[u8]; 14] = [
            b"\n",
            b"\r",
            b" ",
            b"\t",
            b"%",
            b"%{a}",
            b"| ",
            b"end",
            b"<<<<<<< ",
            b"\xff",
            b",",
            "\u{a0}é\u{85}".as_bytes(),
            "\u{feff}".as_bytes(),
            long.as_bytes(),
        ];
        let mut bytes = || -> Vec<u8> {
            (0..random.usize(..6)).flat_map(|_| pieces[random.usize(..14)]).copied().collect()
        };
        let mut recording = Recording { case: "a \"b\"\n".into(), ..Recording::default() };
        for repeat in 0..3 {
            let request = Arc::new(Request::new("openai POST /v1?a=b".into(), bytes()));
            let response = Response::of_today(200, ["", "a/b; c=d"][repeat % 2], bytes());
            recording.put(&request, Draw { repeat, resend: 1 }, &Arc::new(response));
        }
        recording
    }

    fn texts_of(recording: &Recording) -> HashMap<String, String> {
        let all = recording.exchanges.values().flat_map(|it| long_texts(&it.request.body));
        let stored = |content| texts::read(&texts::write(content).replace('\n', "\r\n"));
        all.map(|text| (text.name, stored(text.content))).collect()
    }

    #[test]
    fn any_bytes_come_back_whatever_the_line_endings() {
        let mut random = fastrand::Rng::with_seed(24);
        for _ in 0..300 {
            let recording = random_recording(&mut random);
            let (file, texts) = (write(&recording), texts_of(&recording));
            assert!(file.lines().all(|line| line == line.trim_end()), "{file}");
            for file in [file.replace('\n', "\r\n"), file] {
                assert_eq!(read(&file, &texts).as_ref(), Ok(&recording), "{file}");
            }
        }
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_damaged() {
        let recording = random_recording(&mut fastrand::Rng::with_seed(1));
        let (file, texts) = (write(&recording), texts_of(&recording));
        for cut in (0..file.len() - 1).filter_map(|at| file.get(..at)) {
            assert!(matches!(read(cut, &texts), Err(Fault::Damaged(..))), "{cut}");
        }
    }
}
