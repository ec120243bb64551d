//! The ways in which a blackbox frame packs its numbers.

const SIGNED: u8 = 0;
const UNSIGNED: u8 = 1;
const NEGATIVE_14_BIT: u8 = 3;
const EIGHT_FLAGGED: u8 = 6;
const THREE_TAGGED: u8 = 7;
const FOUR_TAGGED: u8 = 8;
const NOTHING: u8 = 9;
const THREE_UNEVEN: u8 = 10;

pub struct Cursor<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl Cursor<'_> {
    /// `None` at the end of the bytes, when `at` is past them.
    #[inline]
    pub fn byte(&mut self) -> Option<u8> {
        self.at += 1;
        self.bytes.get(self.at - 1).copied()
    }

    /// Seven bits to a byte, the lowest first.
    #[inline]
    pub fn unsigned(&mut self) -> Option<u32> {
        let mut value = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            value |= u32::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Some(value);
            }
        }
        None
    }

    #[inline]
    pub fn signed(&mut self) -> Option<i32> {
        let zigzag = self.unsigned()?;
        Some((zigzag >> 1) as i32 ^ -((zigzag & 1) as i32))
    }

    /// Reads one value for each encoding. Some encodings pack a run of fields together.
    pub fn values(&mut self, encodings: &[u8], values: &mut Vec<i32>) -> Option<()> {
        values.clear();
        while let Some(&encoding) = encodings.get(values.len()) {
            match encoding {
                SIGNED => values.push(self.signed()?),
                UNSIGNED => values.push(self.unsigned()? as i32),
                NEGATIVE_14_BIT => values.push(-sign_extended(self.unsigned()?, 14)),
                NOTHING => values.push(0),
                EIGHT_FLAGGED => {
                    let run = encodings[values.len()..].iter().take(8).take_while(|&&it| it == EIGHT_FLAGGED).count();
                    let flags = if run == 1 { 1 } else { self.byte()? };
                    for place in 0..run {
                        values.push(if flags >> place & 1 == 1 { self.signed()? } else { 0 });
                    }
                }
                THREE_TAGGED => {
                    values.extend(self.three([[2, 2, 2], [4, 4, 4], [6, 6, 6]], [[0; 3], [2, 0, 0], [0, 2, 2]])?)
                }
                THREE_UNEVEN => values.extend(self.three([[2, 2, 2], [5, 5, 4], [8, 7, 7]], [[0; 3]; 3])?),
                FOUR_TAGGED => {
                    let tags = self.byte()?;
                    let mut bits = Bits { cursor: self, held: 0, count: 0 };
                    for place in 0..4 {
                        values.push(bits.signed([0, 4, 8, 16][usize::from(tags >> (2 * place) & 3)])?);
                    }
                }
                _ => return None,
            }
        }
        values.truncate(encodings.len());
        Some(())
    }

    /// Two bits choose among three sets of widths, each value after so many unused bits, or whole bytes for each.
    fn three(&mut self, widths: [[u32; 3]; 3], unused: [[u32; 3]; 3]) -> Option<[i32; 3]> {
        let lead = self.byte()?;
        let tag = usize::from(lead >> 6);
        let mut values = [0; 3];
        if tag < 3 {
            let mut bits = Bits { cursor: self, held: lead.into(), count: 6 };
            for (place, value) in values.iter_mut().enumerate() {
                bits.signed(unused[tag][place])?;
                *value = bits.signed(widths[tag][place])?;
            }
        } else {
            for (place, value) in values.iter_mut().enumerate() {
                let length = u32::from(lead >> (2 * place) & 3) + 1;
                let raw = (0..length).try_fold(0, |raw, at| Some(raw | u32::from(self.byte()?) << (8 * at)))?;
                *value = sign_extended(raw, 8 * length);
            }
        }
        Some(values)
    }
}

/// Bits from the highest down.
struct Bits<'a, 'b> {
    cursor: &'a mut Cursor<'b>,
    held: u32,
    count: u32,
}

impl Bits<'_, '_> {
    #[inline]
    fn signed(&mut self, width: u32) -> Option<i32> {
        if width == 0 {
            return Some(0);
        }
        while self.count < width {
            (self.held, self.count) = (self.held << 8 | u32::from(self.cursor.byte()?), self.count + 8);
        }
        self.count -= width;
        Some(sign_extended(self.held >> self.count, width))
    }
}

fn sign_extended(value: u32, width: u32) -> i32 {
    (value << (32 - width)) as i32 >> (32 - width)
}
