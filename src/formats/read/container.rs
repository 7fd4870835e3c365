//! Reads files, unwraps gzip and decodes text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::GzDecoder;
use positioned_io::ReadAt;
use rayon::prelude::*;

use super::{ReadError, Result, limits, malformed};

pub(super) type Stream = Box<dyn Read + Send>;

const BYTES_PER_TASK: usize = 1 << 18;

const FOREIGN: [(&[u8], &str); 7] = [
    (b"\x89PNG", "a PNG picture"),
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"%PDF", "a PDF document"),
    (b"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook; save it as .xlsx or .csv"),
    (b"BZh9", "compressed with bzip2; unpack it first"),
    (b"\xfd7zXZ", "compressed with xz; unpack it first"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"),
];

/// The first bytes inside any layers of gzip, and a stream that starts with them.
pub(super) fn unpack(mut input: Stream) -> Result<(Vec<u8>, Stream)> {
    for _ in 0..=limits::GZIP_DEPTH {
        let head = read_head(&mut input)?;
        input = Box::new(Cursor::new(head.clone()).chain(input));
        if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(malformed(format!("not a puzzle file: it is {what}")));
        } else if !head.starts_with(&[0x1f, 0x8b]) {
            return Ok((head, input));
        }
        let member = Some(GzDecoder::new(BufReader::with_capacity(1 << 16, input)));
        input = Box::new(Unpacked { member, total: 0 });
    }
    Err(limits::passed("layers of gzip", limits::GZIP_DEPTH))
}

/// The first bytes of a text in UTF-8, and the rest.
pub(super) fn decode(input: Stream) -> Result<(Vec<u8>, Stream)> {
    let mut text: Stream = Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
    match read_head(&mut text)? {
        head if head.is_empty() => Err(malformed("it is empty")),
        head if head.contains(&0) => Err(binary()),
        head => Ok((head, text)),
    }
}

pub(super) fn binary() -> ReadError {
    malformed("not a puzzle file: it holds binary data; text must be UTF-8, or UTF-16 with a byte-order mark").ending()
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

pub(super) fn open(path: &Path) -> io::Result<Stream> {
    let mut file = File::open(path)?;
    Ok(match file.metadata()? {
        found if found.is_file() => Box::new(Whole { position: file.stream_position()?, length: found.len(), file }),
        _ => Box::new(file),
    })
}

/// A plain file, whose large blocks are read in parallel. An early end is an error, since a list cut between two lines
/// looks complete.
struct Whole {
    file: File,
    position: u64,
    length: u64,
}

impl Read for Whole {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let known = self.length.saturating_sub(self.position).min(buffer.len() as u64) as usize;
        let read = |(task, part)| self.file.read_exact_at(self.position + (task * BYTES_PER_TASK) as u64, part);
        // The cause of a failure shows when one thread tries again.
        let is_read = known > BYTES_PER_TASK
            && buffer[..known].par_chunks_mut(BYTES_PER_TASK).enumerate().all(|part| read(part).is_ok());
        let count = if is_read { known } else { self.file.read_at(self.position, buffer)? };
        if count == 0 && self.file.metadata()?.len() < self.length {
            return Err(io::Error::other("the file was truncated while it was being read"));
        }
        self.position += count as u64;
        Ok(count)
    }
}

struct Unpacked {
    member: Option<GzDecoder<BufReader<Stream>>>,
    total: u64,
}

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damaged = |error: io::Error| match error.kind() {
            io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof => {
                malformed(format!("the gzip data is damaged or cut short: {error}")).ending().into()
            }
            _ => error,
        };
        while let Some(member) = &mut self.member {
            let count = member.read(buffer).map_err(damaged)?;
            self.total += count as u64;
            if self.total > limits::UNPACKED {
                return Err(limits::passed("decompressed bytes", limits::UNPACKED).into());
            } else if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            // Tapes and some archivers pad a member with zeros.
            let rest = member.get_mut().fill_buf()?;
            let (padding, goes_on) = (rest.iter().take_while(|&&byte| byte == 0).count(), !rest.is_empty());
            member.get_mut().consume(padding);
            self.total += padding as u64;
            if padding == 0 {
                self.member = self.member.take().filter(|_| goes_on).map(|ended| GzDecoder::new(ended.into_inner()));
            }
        }
        Ok(0)
    }
}
