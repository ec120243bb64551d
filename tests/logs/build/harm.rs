//! What cards, cables and downloads do to a file.

use rand::{Rng, RngExt};

/// A card's block.
const BLOCK_BYTES: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Harm {
    Zeroed,
    Erased,
    Random,
    /// A block from earlier in the file.
    Stale,
    /// A block of another log.
    Foreign,
    Dropped,
    Doubled,
    /// Eight bytes within a block.
    Flipped,
}

impl Harm {
    pub const ALL: [Self; 8] = [
        Self::Zeroed,
        Self::Erased,
        Self::Random,
        Self::Stale,
        Self::Foreign,
        Self::Dropped,
        Self::Doubled,
        Self::Flipped,
    ];

    /// A copy that is harmed in the block from `start`. `other` is another log of the same format.
    pub fn done_to(self, whole: &[u8], start: usize, other: &[u8], random: &mut impl Rng) -> Vec<u8> {
        let end = (start + BLOCK_BYTES).min(whole.len());
        let mut block = whole[start..end].to_vec();
        let mut piece_of = |source: &[u8]| {
            let from = random.random_range(0..=source.len().saturating_sub(BLOCK_BYTES));
            source[from..].iter().take(end - start).copied().collect()
        };
        match self {
            Self::Zeroed => block.fill(0),
            Self::Erased => block.fill(0xFF),
            Self::Random => random.fill_bytes(&mut block),
            Self::Stale => block = piece_of(&whole[..start]),
            Self::Foreign => block = piece_of(other),
            Self::Dropped => block.truncate(random.random_range(0..block.len())),
            Self::Doubled => block = block.repeat(2),
            Self::Flipped => {
                (0..8).for_each(|_| block[random.random_range(0..end - start)] ^= random.random_range(1..=255))
            }
        }
        [&whole[..start], &block, &whole[end..]].concat()
    }
}
