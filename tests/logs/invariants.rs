//! What must hold of every flight, whatever bytes it came from. The fuzzer shares this file.

use crate::flight::{Context, Flight};

pub fn check(flight: &Flight) {
    let increases = |time_s: &[f64]| time_s.iter().all(|time| time.is_finite()) && time_s.is_sorted_by(|a, b| a < b);
    for stream in &flight.streams {
        assert!(increases(&stream.time_s) && !stream.time_s.is_empty(), "times of {}", stream.sensor);
        assert_eq!(stream.columns.len(), stream.sensor.channels().len());
        assert!(stream.columns.iter().all(|column| column.len() == stream.time_s.len()));
        assert!(stream.columns.iter().flatten().all(|value| !value.is_infinite()), "values of {}", stream.sensor);
    }
    assert!(flight.streams.is_sorted_by(|a, b| (a.sensor, a.instance) < (b.sensor, b.instance)));
    for (name, series) in &flight.context {
        assert!(increases(&series.time_s) && series.values.len() == series.time_s.len(), "times of {name}");
        assert!(series.values.iter().all(|value| value.is_finite()), "values of {name}");
        assert_eq!(Context::from_name(&name.to_string()), Some(*name));
    }
    assert!(flight.parameter_changes.is_sorted_by(|a, b| a.time_s <= b.time_s));
    assert!(flight.events.is_sorted_by(|a, b| a.time_s <= b.time_s));
}
