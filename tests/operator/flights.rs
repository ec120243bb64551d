//! Flights to test on, and ways to change them.

use std::path::Path;

use lapwing::diagnose::assess::{self, Diagnosis};
use lapwing::diagnose::sensors::{Estimator, Settings};
use lapwing::flight::{Airframe, Channel, Context, Flight, Sensor, Series, Span, Stream};
use lapwing::log::{MemoryFile, write_csv};
use lapwing::sim::fault::{Fault, FaultKind};
use lapwing::sim::{Scenario, fly};

pub const GRAVITY: f32 = 9.81;

pub fn simulated(airframe: Airframe, seconds: f64) -> Flight {
    fly(&Scenario { airframe, seconds, ..Scenario::default() }).flight
}

/// A minute's flight by a quadrotor.
pub fn healthy() -> Flight {
    simulated(Airframe::Multirotor, 60.0)
}

pub fn with_fault(mut flight: Flight, fault: &str) -> Flight {
    fault.parse::<Fault>().unwrap().write_into(&mut flight, 1).unwrap();
    flight
}

/// The flight with each standard fault in turn, from 40% of the way through.
pub fn with_each_standard_fault(flight: &Flight) -> impl Iterator<Item = (Fault, Flight)> {
    let flown = flight.airborne()[0];
    let has_gyro = flight.stream(Sensor::Gyro, 0).is_some();
    let faults = Channel::ALL.into_iter().flat_map(move |channel| {
        FaultKind::ALL.map(|kind| Fault::standard(channel, kind, flown.start_s + 0.4 * flown.seconds(), has_gyro))
    });
    faults.filter(|fault| fault.kind != FaultKind::Dropout || fault.channel.axis() == 0).filter_map(|fault| {
        let mut faulty = flight.clone();
        fault.write_into(&mut faulty, 1).ok().map(|()| (fault, faulty))
    })
}

/// Only the sensors, as in a CSV from elsewhere.
pub fn bare(flight: &Flight) -> Flight {
    Flight { streams: flight.streams.clone(), ..Flight::default() }
}

/// A level vehicle logged at 50 Hz, with whatever `value` says in place of standing still.
pub fn built(seconds: u32, value: impl Fn(Channel, f32) -> Option<f32>) -> Flight {
    let streams = [Sensor::Attitude, Sensor::Gyro, Sensor::Accel, Sensor::Baro, Sensor::Gnss].map(|sensor| {
        let mut stream = Stream::new(sensor, 0);
        for time_s in (0..=seconds * 50).map(|step| step as f32 / 50.0) {
            let still = |channel| if channel == Channel::AccelZ { -GRAVITY } else { 0.0 };
            let values: Vec<f32> = sensor.channels().iter().map(|&it| value(it, time_s).unwrap_or(still(it))).collect();
            stream.push(time_s.into(), &values);
        }
        stream
    });
    Flight { streams: streams.into(), ..Flight::default() }
}

/// Changes a channel's samples within a span.
pub fn edit(flight: &mut Flight, channel: Channel, span: Span, change: impl Fn(f32, f32) -> f32) {
    let stream = flight.stream_mut(channel.sensor(), 0).unwrap();
    for (&time_s, value) in stream.time_s.iter().zip(&mut stream.columns[channel.axis()]) {
        if span.contains(time_s) {
            *value = change((time_s - span.start_s) as f32, *value);
        }
    }
}

pub fn set(flight: &mut Flight, name: Context, samples: impl IntoIterator<Item = (f64, f32)>) {
    let (time_s, values) = samples.into_iter().unzip();
    flight.context.insert(name, Series { time_s, values });
}

/// A flight, and the same again `later_s` after its start.
pub fn repeated(mut flight: Flight, later_s: f64) -> Flight {
    let repeat = |time_s: &mut Vec<f64>| time_s.extend(time_s.clone().iter().map(|time_s| time_s + later_s));
    for stream in &mut flight.streams {
        repeat(&mut stream.time_s);
        stream.columns.iter_mut().for_each(|column| column.extend_from_within(..));
    }
    for series in flight.context.values_mut() {
        repeat(&mut series.time_s);
        series.values.extend_from_within(..);
    }
    flight
}

/// Keeps what was logged before a time.
pub fn cut(mut flight: Flight, end_s: f64) -> Flight {
    for stream in &mut flight.streams {
        stream.time_s.retain(|&time_s| time_s <= end_s);
        stream.columns.iter_mut().for_each(|column| column.truncate(stream.time_s.len()));
    }
    for series in flight.context.values_mut() {
        series.time_s.retain(|&time_s| time_s <= end_s);
        series.values.truncate(series.time_s.len());
    }
    flight
}

/// With nothing learned, which is quickest.
pub fn diagnose(flight: &Flight) -> Diagnosis {
    let settings = Settings { estimator: Estimator::Relations, ..Settings::default() };
    assess::diagnose(flight, &settings, None, &mut |_| {}).0
}

pub fn as_file(name: &str, flight: &Flight) -> MemoryFile {
    let mut bytes = Vec::new();
    write_csv(flight, &mut bytes).unwrap();
    MemoryFile { name: name.into(), bytes }
}

pub fn save(folder: &Path, name: &str, flight: &Flight) {
    std::fs::write(folder.join(name), as_file(name, flight).bytes).unwrap();
}
