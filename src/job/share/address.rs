//! The link: `#PAGE/FORMAT.DATA.CHECKSUM`.

use std::io::{Read, Write};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use flate2::bufread::DeflateDecoder;
use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use serde_json::Value;

use super::{FORMAT, JSON_LIMIT, Page, ShareError, Shared, State, json};

/// In characters.
pub const LINK_LIMIT: usize = 32 << 10;

impl State {
    /// The URL fragment, with its `#`. Whatever this gives, [`Shared::from_link`] accepts.
    pub fn to_link(&self) -> Result<String, ShareError> {
        self.check().map_err(ShareError::Unusable)?;
        let text = Value::Array(vec![crate::VERSION.into(), json::changes_in(self)]).to_string();
        let mut packer = DeflateEncoder::new(Vec::new(), Compression::best());
        let packed = packer.write_all(text.as_bytes()).and_then(|()| packer.finish()).expect("it writes to memory");
        let body = format!("{}/{FORMAT}.{}", self.page().name(), URL_SAFE_NO_PAD.encode(packed));
        let link = format!("#{body}.{}", checksum(&body));
        if text.len() > JSON_LIMIT || link.len() > LINK_LIMIT { Err(ShareError::TooLarge) } else { Ok(link) }
    }
}

impl Page {
    /// The page that an address names, and whether that is all that it holds.
    pub fn in_link(link: &str) -> Option<(Self, bool)> {
        let fragment = fragment(link);
        let (name, rest) = fragment.split_once('/').unwrap_or((&fragment, ""));
        Some((if name.is_empty() { Self::default() } else { name.parse().ok()? }, rest.is_empty()))
    }
}

impl Shared {
    /// Takes a whole URL, or its fragment with or without the `#`.
    pub fn from_link(link: &str) -> Result<Self, ShareError> {
        let fragment = fragment(link);
        if fragment.len() > LINK_LIMIT {
            return Err(ShareError::TooLarge);
        }
        let (page, rest) = fragment.split_once('/').ok_or(ShareError::NotALink)?;
        let unreadable = if page.parse::<Page>().is_ok() { ShareError::Damaged } else { ShareError::NotALink };
        let (format, rest) = rest.split_once('.').ok_or(unreadable.clone())?;
        match format.parse() {
            Ok(FORMAT) => {}
            Ok(format) if format > FORMAT => return Err(ShareError::Newer(format)),
            _ => return Err(unreadable),
        }
        let (data, sum) = rest.split_once('.').ok_or(ShareError::Damaged)?;
        if sum != checksum(&format!("{page}/{format}.{data}")) {
            return Err(ShareError::Damaged);
        }
        let packed = URL_SAFE_NO_PAD.decode(data).map_err(|_| ShareError::Damaged)?;
        let mut text = Vec::new();
        let unpacked = DeflateDecoder::new(&packed[..]).take(JSON_LIMIT as u64 + 1).read_to_end(&mut text);
        if unpacked.map_err(|_| ShareError::Damaged)? > JSON_LIMIT {
            return Err(ShareError::TooLarge);
        }
        let Ok(Value::Array(mut parts)) = serde_json::from_slice(&text) else { return Err(ShareError::Damaged) };
        match &mut parts[..] {
            [Value::String(release), changes] => Self::from_parts(release, page, changes.take()),
            _ => Err(ShareError::Damaged),
        }
    }
}

/// Without the line breaks that mail puts into a link, or the punctuation of the sentence around it.
fn fragment(link: &str) -> String {
    let fragment: String = link.split_once('#').map_or(link, |(_, fragment)| fragment).split_whitespace().collect();
    fragment.replace("%20", "").trim_matches(|character: char| character.is_ascii_punctuation()).into()
}

fn checksum(body: &str) -> String {
    let mut sum = Crc::new();
    sum.update(body.as_bytes());
    format!("{:08x}", sum.sum())
}
