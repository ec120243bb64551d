//! Files that people bring which Lapwing cannot read, and what to tell them.

use super::ReadError;

/// Where a signature is, what it is, and what kind of file it marks.
const SIGNATURES: [(usize, &[u8], &str); 11] = [
    (0, b"\xFF\xD8\xFF", "a photo"),
    (0, b"\x89PNG", "a picture"),
    (0, b"GIF8", "a picture"),
    (0, b"RIFF", "a picture, sound or video"),
    (4, b"ftyp", "a video or photo"),
    (0, b"%PDF", "a PDF"),
    (0, b"7z\xBC\xAF", "a 7z archive, to be unpacked first"),
    (0, b"Rar!", "a RAR archive, to be unpacked first"),
    (0, b"\xFD7zXZ", "an xz archive, to be unpacked first"),
    (257, b"ustar", "a tar archive, to be unpacked first"),
    (0, b"\xD0\xCF\x11\xE0", WORKBOOK),
];
pub const WORKBOOK: &str = "a workbook or document, whose table must first be saved as CSV";

pub fn recognise(head: &[u8]) -> Option<ReadError> {
    let has = |offset: usize, signature: &[u8]| head.get(offset..).is_some_and(|bytes| bytes.starts_with(signature));
    if has(0, b"ULogEnc") {
        Some(ReadError::EncryptedUlog)
    } else if has(16, b"BUILD") || memchr::memmem::find(&head[..head.len().min(512)], b"DJI_LOG_V").is_some() {
        Some(ReadError::DjiOnboardRecord)
    } else if is_dji_app_record(head) {
        Some(ReadError::DjiAppRecord)
    } else {
        SIGNATURES
            .iter()
            .find(|(offset, signature, _)| has(*offset, signature))
            .map(|(.., kind)| ReadError::NotALog(kind))
    }
}

/// It has no signature: a 64-bit offset, the 16-bit length of a block of details, and a small version number.
fn is_dji_app_record(head: &[u8]) -> bool {
    matches!(*head, [a, b, c, _, 0, 0, 0, 0, low, high, 1..=20, ..]
        if [a, b, c] != [0; 3] && (300..600).contains(&u16::from_le_bytes([low, high])))
}
