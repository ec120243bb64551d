//! Feeds the CSV parser a line at a time, so that the input always stands at the end of the last row.

use std::io::{self, Read};

use crate::log::input::Input;
use crate::log::limits;

/// A quoted cell with more lines is a stray quote, which would swallow the rest of the file.
const MOST_LINES_IN_ROW: usize = 20;

pub struct Lines<'a, 'b> {
    pub input: &'a mut Input<'b>,
    /// What was read since the last whole row, but for blank lines.
    bytes: usize,
    lines: usize,
    has_ended: bool,
}

/// How the text of a row came to an end.
#[derive(PartialEq)]
pub enum End {
    Line,
    File,
    OpenQuote,
}

impl<'a, 'b> Lines<'a, 'b> {
    pub fn new(input: &'a mut Input<'b>) -> Self {
        Self { input, bytes: 0, lines: 0, has_ended: false }
    }

    /// To be called after each row.
    pub fn end_row(&mut self) -> End {
        let lines = self.lines;
        (self.bytes, self.lines) = (0, 0);
        match self.has_ended {
            _ if lines > MOST_LINES_IN_ROW => End::OpenQuote,
            true if lines > 0 => End::OpenQuote,
            true => End::File,
            false => End::Line,
        }
    }
}

impl Read for Lines<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.lines == MOST_LINES_IN_ROW {
            self.lines += 1;
            return (&b"\"\n"[..]).read(buffer);
        }
        let ahead = self.input.peek(buffer.len());
        let blank = ahead.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        let end = memchr::memchr2(b'\r', b'\n', &ahead[blank..]).map(|end| blank + end + 1);
        // A line that was longer than the buffer ends with the next line end, even if that comes first.
        let count = if blank > 0 && self.bytes > 0 { blank } else { end.unwrap_or(ahead.len()) };
        buffer[..count].copy_from_slice(&ahead[..count]);
        self.lines += usize::from(Some(count) == end);
        (self.bytes, self.has_ended) = (self.bytes + count - blank, count == 0);
        self.input.advance(count);
        if self.bytes > limits::LINE_BYTES { Err(io::ErrorKind::InvalidData.into()) } else { Ok(count) }
    }
}
