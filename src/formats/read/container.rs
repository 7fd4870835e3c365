//! Tells formats apart by their first bytes, unwraps gzip and decodes text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;

use super::error::{ReadError, ReadErrorKind};
use super::limits;

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) const NPY_MAGIC: &[u8] = b"\x93NUMPY";

pub(super) enum Content {
    /// What has been read already, the rest, and the file itself if it can be mapped.
    Text(Vec<u8>, Stream, Option<File>),
    Json(Stream),
    Npy(Stream),
    Xlsx(Stream),
}

const FOREIGN: [(&[u8], &str); 7] = [
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"%PDF", "a PDF document"),
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook; save it as .xlsx or .csv"),
    (b"BZh9", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
];

pub(super) fn open_file(path: &Path) -> Result<Content, ReadError> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return open(Box::new(file), None, 0);
    }
    let mappable = file.try_clone()?;
    open(Box::new(Whole { file, length: metadata.len() }), Some(mappable), 0)
}

/// `file`, if given, is what `input` reads, and shares its position.
pub(super) fn open(mut input: Stream, file: Option<File>, depth: usize) -> Result<Content, ReadError> {
    let head = read_head(&mut input)?;
    let input = rejoined(head.clone(), input);
    match head[..] {
        _ if depth > limits::GZIP_DEPTH => Err(limits::passed("layers of gzip", limits::GZIP_DEPTH)),
        [0x1f, 0x8b, ..] => {
            let member = Some(GzDecoder::new(BufReader::with_capacity(1 << 16, input)));
            open(Box::new(Unpacked { member, total: 0 }), None, depth + 1)
        }
        [b'P', b'K', 3, 4, ..] => Ok(Content::Xlsx(input)),
        _ if head.starts_with(NPY_MAGIC) => Ok(Content::Npy(input)),
        _ if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic)) => {
            Err(ReadError::malformed(format_args!("not a puzzle file: it is {what}")))
        }
        _ => open_text(input, &head, file),
    }
}

fn open_text(input: Stream, raw_head: &[u8], file: Option<File>) -> Result<Content, ReadError> {
    let mut text: Stream = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
    let head = read_head(&mut text)?;
    if head.is_empty() {
        Err(ReadError::malformed("it is empty"))
    } else if head.contains(&0) {
        Err(binary())
    } else if is_json(&head) {
        Ok(Content::Json(rejoined(head, text)))
    } else {
        // A map bypasses the decoder, so it serves only where that changes nothing.
        let mappable = file.filter(|_| raw_head.ends_with(&head));
        Ok(Content::Text(head, text, mappable))
    }
}

fn rejoined(head: Vec<u8>, rest: Stream) -> Stream {
    Box::new(Cursor::new(head).chain(rest))
}

pub(super) fn binary() -> ReadError {
    ReadError::malformed(
        "not a puzzle file: it holds binary data; text must be UTF-8, or UTF-16 with a byte-order mark",
    )
    .ending()
}

/// Enough bytes to tell the format, without waiting on a pipe for more.
fn read_head(input: &mut Stream) -> io::Result<Vec<u8>> {
    let (mut head, mut filled) = (vec![0_u8; 4096], 0);
    while head[..filled].iter().filter(|byte| !byte.is_ascii_whitespace()).count() < 12 {
        match read_some(input, &mut head[filled..])? {
            0 => break,
            count => filled += count,
        }
    }
    head.truncate(filled);
    Ok(head)
}

/// One read, repeated if a signal interrupts it.
pub(super) fn read_some(input: &mut Stream, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// A section title such as `[Puzzle]` also starts with a bracket, and so does an array that Python has printed.
/// An array in C starts with a brace.
fn is_json(head: &[u8]) -> bool {
    match head.trim_ascii_start() {
        [b'[', rest @ ..] => {
            let first_item = rest.split(|byte| b",]\"{".contains(byte)).next().unwrap_or_default();
            let mut words =
                first_item.split(|&byte| byte == b'[' || byte.is_ascii_whitespace()).filter(|word| !word.is_empty());
            let is_scalar = |word: &[u8]| matches!(word, b"null" | [b'-' | b'0'..=b'9', ..]);
            words.next().is_none_or(is_scalar) && words.next().is_none()
        }
        [b'{', rest @ ..] => !matches!(rest.trim_ascii_start(), [b'{' | b'0'..=b'9', ..]),
        _ => false,
    }
}

pub(super) fn truncated() -> ReadError {
    ReadError::new(ReadErrorKind::Io(io::ErrorKind::UnexpectedEof), "the file was truncated while it was being read")
        .ending()
}

/// A file whose end is an error if it comes early, since a list cut between two lines looks complete.
struct Whole {
    file: File,
    length: u64,
}

impl Read for Whole {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.file.read(buffer)? {
            0 if self.file.metadata()?.len() < self.length => Err(truncated().into()),
            count => Ok(count),
        }
    }
}

struct Unpacked {
    member: Option<GzDecoder<BufReader<Stream>>>,
    total: u64,
}

impl Unpacked {
    /// Goes from one member to the next, past the zeros with which tapes and some archivers pad them.
    fn read_members(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let input = member.get_mut();
            let padding = input.fill_buf()?.iter().take_while(|&&byte| byte == 0).count();
            input.consume(padding);
            self.total += padding as u64;
            if padding == 0 || self.total > limits::UNPACKED {
                let goes_on = padding == 0 && !input.fill_buf()?.is_empty();
                self.member = self.member.take().filter(|_| goes_on).map(|ended| GzDecoder::new(ended.into_inner()));
            }
        }
        Ok(0)
    }
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.read_members(buffer).map_err(|error| match error.kind() {
            _ if error.get_ref().is_some_and(|inner| inner.is::<ReadError>()) => error,
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                ReadError::malformed(format_args!("the gzip data is damaged or cut short: {error}")).ending().into()
            }
            _ => error,
        })?;
        self.total += count as u64;
        if self.total > limits::UNPACKED {
            return Err(limits::passed("decompressed bytes", limits::UNPACKED).into());
        }
        Ok(count)
    }
}
