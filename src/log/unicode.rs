//! Text files as UTF-8, and text that is safe to show.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;

/// Drops a byte-order mark, and turns UTF-16 that has one into UTF-8. Any other bytes pass as they are.
pub fn decoded(source: &mut dyn Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

/// Text with a space for each character that [`is_unprintable`].
pub fn printable(text: &str) -> String {
    text.replace(is_unprintable, " ")
}

/// Whether a terminal or a spreadsheet would obey a character: it is a control, breaks the line, or sets the direction.
pub fn is_unprintable(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
