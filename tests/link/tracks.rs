use lapwing::flight::{Context, Sensor};
use lapwing::link::{LinkError, Track};

use crate::flight;

#[test]
fn a_flight_that_lacks_something_is_told_what() {
    for (sensor, expected) in [(Sensor::Gnss, LinkError::NoPosition), (Sensor::Attitude, LinkError::NoAttitude)] {
        let mut flight = flight(1, 60.0);
        flight.streams.retain(|stream| stream.sensor != sensor);
        assert_eq!(Track::telemetry(&flight, 1), Err(expected));
    }
    let message = Track::telemetry(&flight(1, 40.0), 3).unwrap_err().to_string();
    assert!(message.contains("needs 45 s"), "{message}");
}

#[test]
fn holes_and_impossible_values_are_left_open() {
    let mut flight = flight(1, 90.0);
    let gnss = flight.stream_mut(Sensor::Gnss, 0).unwrap();
    for (time_s, north) in gnss.time_s.iter().zip(&mut gnss.columns[0]) {
        match time_s {
            20.0..25.0 => *north = f32::NAN,
            50.0..52.0 => *north += 50_000.0,
            _ => {}
        }
    }
    let [track] = &Track::telemetry(&flight, 1).unwrap()[..] else { panic!("one track was flown") };
    assert!(track.samples.iter().flatten().all(|packet| packet[0].abs() < 500.0));
    let holes: Vec<_> =
        track.stream(1, 0).holes().iter().map(|hole| (hole.contains(22.0), hole.contains(51.0))).collect();
    assert_eq!(holes, [(true, false), (false, true)]);
}

#[test]
fn setpoints_stand_in_for_sticks() {
    let mut flight = flight(1, 60.0);
    flight.context.remove(&Context::CommandStickRoll);
    let telemetry = Track::telemetry(&flight, 1).unwrap().remove(0);
    assert!(telemetry.commands_of(&flight, 1).unwrap().seconds() > 40.0);
    flight.context.remove(&Context::CommandRoll);
    assert_eq!(telemetry.commands_of(&flight, 1), None);
}
