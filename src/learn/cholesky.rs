//! Solves the normal equations of ridge regression, by factoring their matrix as `L · Lᵀ`.
//!
//! Every sum adds its terms in order, so that unlike a library's the bits are the same on every platform.

use std::array;
use std::ops::Range;

/// A tile of 4 × 4 sums takes eight vector registers.
const TILE: usize = 4;
/// So many rows are factored together, so that each earlier row comes from memory once for them all.
const PANEL: usize = 8 * TILE;
/// A pivot this small is rounding: its column repeats earlier ones.
const LEAST_PIVOT: f64 = 1e-7;

/// The lower half of a symmetric matrix, which [`Self::factor`] turns into `L`. It can grow by rows.
#[derive(Default)]
pub struct Triangle {
    /// Each ends at the diagonal.
    pub rows: Vec<Vec<f64>>,
}

impl Triangle {
    /// Adds rows of zeros, with `diagonal` at their ends.
    pub fn grow(&mut self, count: usize, diagonal: f64) {
        for _ in 0..count {
            let mut row = vec![0.0; self.rows.len() + 1];
            row[self.rows.len()] = diagonal;
            self.rows.push(row);
        }
    }

    /// Factors the rows from `first` on, given that the earlier ones are factored. Says whether every pivot was sound;
    /// the unknown of one that was not will be zero.
    pub fn factor(&mut self, first: usize) -> bool {
        for start in (first..self.rows.len()).step_by(PANEL) {
            let panel = start..self.rows.len().min(start + PANEL);
            let mut strips: Vec<Strip> = tiles(panel.clone()).map(|places| Strip::of(&self.rows, places)).collect();
            for tile in tiles(0..start).chain(tiles(panel)) {
                for strip in strips.iter_mut().filter(|strip| strip.places.start >= tile.start) {
                    strip.factor_columns(&mut self.rows, tile.clone());
                }
            }
        }
        self.rows.iter().all(|row| row[row.len() - 1].is_finite())
    }

    /// Turns `L` back into the matrix.
    pub fn undo_factoring(&mut self) {
        for index in (0..self.rows.len()).rev() {
            self.rows[index] = self.rows[..=index].iter().map(|earlier| dot(earlier, &self.rows[index])).collect();
        }
    }

    /// Replaces a right-hand side by its solution. The matrix must be factored.
    pub fn solve(&self, values: &mut [f64]) {
        for (index, row) in self.rows.iter().enumerate() {
            values[index] = (values[index] - dot(&row[..index], values)) / row[index];
        }
        for (index, row) in self.rows.iter().enumerate().rev() {
            let solved = values[index] / row[index];
            values[index] = solved;
            values[..index].iter_mut().zip(row).for_each(|(value, factor)| *value -= solved * factor);
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn tiles(places: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    places.clone().step_by(TILE).map(move |start| start..places.end.min(start + TILE))
}

/// Up to four rows that are being factored, turned so that each column is one vector.
struct Strip {
    places: Range<usize>,
    columns: Vec<[f64; TILE]>,
}

impl Strip {
    fn of(rows: &[Vec<f64>], places: Range<usize>) -> Self {
        let mut columns = vec![[0.0; TILE]; places.end];
        for (lane, row) in rows[places.clone()].iter().enumerate() {
            columns.iter_mut().zip(row).for_each(|(column, &value)| column[lane] = value);
        }
        Self { places, columns }
    }

    /// `L[i][j] = (A[i][j] − Σ L[i][k] · L[j][k]) / L[j][j]` over `k < j`, for each `j` in the tile. The last tile is
    /// the strip's own, which puts its rows back.
    fn factor_columns(&mut self, rows: &mut [Vec<f64>], tile: Range<usize>) {
        let is_own = tile == self.places;
        for (lane, row) in rows[tile.clone()].iter_mut().enumerate().filter(|_| is_own) {
            row.iter_mut().zip(&self.columns).for_each(|(value, column)| *value = column[lane]);
        }
        let padded: [usize; TILE] = array::from_fn(|lane| (tile.start + lane).min(tile.end - 1));
        let sums =
            less_products(padded.map(|j| self.columns[j]), padded.map(|j| &rows[j][..]), &self.columns[..tile.start]);
        for (lane, (j, mut left)) in tile.clone().zip(sums).enumerate() {
            for (factor, column) in rows[j][tile.start..j].iter_mut().zip(&self.columns[tile.start..]) {
                if is_own {
                    *factor = column[lane];
                }
                left = array::from_fn(|i| left[i] - *factor * column[i]);
            }
            if is_own {
                rows[j][j] = if left[lane] >= LEAST_PIVOT { left[lane].sqrt() } else { f64::INFINITY };
            }
            self.columns[j] = left.map(|value| value / rows[j][j]);
        }
    }
}

/// Kept out of line so that the sums stay in registers.
#[inline(never)]
fn less_products(mut sums: [[f64; TILE]; TILE], rows: [&[f64]; TILE], columns: &[[f64; TILE]]) -> [[f64; TILE]; TILE] {
    let [a, b, c, d] = rows;
    for ((((column, a), b), c), d) in columns.iter().zip(a).zip(b).zip(c).zip(d) {
        for (sums, factor) in sums.iter_mut().zip([a, b, c, d]) {
            *sums = array::from_fn(|lane| sums[lane] - factor * column[lane]);
        }
    }
    sums
}
