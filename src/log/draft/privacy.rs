//! Keeping places and serial numbers out of a flight, and so out of all that is written from it.

use crate::log::printable;

/// Whether a parameter holds a place or identifies one vehicle.
pub fn is_private(name: &str) -> bool {
    const ANYWHERE: [&str; 6] = ["LATITUDE", "LONGITUDE", "SERIAL_NUM", "SERIALNUM", "ICAO", "CALLSIGN"];
    const WORD_ENDINGS: [&str; 5] = ["LAT", "LON", "LNG", "UID", "KEY"];
    let name = name.to_ascii_uppercase();
    let mut words = name.split('_').map(|word| word.trim_end_matches(char::is_numeric));
    ANYWHERE.iter().any(|part| name.contains(part))
        || matches!(words.clone().next_back(), Some("LONG" | "SN"))
        || words.any(|word| WORD_ENDINGS.iter().any(|ending| word.ends_with(ending)))
}

/// A message on one line, with whatever looks like a coordinate or a serial number replaced.
pub fn redact(text: &str) -> String {
    const PLACE_WORDS: [&str; 6] = ["lat", "lon", "lng", "long", "latitude", "longitude"];
    let is_separator = |letter: char| !letter.is_ascii_alphanumeric() && letter != '.';
    let mut redacted = String::with_capacity(text.len());
    // A number that is called a latitude or a longitude is one, however few its decimals.
    let mut follows_place = false;
    for piece in text.trim().split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        let is_place = follows_place && word.starts_with(|letter: char| letter.is_ascii_digit());
        redacted.push_str(if is_place || is_revealing(word.trim_end_matches('.')) { "…" } else { word });
        if !word.is_empty() {
            follows_place = PLACE_WORDS.iter().any(|name| word.eq_ignore_ascii_case(name));
        }
        redacted.push_str(&printable(&piece[word.len()..]));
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
