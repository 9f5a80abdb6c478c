//! HTTP/1.1 on a server's side (RFC 9112).

use std::io::{self, BufRead, Read, Write};

use crate::client::http::{MOST_RELAYED_BYTES, RawRequest, RawResponse};

const MOST_HEAD_BYTES: u64 = 64 << 10;
const MOST_HEADERS: usize = 128;

pub(super) enum Unread {
    /// The connection ended or failed.
    Closed(io::Error),
    /// In words that follow "the request".
    Refused(&'static str),
}

impl From<io::Error> for Unread {
    fn from(error: io::Error) -> Self {
        Self::Closed(error)
    }
}

/// A request without its body, and whether the connection may serve another.
pub(super) fn read_head(reader: &mut impl BufRead) -> Result<(RawRequest, bool), Unread> {
    const TLS_HANDSHAKE: u8 = 0x16;
    if reader.fill_buf()?.first() == Some(&TLS_HANDSHAKE) {
        return Err(Unread::Refused("uses TLS, and the cassette's address is plain `http://`"));
    }
    let (mut bytes, mut limited) = (Vec::new(), reader.take(MOST_HEAD_BYTES));
    while !bytes.ends_with(b"\n\r\n") && !bytes.ends_with(b"\n\n") {
        if limited.read_until(b'\n', &mut bytes)? == 0 {
            return Err(match limited.limit() {
                0 => Unread::Refused("has more than 64 KiB of headers"),
                _ => Unread::Closed(io::ErrorKind::UnexpectedEof.into()),
            });
        }
    }
    if bytes.starts_with(b"PRI * HTTP/2") {
        return Err(Unread::Refused("uses HTTP/2, as gRPC does, and only HTTP/1.1 is recorded"));
    }
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut head = httparse::Request::new(&mut headers);
    let (Ok(httparse::Status::Complete(_)), Some(method), Some(target)) =
        (head.parse(&bytes), head.method, head.path)
    else {
        return Err(Unread::Refused("is not valid HTTP/1.1"));
    };
    let header = |it: &httparse::Header<'_>| (it.name.to_ascii_lowercase(), it.value.to_vec());
    let headers = head.headers.iter().map(header).collect();
    let request =
        RawRequest { method: method.into(), target: target.into(), headers, body: Vec::new() };
    let stays_open = head.version == Some(1) && !has(&request, "connection", "close");
    Ok((request, stays_open))
}

fn has(request: &RawRequest, name: &str, word: &str) -> bool {
    request.header(name).is_some_and(|value| value.to_ascii_lowercase().contains(word))
}

pub(super) fn read_body(
    request: &RawRequest,
    reader: &mut impl BufRead,
    mut writer: impl Write,
) -> Result<Vec<u8>, Unread> {
    // An offer of `h2c` may be declined, and the client then goes on with HTTP/1.1.
    if request.header("upgrade").is_some() && !has(request, "upgrade", "h2c") {
        return Err(Unread::Refused("asks for a WebSocket or another protocol than HTTP/1.1"));
    }
    if request.header("content-encoding").is_some() && !has(request, "content-encoding", "identity")
    {
        return Err(Unread::Refused("has a compressed body, which could not be reviewed"));
    }
    let length = request.header("content-length").map_or(Ok(0), |it| it.trim().parse());
    let length = length.map_err(|_| Unread::Refused("has no valid `Content-Length`"))?;
    check_size(length)?;
    if has(request, "expect", "100-continue") {
        writer.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    let mut body = Vec::new();
    match request.header("transfer-encoding") {
        None => read_more(reader, length, &mut body)?,
        Some(coding) if coding.eq_ignore_ascii_case("chunked") => read_chunks(reader, &mut body)?,
        Some(_) => return Err(Unread::Refused("has a `Transfer-Encoding` other than `chunked`")),
    }
    Ok(body)
}

fn check_size(bytes: u64) -> Result<(), Unread> {
    const _: () = assert!(MOST_RELAYED_BYTES == 32 << 20);
    let fits = bytes <= MOST_RELAYED_BYTES;
    fits.then_some(()).ok_or(Unread::Refused("has a body larger than the limit of 32 MiB"))
}

fn read_more(reader: &mut impl Read, length: u64, body: &mut Vec<u8>) -> Result<(), Unread> {
    check_size(length.saturating_add(body.len() as u64))?;
    let start = body.len();
    body.resize(start + length as usize, 0);
    Ok(reader.read_exact(&mut body[start..])?)
}

fn read_chunks(reader: &mut impl BufRead, body: &mut Vec<u8>) -> Result<(), Unread> {
    const MALFORMED: Unread = Unread::Refused("has a malformed chunk");
    loop {
        let Ok(httparse::Status::Complete((_, length))) =
            httparse::parse_chunk_size(&read_line(reader)?)
        else {
            return Err(MALFORMED);
        };
        if length == 0 {
            // Trailers are passed over.
            while !read_line(reader)?.trim_ascii().is_empty() {}
            return Ok(());
        }
        read_more(reader, length, body)?;
        if read_line(reader)? != b"\r\n" {
            return Err(MALFORMED);
        }
    }
}

fn read_line(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    match reader.take(MOST_HEAD_BYTES).read_until(b'\n', &mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line),
    }
}

/// In one write, as a second would wait for the first to be acknowledged.
pub(super) fn write(
    mut writer: impl Write,
    RawResponse { status, headers, body }: &RawResponse,
    method: &str,
    stays_open: bool,
) -> io::Result<()> {
    let mut head = format!("HTTP/1.1 {status} {}\r\n", if *status < 300 { "OK" } else { "Error" });
    for (name, value) in headers.iter().filter(|(_, value)| !value.is_empty()) {
        head.extend([name, ": ", value, "\r\n"]);
    }
    if !stays_open {
        head += "connection: close\r\n";
    }
    head += &format!("content-length: {}\r\n\r\n", body.len());
    writer.write_all(&[head.as_bytes(), if method == "HEAD" { &[] } else { body }].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(mut bytes: &[u8]) -> Result<(Vec<u8>, Vec<u8>), &'static str> {
        let mut written = Vec::new();
        let body = read_head(&mut bytes).and_then(|it| read_body(&it.0, &mut bytes, &mut written));
        match body {
            Ok(body) => Ok((body, written)),
            Err(Unread::Refused(why)) => Err(why),
            Err(Unread::Closed(_)) => Err("closed"),
        }
    }

    const CHUNKED: &[u8] = b"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\
        Expect: 100-continue\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nA: b\r\n\r\n";

    #[test]
    fn chunks_are_joined_once_the_client_is_told_to_go_on() {
        assert_eq!(read(CHUNKED), Ok((b"abc".into(), b"HTTP/1.1 100 Continue\r\n\r\n".into())));
    }

    #[test]
    fn what_cannot_be_recorded_is_named() {
        for (bytes, words) in [
            (&b"\x16\x03\x01"[..], "TLS"),
            (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", "HTTP/2"),
            (b"GET /a HTTP/1.1\r\nUpgrade: websocket\r\n\r\n", "WebSocket"),
            (b"POST /a HTTP/1.1\r\nContent-Encoding: gzip\r\n\r\n", "compressed"),
            (b"POST /a HTTP/1.1\r\nContent-Length: 33554433\r\n\r\n", "32 MiB"),
            (
                b"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffffffffffffffff\r\n",
                "32 MiB",
            ),
            (b"POST /a HTTP/1.1\r\nContent-Length: 3\r\n\r\nab", "closed"),
        ] {
            assert!(read(bytes).unwrap_err().contains(words), "{words}");
        }
    }

    #[test]
    fn no_damage_to_a_request_makes_the_reader_panic() {
        let mut random = fastrand::Rng::with_seed(24);
        for _ in 0..2_000 {
            let mut bytes = CHUNKED.to_vec();
            bytes[random.usize(..CHUNKED.len())] = random.u8(..);
            bytes.truncate(random.usize(1..2 * CHUNKED.len()));
            assert!(read(&bytes).is_err() || bytes.len() > 60);
        }
    }
}
