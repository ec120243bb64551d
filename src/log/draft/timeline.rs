//! Making times strictly increasing, and leaving out those that are no part of the flight.

use crate::flight::statistics::median_step;
use crate::flight::{Flight, Sensor, Span, retain_rows};
use crate::log::limits;

/// Stray rows at either end of a stream are at most this many.
const MOST_STRAYS: usize = 32;
/// A pause that sets a few rows of the densest stream apart from the flight.
const LONG_PAUSE_S: f64 = 60.0;
/// How far outside the densest stream another's lone first or last samples may lie.
const MARGIN_S: f64 = 3.0;
/// How long after the last sensor sample a context channel may go on.
const CONTEXT_MARGIN_S: f64 = 600.0;

/// Keeps the longest run of rows whose times increase, so that a wild stamp costs only its own row.
/// Returns how many rows were out of order, not counting repeats.
pub fn put_in_order(time_s: &mut Vec<f64>, columns: &mut [Vec<f32>]) -> usize {
    if time_s.is_sorted_by(|a, b| a < b) && [time_s.first(), time_s.last()].iter().flatten().all(|end| end.is_finite())
    {
        return 0;
    }
    const NONE: u32 = u32::MAX;
    // `ends[n]` is the row that ends the best run of n + 1 rows so far.
    let mut ends: Vec<u32> = Vec::new();
    let mut previous = vec![NONE; time_s.len()];
    let mut repeats = 0;
    for (row, &time) in time_s.iter().enumerate().filter(|(_, time)| time.is_finite()) {
        let length = match ends.last() {
            Some(&end) if time_s[end as usize] < time => ends.len(),
            _ => ends.partition_point(|&end| time_s[end as usize] < time),
        };
        previous[row] = length.checked_sub(1).map_or(NONE, |before| ends[before]);
        match ends.get_mut(length) {
            Some(end) if time_s[*end as usize] == time => repeats += 1,
            Some(end) => *end = row as u32,
            None => ends.push(row as u32),
        }
    }
    let mut keep = vec![false; time_s.len()];
    let mut row = ends.last().copied().unwrap_or(NONE);
    while row != NONE {
        keep[row as usize] = true;
        row = previous[row as usize];
    }
    retain_rows(time_s, columns, &keep);
    keep.len() - ends.len() - repeats
}

/// Spaces out rows that share a time because their clock ticks more slowly than they come.
pub fn spread_repeats(time_s: &[f64]) -> Vec<f64> {
    let runs: Vec<&[f64]> = time_s.chunk_by(|a, b| a == b).collect();
    let steps = runs.windows(2).map(|pair| (pair[1][0] - pair[0][0]) / pair[0].len() as f64).collect();
    let Some(usual_step) = median_step(steps) else { return time_s.to_vec() };
    let mut spread = Vec::with_capacity(time_s.len());
    for (index, run) in runs.iter().enumerate() {
        let even_step = runs.get(index + 1).map_or(usual_step, |next| (next[0] - run[0]) / run.len() as f64);
        // A pause stays a pause.
        let step = if even_step > 3.0 * usual_step { usual_step } else { even_step };
        spread.extend((0..run.len()).map(|place| run[0] + step * place as f64));
    }
    spread
}

/// Leaves out samples stamped far from the densest stream, and says how many of each sensor.
pub fn drop_strays(flight: &mut Flight) -> Vec<(Sensor, usize)> {
    let densest = flight.streams.iter().map(|stream| &stream.time_s).max_by_key(|time_s| time_s.len());
    let Some(core) = densest.and_then(|time_s| without_lone_ends(time_s, LONG_PAUSE_S)) else {
        flight.streams.clear();
        return Vec::new();
    };
    let near = |span: Span, margin_s: f64| Span::new(span.start_s - margin_s, span.end_s + margin_s);
    let longest_s = f64::from(limits::FLIGHT_HOURS * 3600).max(2.0 * core.seconds());
    let mut dropped = Vec::new();
    for stream in &mut flight.streams {
        // A stream that goes on after the densest one has stopped is no stray.
        let margin_s = if stream.time_s.len() > MOST_STRAYS { LONG_PAUSE_S } else { MARGIN_S };
        let reach = near(core, margin_s);
        let own = without_lone_ends(&stream.time_s, MARGIN_S);
        let own =
            own.filter(|own| own.start_s <= reach.end_s && own.end_s >= reach.start_s && own.seconds() < longest_s);
        let fits = |&time_s: &f64| near(core, MARGIN_S).contains(time_s) || own.is_some_and(|own| own.contains(time_s));
        let keep: Vec<bool> = stream.time_s.iter().map(fits).collect();
        retain_rows(&mut stream.time_s, &mut stream.columns, &keep);
        dropped.push((stream.sensor, keep.len() - stream.time_s.len()));
    }
    flight.streams.retain(|stream| !stream.time_s.is_empty());
    let latest_s = flight.span().map_or(core.end_s, |span| span.end_s) + CONTEXT_MARGIN_S;
    for series in flight.context.values_mut() {
        let rows = series.time_s.partition_point(|&time_s| time_s <= latest_s);
        series.time_s.truncate(rows);
        series.values.truncate(rows);
    }
    flight.context.retain(|_, series| !series.time_s.is_empty());
    dropped
}

/// The span of increasing times, less a few rows at either end that a pause sets apart.
fn without_lone_ends(time_s: &[f64], shortest_pause_s: f64) -> Option<Span> {
    let last = time_s.len().checked_sub(1)?;
    let few = MOST_STRAYS.min(last / 3);
    let inner_step = (time_s[last - few] - time_s[few]) / (last - 2 * few).max(1) as f64;
    let follows_pause = |&row: &usize| time_s[row] - time_s[row - 1] > shortest_pause_s.max(10.0 * inner_step);
    let first = (1..=few).rfind(follows_pause).unwrap_or(0);
    let last = (last - few + 1..=last).find(follows_pause).map_or(last, |row| row - 1);
    Some(Span::new(time_s[first], time_s[last]))
}
