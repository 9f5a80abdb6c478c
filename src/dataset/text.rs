//! A file's bytes as lines of text, whatever its byte-order mark and line ends.

use std::char::DecodeUtf16;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::iter::Peekable;
use std::path::Path;

use crate::commands::argument;
use crate::error::{Place, Problem, portable};

const MIB: usize = 1 << 20;
/// The longest line of a file that is streamed, and the longest row of a table.
pub(super) const MAX_LINE: usize = 32 * MIB;
/// The largest files that are read whole.
pub(super) const MAX_JSON: usize = 256 * MIB;
pub(super) const MAX_YAML: usize = 32 * MIB;

pub(super) struct Lines {
    bytes: Box<dyn BufRead + Send>,
    file: Place,
    longest: usize,
    /// The text up to the next line feed. It holds several lines if they end in carriage returns.
    chunk: String,
    /// Where the next line starts in `chunk`, if one does.
    next: Option<usize>,
    number: usize,
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Self::with_limit(path, MAX_LINE)
    }

    pub fn with_limit(path: &Path, longest: usize) -> Result<Self, Problem> {
        let file = Place::file(path);
        let bytes = decoded(&file)?;
        Ok(Self { bytes, file, longest, chunk: String::new(), next: None, number: 0 })
    }

    /// The next line, without its end, and its place.
    pub fn next(&mut self) -> Result<Option<(&str, Place)>, Problem> {
        self.number += 1;
        if self.next.is_none() && !self.refill()? {
            return Ok(None);
        }
        let start = self.next.unwrap_or(0);
        let rest = &self.chunk[start..];
        let end = rest.find('\r');
        self.next = end.map(|end| start + end + 1);
        let line = &rest[..end.unwrap_or(rest.len())];
        // Files joined with `cat` have a byte-order mark where each began.
        Ok(Some((line.strip_prefix('\u{feff}').unwrap_or(line), self.file.at(self.number, 0))))
    }

    /// The next line that holds more than white space, copied.
    pub fn next_filled(&mut self) -> Result<Option<String>, Problem> {
        while let Some((line, _)) = self.next()? {
            if !line.trim_start().is_empty() {
                return Ok(Some(line.into()));
            }
        }
        Ok(None)
    }

    fn refill(&mut self) -> Result<bool, Problem> {
        let mut bytes = std::mem::take(&mut self.chunk).into_bytes();
        bytes.clear();
        let read = (&mut self.bytes).take(self.longest as u64 + 1).read_until(b'\n', &mut bytes);
        let here = |column| self.file.at(self.number, column);
        match read.map_err(|error| unreadable(&here(0), &error))? {
            0 => return Ok(false),
            length if length > self.longest => {
                let message = format!("this line is longer than {} MiB", self.longest / MIB);
                return Err(Problem::at(&here(0), message)
                    .help("check that this is the right file, and that it has one row to a line"));
            }
            _ => {}
        }
        while let Some(b'\n' | b'\r') = bytes.last() {
            bytes.pop();
        }
        if bytes.contains(&0) {
            return Err(Problem::at(&here(0), "this line holds a NUL byte, as binary files do")
                .help("save the file as UTF-8 text"));
        }
        self.chunk = String::from_utf8(bytes).map_err(|error| {
            let (valid, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
            let column = String::from_utf8_lossy(valid).chars().count() + 1;
            // Older encodings are not guessed, because a wrong guess would go unnoticed.
            Problem::at(&here(column), format!("the byte 0x{:02X} is not UTF-8", rest[0]))
                .help("save the file in the UTF-8 encoding; Excel calls that \"CSV UTF-8\"")
        })?;
        Ok(true)
    }
}

pub(super) fn is_larger(path: &Path, most: usize) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.len() > most as u64)
}

/// The text of a file of at most `most` bytes, with `\n` ending each line.
pub(super) fn read_whole(path: &Path, most: usize) -> Result<String, Problem> {
    let mut lines = Lines::with_limit(path, most)?;
    if is_larger(path, most) {
        let message = format!("the file is larger than {} MiB", most / MIB);
        return Err(Problem::at(&lines.file, message)
            .help("save the rows as JSONL or CSV, which may be of any size"));
    }
    let mut text = String::new();
    while let Some((line, _)) = lines.next()? {
        text.reserve(line.len() + 1);
        text.push_str(line);
        text.push('\n');
    }
    Ok(text)
}

fn unreadable(place: &Place, error: &io::Error) -> Problem {
    Problem::at(place, format!("cannot read the file: {error}")).help(match error.kind() {
        io::ErrorKind::InvalidData => "save the file in the UTF-8 encoding",
        _ => "check its path and permissions",
    })
}

/// The file's bytes as UTF-8.
fn decoded(file: &Place) -> Result<Box<dyn BufRead + Send>, Problem> {
    let unreadable = |error| unreadable(file, &error);
    // A pipe would block, and could not be read twice.
    if !file.path().metadata().map_err(unreadable)?.is_file() {
        return Err(Problem::at(file, "this is not a regular file").help("name a file on disk"));
    }
    let mut bytes = BufReader::with_capacity(1 << 14, File::open(file.path()).map_err(unreadable)?);
    let refuse =
        |what: &str, help: &str| Err(Problem::at(file, format!("this is {what}")).help(help));
    let unit = match bytes.fill_buf().map_err(unreadable)? {
        [b'P', b'K', 3, 4, ..] if file.path().extension().is_some_and(|it| it == "eval") => {
            let log = argument(&portable(file.path()));
            let help = format!("convert it: `inspect log convert {log} --to json --output-dir .`");
            return refuse("a log of Inspect in its binary format", &help);
        }
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return refuse("a binary file: a workbook or an archive", "save the rows as CSV");
        }
        [0x1F, 0x8B, ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
            return refuse("a compressed, binary file", "unpack it first");
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] | [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => {
            return refuse("a binary file: Parquet or Arrow", "save the rows as JSONL");
        }
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => {
            return refuse("UTF-32 text", "save the file in the UTF-8 encoding");
        }
        start if start.starts_with(b"version https://git-lfs") => {
            return refuse("a Git LFS pointer, not the data", "run `git lfs pull`");
        }
        [0xFF, 0xFE, ..] | [9..=126, 0, 9..=126, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, 9..=126, 0, 9..=126, ..] => u16::from_be_bytes,
        start if start.contains(&0) && str::from_utf8(start).is_err() => {
            return refuse("a binary file, not text", "save the rows as JSONL or CSV, in UTF-8");
        }
        _ => return Ok(Box::new(bytes)),
    };
    let mut bytes = bytes.bytes();
    let units = std::iter::from_fn(move || match (bytes.next()?, bytes.next()) {
        (Ok(first), Some(Ok(second))) => Some(unit([first, second])),
        // Half a unit becomes an unpaired surrogate, which the decoder rejects.
        _ => Some(0xD800),
    });
    Ok(Box::new(BufReader::new(Utf16(char::decode_utf16(units).peekable()))))
}

/// UTF-16 read as UTF-8. The text before an error is read first, so that the error has a line.
struct Utf16<I: Iterator<Item = u16>>(Peekable<DecodeUtf16<I>>);

impl<I: Iterator<Item = u16>> Read for Utf16<I> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut length = 0;
        while length + 4 <= into.len()
            && let Some(Ok(character)) = self.0.next_if(Result::is_ok)
        {
            length += character.encode_utf8(&mut into[length..]).len();
        }
        if length == 0 && self.0.peek().is_some() {
            return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not valid UTF-16"));
        }
        Ok(length)
    }
}
