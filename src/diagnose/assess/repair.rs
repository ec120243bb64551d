//! Puts what a faulty sensor should have read in place of what it did.

use crate::diagnose::sensors::{Finding, Kind, Trace};
use crate::flight::{Channel, Flight, Series, Span, Stream};
use crate::onboard::math::wrap_angle;

/// What goes with a repaired channel, at the times of its samples.
pub struct Patch {
    pub channel: Channel,
    /// What the log held.
    pub measured: Series,
    /// One standard deviation of each reconstructed sample.
    pub sigma: Series,
    /// 1 for a sound measurement or a reconstruction that still holds, otherwise 0.
    pub trusted: Series,
}

/// Replaces each finding's samples with its reconstruction, or with NaN where there is none.
pub fn repair(flight: &mut Flight, findings: &[&Finding], traces: &[Trace]) -> Vec<Patch> {
    let trace_of = |channel: Channel| traces.iter().find(|trace| trace.channel == channel);
    for finding in findings.iter().filter(|finding| finding.kind == Kind::Dropout) {
        let grid = finding.sensor.channels().iter().find_map(|&channel| trace_of(channel));
        if let (Some(stream), Some(grid)) = (flight.stream_mut(finding.sensor, 0), grid) {
            add_rows(stream, grid, Span::new(finding.start_s, finding.end_s));
        }
    }
    let mut patches = Vec::new();
    for channel in Channel::ALL {
        let faults: Vec<&Finding> = findings.iter().copied().filter(|finding| finding.spoils(channel)).collect();
        if !faults.is_empty() && flight.channel(channel, 0).is_some() {
            let stream = flight.stream_mut(channel.sensor(), 0);
            patches.extend(stream.map(|stream| patch(stream, channel, &faults, trace_of(channel))));
        }
    }
    patches
}

/// Gives a sensor that was silent during `gap` an empty row at each of the trace's times.
fn add_rows(stream: &mut Stream, grid: &Trace, gap: Span) {
    let logged = std::mem::take(&mut stream.time_s);
    let added = (0..grid.estimate.len()).map(|index| grid.time_s(index)).filter(|&time_s| gap.contains(time_s));
    let mut rows: Vec<(f64, Option<usize>)> = logged.into_iter().zip((0..).map(Some)).collect();
    rows.extend(added.map(|time_s| (time_s, None)));
    // The sort is stable, so a logged row wins over an added one at the same time.
    tiny_sort::stable::sort_by(&mut rows, |a, b| a.0.total_cmp(&b.0));
    rows.dedup_by_key(|row| row.0);
    stream.time_s = rows.iter().map(|row| row.0).collect();
    for column in &mut stream.columns {
        *column = rows.iter().map(|row| row.1.map_or(f32::NAN, |index| column[index])).collect();
    }
}

fn patch(stream: &mut Stream, channel: Channel, faults: &[&Finding], trace: Option<&Trace>) -> Patch {
    let column = &mut stream.columns[channel.axis()];
    let measured = Series { time_s: stream.time_s.clone(), values: column.clone() };
    let (mut sigma, mut trusted) = (Series::default(), Series::default());
    for (&time_s, value) in stream.time_s.iter().zip(column) {
        // A fault that was still there when judging stopped is not known to have ended.
        let during = |fault: &&&Finding| match fault.kind {
            // A dropout starts at the sensor's last sample and ends at its next, and both are sound.
            Kind::Dropout if value.is_finite() && (time_s <= fault.start_s || time_s >= fault.end_s) => false,
            _ => time_s >= fault.start_s && (fault.lasts_to_end || time_s <= fault.end_s),
        };
        let mut holds = true;
        if let Some(fault) = faults.iter().find(during) {
            let (estimate, spread) = trace.and_then(|trace| estimate_at(trace, time_s)).unwrap_or((f32::NAN, f32::NAN));
            let until_s = fault.trusted_s.map_or(fault.end_s, |trusted_s| fault.end_s.min(fault.start_s + trusted_s));
            holds = estimate.is_finite() && time_s <= until_s;
            *value = estimate;
            sigma.push(time_s, spread);
        }
        trusted.push(time_s, f32::from(holds && value.is_finite()));
    }
    Patch { channel, measured, sigma, trusted }
}

/// The estimate and its standard deviation, between the trace's samples.
fn estimate_at(trace: &Trace, time_s: f64) -> Option<(f32, f32)> {
    let place = (time_s - trace.start_s) / trace.period_s;
    let before = (place >= 0.0).then_some(place as usize)?;
    let (from, spread) = (*trace.estimate.get(before)?, *trace.uncertainty.get(before)?);
    let to = trace.estimate.get(before + 1).copied().filter(|to| to.is_finite()).unwrap_or(from);
    let wrap = if matches!(trace.channel, Channel::Roll | Channel::Yaw) { wrap_angle } else { |value| value };
    Some((wrap(from + wrap(to - from) * place.fract() as f32), spread)).filter(|_| from.is_finite())
}
