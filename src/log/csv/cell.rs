//! Numbers and times as people and spreadsheets write them.

pub const DAY_S: f64 = 86_400.0;
const MINUS: [char; 2] = ['-', '−'];

/// The decimal mark of a file. The other mark can only group thousands.
#[derive(Clone, Copy, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// The mark that these cells use, or else a cell such as `1,234` that leaves it open.
    pub fn of<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Result<Self, &'a [u8]> {
        let (mut points, mut commas, mut open) = (0, 0, None);
        for cell in cells.filter(|cell| cell.iter().any(|byte| matches!(byte, b'.' | b','))) {
            match (Self::Point.number(cell), Self::Comma.number(cell)) {
                (Some(_), None) => points += 1,
                (None, Some(_)) => commas += 1,
                (Some(_), Some(_)) if cell.contains(&b',') => open = open.or(Some(cell)),
                _ => {}
            }
        }
        match open {
            Some(cell) if points + commas == 0 => Err(cell),
            _ => Ok(if commas > points { Self::Comma } else { Self::Point }),
        }
    }

    #[inline]
    pub fn number(self, cell: &[u8]) -> Option<f64> {
        let text = str::from_utf8(cell).ok()?;
        match self {
            Self::Point => text.parse().ok().or_else(|| respelled(text, '.', ',')),
            Self::Comma => respelled(text, ',', '.'),
        }
    }

    /// A number, even one that can only be read with the other mark, or a word for yes or no.
    #[inline]
    pub fn value(self, cell: &[u8]) -> Option<f64> {
        let is_among = |words: &[&str]| words.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell));
        self.number(cell)
            .or_else(|| if self == Self::Point { Self::Comma } else { Self::Point }.number(cell))
            .or_else(|| is_among(&["true", "yes", "sky", "wahr", "vrai"]).then_some(1.0))
            .or_else(|| is_among(&["false", "no", "ground", "falsch", "faux"]).then_some(0.0))
    }
}

fn respelled(text: &str, decimal: char, thousands: char) -> Option<f64> {
    let text = text.trim().trim_start_matches('\'');
    let in_brackets = || text.strip_prefix('(')?.strip_suffix(')');
    let negative = text.strip_prefix(MINUS).or_else(|| text.strip_suffix(MINUS)).or_else(in_brackets);
    let (sign, digits) = negative.map_or((1.0, text), |digits| (-1.0, digits));
    if digits.starts_with(MINUS) {
        return None;
    }
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let mut groups = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\'', '’']);
    let mut plain = groups.next()?.to_owned();
    let may_be_grouped = (1..=3).contains(&plain.len()) && !plain.starts_with('0');
    for group in groups {
        plain.push_str(Some(group).filter(|group| may_be_grouped && group.len() == 3)?);
    }
    if !fraction.is_empty() {
        plain.extend([".", fraction]);
    }
    Some(sign * plain.parse::<f64>().ok()?)
}

/// The start of a cell, to quote in a message.
pub fn excerpt(cell: &[u8]) -> String {
    const BYTES: usize = 40;
    String::from_utf8_lossy(&cell[..cell.len().min(BYTES)]).into_owned()
}

/// Whether a cell is a usual way to say that there is no value.
pub fn is_missing(cell: &[u8]) -> bool {
    ["", "-", "--", "na", "n/a", "#n/a", "null", "none"].iter().any(|word| word.as_bytes().eq_ignore_ascii_case(cell))
}

/// The seconds in `mm:ss.f` or `h:mm:ss.f`, and whether a date stands beside it.
///
/// The date itself is never read, so the order of day and month does not matter.
pub fn clock(cell: &[u8]) -> Option<(f64, bool)> {
    let text = str::from_utf8(cell).ok()?;
    let start = text[..text.find(':')?].trim_end_matches(|letter: char| letter.is_ascii_digit()).len();
    let (date, rest) = text.split_at(start);
    let is_part = |letter: char| letter.is_ascii_digit() || matches!(letter, ':' | '.' | ',');
    let (time, suffix) = rest.split_at(rest.find(|letter| !is_part(letter)).unwrap_or(rest.len()));
    let parts: Vec<f64> = time.split(':').map(|part| part.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    let has_date = date.contains(|letter: char| letter.is_ascii_digit());
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes] if has_date => (hours, minutes, 0.0),
        [minutes, seconds] => (0.0, minutes, seconds),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return None,
    };
    let hours = match suffix.trim_start().get(..2).map(str::to_ascii_lowercase).as_deref() {
        Some("am") => hours % 12.0,
        Some("pm") => hours % 12.0 + 12.0,
        _ => hours,
    };
    Some((hours * 3600.0 + minutes * 60.0 + seconds, has_date))
}
