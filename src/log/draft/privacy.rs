//! Keeping places and serial numbers out of a flight, and so out of all that is written from it.

/// Whether a parameter holds a place or identifies one vehicle.
pub fn is_private(name: &str) -> bool {
    const WORDS: [&str; 9] = ["LAT", "LON", "LNG", "LONG", "UID", "UUID", "ICAO", "SN", "KEY"];
    name.contains("SERIAL_NUM") || name.split('_').any(|word| WORDS.contains(&word.trim_end_matches(char::is_numeric)))
}

/// A message on one line, with whatever looks like a coordinate or a serial number replaced.
pub fn redact(text: &str) -> String {
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '.';
    let mut redacted = String::with_capacity(text.len());
    for piece in text.trim().split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        redacted.push_str(if is_revealing(word.trim_end_matches('.')) { "…" } else { word });
        redacted.extend(piece[word.len()..].chars().map(|letter| if letter.is_control() { ' ' } else { letter }));
    }
    redacted
}

fn is_revealing(word: &str) -> bool {
    const COORDINATE_DECIMALS: usize = 4;
    const SERIAL_LENGTH: usize = 8;
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).count();
    match word.split_once('.') {
        Some((_, decimals)) => decimals.bytes().take_while(u8::is_ascii_digit).count() >= COORDINATE_DECIMALS,
        // Eight lower-case hexadecimal digits are a firmware revision.
        None if word.len() == SERIAL_LENGTH && word.bytes().any(|byte| byte.is_ascii_lowercase()) => false,
        None => word.len() >= SERIAL_LENGTH && digits(word) >= 4,
    }
}
