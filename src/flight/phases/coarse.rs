//! A flight at four samples a second: enough to show how it moved, free of vibration, and quick to search.

use crate::flight::statistics::mean;
use crate::flight::{Channel, Context, Flight, Sensor, Series, Signal, Span, Stream};

pub const STEP_S: f64 = 0.25;

/// The sensors in use, the motors, the commands and the autopilot's states.
pub fn coarse(flight: &Flight) -> Flight {
    let in_use = flight.streams.iter().filter(|stream| stream.instance == 0 && stream.sensor != Sensor::Mag);
    let context = flight.context.iter().filter_map(|(&name, series)| match name {
        Context::Airborne | Context::Armed | Context::Airframe | Context::Mode => Some((name, series.clone())),
        Context::Motor(_)
        | Context::CommandRoll
        | Context::CommandPitch
        | Context::CommandStickRoll
        | Context::CommandStickPitch
        | Context::CommandStickYaw => {
            let steps = rows_by_step(&series.time_s);
            Some((name, Series { time_s: times(&series.time_s, &steps), values: means(series.signal(), &steps) }))
        }
        _ => None,
    });
    let mut coarse = Flight {
        streams: in_use.map(coarse_stream).collect(),
        context: context.collect(),
        mode_names: flight.mode_names.clone(),
        ..Flight::default()
    };
    coarse.streams.extend(height_by_gnss(&coarse));
    coarse.context.extend(flag_by_mode(&coarse).map(|flag| (Context::Airborne, flag)));
    coarse
}

/// GNSS height wanders more than a barometer, so it stands in only where there is none.
fn height_by_gnss(coarse: &Flight) -> Option<Stream> {
    let down = coarse.channel(Channel::GnssDown, 0).filter(|_| coarse.stream(Sensor::Baro, 0).is_none())?;
    let heights = down.values.iter().map(|down| -down).collect();
    Some(Stream { time_s: down.time_s.into(), columns: vec![heights], ..Stream::new(Sensor::Baro, 0) })
}

/// Airdata's logs have no flag, but they name a take-off mode and end as the motors stop.
fn flag_by_mode(coarse: &Flight) -> Option<Series> {
    let has_states = [Context::Airborne, Context::Armed].iter().any(|name| coarse.context.contains_key(name));
    let take_off = coarse.spans_in_mode("takeoff").next().filter(|_| !has_states)?;
    Some(Series { time_s: vec![f64::MIN, take_off.start_s], values: vec![0.0, 1.0] })
}

/// Each step that holds a sample, so that a gap in the log costs nothing.
pub fn steps(coarse: &Flight) -> Vec<Span> {
    let mut starts_s: Vec<f64> =
        coarse.streams.iter().flat_map(|stream| &stream.time_s).map(|&at| step_of(at)).collect();
    tiny_sort::stable::sort_by(&mut starts_s, f64::total_cmp);
    starts_s.dedup();
    starts_s.into_iter().map(|start_s| Span::new(start_s, start_s + STEP_S)).collect()
}

fn coarse_stream(stream: &Stream) -> Stream {
    let steps = rows_by_step(&stream.time_s);
    let column = |axis: usize| match stream.sensor {
        // Angles wrap, so they have no plain mean.
        Sensor::Attitude => steps.iter().map(|rows| stream.columns[axis][rows.start.midpoint(rows.end)]).collect(),
        _ => means(stream.signal(axis), &steps),
    };
    Stream {
        time_s: times(&stream.time_s, &steps),
        columns: (0..stream.columns.len()).map(column).collect(),
        ..Stream::new(stream.sensor, 0)
    }
}

type Rows = std::ops::Range<usize>;

fn rows_by_step(time_s: &[f64]) -> Vec<Rows> {
    let mut steps = Vec::new();
    let mut start = 0;
    while let Some(&first_s) = time_s.get(start) {
        let end_s = step_of(first_s) + STEP_S;
        let end = start + 1 + time_s[start + 1..].iter().take_while(|&&at| at < end_s).count();
        steps.push(start..end);
        start = end;
    }
    steps
}

fn step_of(time_s: f64) -> f64 {
    (time_s / STEP_S).floor() * STEP_S
}

fn times(time_s: &[f64], steps: &[Rows]) -> Vec<f64> {
    steps.iter().map(|rows| time_s[rows.start].midpoint(time_s[rows.end - 1])).collect()
}

fn means(signal: Signal, steps: &[Rows]) -> Vec<f32> {
    steps.iter().map(|rows| mean(signal.values[rows.clone()].iter().copied()).unwrap_or(f32::NAN)).collect()
}
