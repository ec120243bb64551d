//! Changes as tokens, and a softmax over those tokens as a distribution.

use super::CHANNELS;
use super::history::History;

/// The tokens of one channel. The middle one is "no change".
pub const TOKENS: usize = 31;
/// Gaps longer than this share their last marker.
pub const LONGEST_GAP: u32 = 8;

/// After every channel's tokens come the markers, which say how a period began.
const BEGIN: usize = CHANNELS * TOKENS;
const RECEIVED: usize = BEGIN + 1;
const FIRST_LOST: usize = RECEIVED + 1;
const FIRST_SILENT: usize = FIRST_LOST + LONGEST_GAP as usize;
pub const VOCABULARY: usize = FIRST_SILENT + LONGEST_GAP as usize;

/// The bounds of one channel's tokens, increasing.
pub type Edges = [f32; TOKENS + 1];

/// A change beyond the dictionary gets its outermost token.
pub fn token(edges: &Edges, change: f32) -> usize {
    edges[1..TOKENS].partition_point(|&edge| edge <= change)
}

/// What the network reads in one period: a token for each channel's last change, and a marker.
pub fn words(dictionary: &[Edges; CHANNELS], history: &History) -> [u16; CHANNELS + 1] {
    let marker = match history.missed.min(LONGEST_GAP) as usize {
        0 if history.seen <= 1 => BEGIN,
        0 => RECEIVED,
        missed => (if history.silent { FIRST_SILENT } else { FIRST_LOST }) + missed - 1,
    };
    let mut words = [marker as u16; CHANNELS + 1];
    for (channel, edges) in dictionary.iter().enumerate() {
        words[channel] = (channel * TOKENS + token(edges, history.last_change[channel])) as u16;
    }
    words
}

/// One channel's next change. Each token's chance is spread evenly between its edges.
#[derive(Clone, Copy, Debug)]
pub struct Distribution<'a> {
    pub edges: &'a Edges,
    pub chances: &'a [f32],
}

impl Distribution<'_> {
    fn middle(&self, token: usize) -> f32 {
        0.5 * (self.edges[token] + self.edges[token + 1])
    }

    fn token_density(&self, token: usize) -> f32 {
        self.chances[token] / (self.edges[token + 1] - self.edges[token])
    }

    pub fn mean(&self) -> f32 {
        (0..TOKENS).map(|token| self.chances[token] * self.middle(token)).sum()
    }

    /// The middle of the likeliest token.
    pub fn likeliest(&self) -> f32 {
        self.middle(
            (0..TOKENS).fold(0, |best, token| if self.chances[token] > self.chances[best] { token } else { best }),
        )
    }

    /// The change that has `share` of the chance below it.
    pub fn quantile(&self, mut share: f32) -> f32 {
        for token in 0..TOKENS {
            if share < self.chances[token] {
                return self.edges[token] + share / self.token_density(token);
            }
            share -= self.chances[token];
        }
        self.edges[TOKENS]
    }

    /// Zero beyond the dictionary.
    pub fn density(&self, change: f32) -> f32 {
        let known = (self.edges[0]..=self.edges[TOKENS]).contains(&change);
        if known { self.token_density(token(self.edges, change)) } else { 0.0 }
    }
}
