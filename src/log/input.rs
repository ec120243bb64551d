//! A window that slides over a stream of bytes and accounts for every byte that is skipped.

use std::io::{self, Read};

use super::{Damage, limits};

const CHUNK_BYTES: usize = 256 << 10;

pub const CUT_SHORT: &str = "the file ends inside a record, as when power is lost";
pub const UNREADABLE: &str = "unreadable bytes; if the log was downloaded over a link, copy it from the card instead";
const BLANK: &str =
    "blank bytes where data belongs; if the log was downloaded over a link, copy it from the card instead";

pub struct Input<'a> {
    source: &'a mut dyn Read,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    offset: u64,
    exhausted: bool,
    failure: Option<io::Error>,
    damage: Vec<Damage>,
}

impl<'a> Input<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        let (buffer, damage) = (Vec::new(), Vec::new());
        Self { source, buffer, start: 0, end: 0, offset: 0, exhausted: false, failure: None, damage }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next `count` bytes, or all that are left.
    #[inline]
    pub fn peek(&mut self, count: usize) -> &[u8] {
        if self.end - self.start < count && !self.exhausted {
            self.fill(count);
        }
        &self.buffer[self.start..self.end.min(self.start + count)]
    }

    /// Moves past bytes that were peeked at.
    #[inline]
    pub fn advance(&mut self, count: usize) {
        let count = count.min(self.end - self.start);
        self.start += count;
        self.offset += count as u64;
    }

    #[cold]
    fn fill(&mut self, count: usize) {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        if self.buffer.len() < count + CHUNK_BYTES {
            self.buffer.resize(count + CHUNK_BYTES, 0);
        }
        while self.end < count && !self.exhausted {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.exhausted = true,
                Ok(read) => self.end += read,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.exhausted, self.failure) = (true, Some(error)),
            }
        }
    }

    /// Lets `look` read up to `count` bytes, and then goes back as if it had not.
    pub fn look_ahead<T>(&mut self, count: usize, look: impl FnOnce(&mut Self) -> T) -> T {
        let seen = self.peek(count).len();
        let before = (self.start, self.end, self.offset, self.exhausted, std::mem::take(&mut self.damage));
        (self.end, self.exhausted) = (self.start + seen, true);
        let found = look(self);
        (self.start, self.end, self.offset, self.exhausted, self.damage) = before;
        found
    }

    /// Whether bytes were lost within the last block of a card.
    pub fn follows_damage(&self) -> bool {
        const BLOCK_BYTES: u64 = 4096;
        self.damage.last().is_some_and(|lost| lost.offset + lost.bytes + BLOCK_BYTES > self.offset)
    }

    /// The size of the next line with its end. What has no end is skipped, since its last number may have lost digits.
    #[inline]
    pub fn next_line(&mut self) -> Option<usize> {
        loop {
            let ahead = self.peek(limits::LINE_BYTES);
            match (memchr::memchr2(b'\r', b'\n', ahead), ahead.len()) {
                (Some(end), _) => return Some(end + 1 + usize::from(ahead[end..].starts_with(b"\r\n"))),
                (None, 0) => return None,
                (None, length) => {
                    self.discard(length, if length < limits::LINE_BYTES { CUT_SHORT } else { UNREADABLE })
                }
            }
        }
    }

    /// Skips whole pages of filler, and says whether anything else follows.
    pub fn skip_filler(&mut self) -> bool {
        const PAGE_BYTES: usize = 4096;
        loop {
            let page = self.peek(PAGE_BYTES);
            // Without an early exit the compiler checks many bytes at once.
            if page.is_empty() || !page.iter().fold(true, |blank, &byte| blank & is_filler(byte)) {
                return !page.is_empty();
            }
            self.discard(PAGE_BYTES, BLANK);
        }
    }

    /// Skips at least one byte, then on to where `starts_record` holds, and reports the loss.
    pub fn resynchronise(&mut self, starts_record: impl FnMut(&mut Self) -> bool) {
        let from = self.offset;
        let reason = self.skip_to(starts_record);
        self.lose_since(from, reason);
    }

    /// The same, but it only says what the bytes looked like.
    pub fn skip_to(&mut self, mut starts_record: impl FnMut(&mut Self) -> bool) -> &'static str {
        const BLANK_RUN: usize = 16;
        let mut reason = UNREADABLE;
        loop {
            let ahead = self.peek(4096);
            let blank = ahead.iter().take_while(|&&byte| byte == ahead[0] && is_filler(byte)).count();
            if blank >= BLANK_RUN {
                reason = BLANK;
            }
            // A record may begin with a few bytes that look like filler.
            self.advance(blank.saturating_sub(BLANK_RUN).max(1));
            if self.peek(1).is_empty() || starts_record(self) {
                return reason;
            }
        }
    }

    /// Skips bytes that were peeked at, and reports them.
    pub fn discard(&mut self, count: usize, reason: &str) {
        let from = self.offset;
        self.advance(count);
        self.lose_since(from, reason);
    }

    pub fn lose_since(&mut self, offset: u64, reason: &str) {
        let bytes = self.offset - offset;
        report(&mut self.damage, offset, bytes, reason);
    }

    /// Takes on the damage that a reader of this input met.
    pub fn adopt(&mut self, damage: Vec<Damage>) {
        self.damage.extend(damage);
    }

    /// The damage met, and the error that ended the stream early.
    pub fn finish(self) -> (Vec<Damage>, Option<io::Error>) {
        (self.damage, self.failure)
    }
}

impl Read for Input<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.peek(buffer.len()).read(buffer)?;
        self.advance(count);
        Ok(count)
    }
}

/// Adds a loss to a list, joining it to the last one if they touch.
pub fn report(damage: &mut Vec<Damage>, offset: u64, bytes: u64, reason: &str) {
    let listed = damage.len();
    match damage.last_mut() {
        Some(last) if listed > limits::LISTED_DAMAGE => last.bytes += bytes,
        Some(last) if last.offset + last.bytes == offset && last.reason == reason => last.bytes += bytes,
        _ if listed == limits::LISTED_DAMAGE => {
            damage.push(Damage { offset, bytes, reason: "further damaged stretches, summed".into() });
        }
        _ => damage.push(Damage { offset, bytes, reason: reason.into() }),
    }
}

/// What erased flash and failed downloads hold.
pub fn is_filler(byte: u8) -> bool {
    byte == 0x00 || byte == 0xFF
}

/// Whether filler starts where a record ends, or within the next header, so that the record itself is whole.
pub fn filler_starts_at(bytes: &[u8], end: usize) -> bool {
    const HEADER_BYTES: usize = 3;
    let Some(&filler) = bytes.get(end..).and_then(<[u8]>::last).filter(|&&last| is_filler(last)) else { return false };
    let start = bytes.iter().rposition(|&byte| byte != filler).map_or(0, |place| place + 1);
    (end..end + HEADER_BYTES).contains(&start)
}

/// Text up to its first NUL.
pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())]).into_owned()
}
