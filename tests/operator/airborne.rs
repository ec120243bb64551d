use lapwing::diagnose::assess::{OutcomeKind, judged, outcome};
use lapwing::flight::{Airframe, Channel, Context, Event, EventLevel, Flight, Sensor, Span, retain_rows};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::flights::*;

fn assert_near(spans: &[Span], wanted: Span, within_s: f64, case: impl std::fmt::Display) {
    let near = |span: Span| (span.start_s - wanted.start_s).abs().max((span.end_s - wanted.end_s).abs()) <= within_s;
    assert!(matches!(spans, &[span] if near(span)), "{case}: {spans:?} is not {wanted:?}");
}

#[test]
fn sensors_alone_find_each_airframes_flight() {
    for airframe in [Airframe::Multirotor, Airframe::Plane, Airframe::Rover] {
        let flight = simulated(airframe, 120.0);
        assert_eq!(outcome(&flight).kind, OutcomeKind::Landed, "{airframe}");
        assert_near(&bare(&flight).airborne(), flight.airborne()[0], 6.0, airframe);
    }
}

#[test]
fn no_standard_fault_changes_the_flight_or_its_outcome() {
    for airframe in [Airframe::Multirotor, Airframe::Plane, Airframe::Rover] {
        let flight = simulated(airframe, 70.0);
        let wanted = (flight.airborne(), outcome(&flight));
        for (fault, faulty) in with_each_standard_fault(&flight) {
            assert_eq!((faulty.airborne(), outcome(&faulty)), wanted, "{airframe} with {fault}");
        }
    }
}

#[test]
fn without_a_flag_no_standard_fault_moves_the_landing_far() {
    let flight = bare(&healthy());
    let wanted = flight.airborne()[0];
    for (fault, faulty) in with_each_standard_fault(&flight) {
        assert_near(&faulty.airborne(), wanted, 3.0, fault);
    }
}

#[test]
fn a_flag_that_drops_in_mid_air_is_overruled() {
    let mut flight = healthy();
    let wanted = flight.airborne()[0];
    set(&mut flight, Context::Airborne, [(0.0, 0.0), (wanted.start_s, 1.0), (25.0, 0.0)]);
    assert_near(&flight.airborne(), wanted, 3.0, "dropped");
    set(&mut flight, Context::Airborne, [(0.0, 0.0)]);
    set(&mut flight, Context::Armed, [(0.0, 1.0)]);
    assert_near(&flight.airborne(), wanted, 3.0, "never raised");
}

fn on_the_bench() -> Flight {
    built(60, |channel, time_s| match channel {
        Channel::AccelX => Some(2.0 * (time_s * 97.0).sin()),
        Channel::BaroHeight => Some(time_s / 20.0),
        _ => None,
    })
}

#[test]
fn a_motor_test_is_no_flight_whatever_the_flag_says() {
    let mut flight = on_the_bench();
    set(&mut flight, Context::Motor(1), (0..600).map(|step| (f64::from(step) / 10.0, 0.5)));
    assert_eq!(flight.airborne(), []);
    set(&mut flight, Context::Airborne, [(0.0, 0.0), (10.0, 1.0), (50.0, 0.0)]);
    assert_eq!(flight.airborne(), []);
}

/// Rocks to and fro at one height. In a hand the accelerometer sees gravity swing; in the air it does not.
fn rocking(angle: f32, in_hand: bool) -> Flight {
    built(60, |channel, time_s| {
        let roll = angle * (2.0 * time_s).sin();
        match channel {
            Channel::Roll => Some(roll),
            Channel::GyroX => Some(2.0 * angle * (2.0 * time_s).cos()),
            Channel::AccelY if in_hand => Some(-GRAVITY * roll.sin()),
            Channel::AccelZ if in_hand => Some(-GRAVITY * roll.cos()),
            _ => None,
        }
    })
}

fn with_throttle(mut flight: Flight, throttle: f32) -> Flight {
    set(&mut flight, Context::Motor(1), (0..600).map(|step| (f64::from(step) / 10.0, throttle)));
    flight
}

#[test]
fn a_vehicle_in_the_hand_is_no_flight_though_it_is_armed_and_flagged() {
    for angle in [0.15, 0.8, 2.0] {
        assert_eq!(rocking(angle, true).airborne(), [], "{angle}");
        let mut flight = with_throttle(rocking(angle, true), 0.5);
        set(&mut flight, Context::Armed, [(0.0, 1.0)]);
        set(&mut flight, Context::Airborne, [(0.0, 0.0), (5.0, 1.0), (50.0, 0.0)]);
        flight.events.push(Event { time_s: 49.0, level: EventLevel::Error, text: "Crash: Disarming".into() });
        assert_eq!((flight.airborne(), outcome(&flight).kind), (vec![], OutcomeKind::Unknown), "{angle}");
    }
}

#[test]
fn a_low_hover_is_known_by_a_force_that_tilts_with_the_body() {
    assert_near(&rocking(0.15, false).airborne(), Span::new(0.0, 60.0), 1.0, "without motors");
    assert_near(&with_throttle(rocking(0.05, false), 0.35).airborne(), Span::new(0.0, 60.0), 1.0, "with motors");
}

#[test]
fn a_second_take_off_is_seen_though_the_flag_misses_it() {
    let (mut flight, wanted) = (repeated(healthy(), 90.0), healthy().airborne()[0]);
    set(&mut flight, Context::Airborne, [(0.0, 0.0), (wanted.start_s, 1.0), (wanted.end_s, 0.0)]);
    let flight = cut(flight, 120.0);
    assert_eq!(outcome(&flight).kind, OutcomeKind::EndsAirborne);
    assert_near(&flight.airborne()[1..], Span::new(90.0 + wanted.start_s, 120.0), 3.0, "second");
}

#[test]
fn a_gap_on_the_ground_is_no_time_in_the_air_though_the_flag_stays_up() {
    let (mut flight, wanted) = (repeated(healthy(), 100.0), healthy().airborne()[0]);
    set(&mut flight, Context::Airborne, [(0.0, 0.0), (wanted.start_s, 1.0), (100.0 + wanted.end_s, 0.0)]);
    set(&mut flight, Context::Armed, [(0.0, 1.0)]);
    let airborne = flight.airborne();
    assert_near(&airborne[..1], wanted, 3.0, "first");
    assert_near(&airborne[1..], Span::new(100.0 + wanted.start_s, 100.0 + wanted.end_s), 3.0, "second");
}

#[test]
fn gnss_height_stands_in_for_a_missing_barometer() {
    let mut flight = built(40, |channel, time_s| match channel {
        Channel::Roll if time_s > 10.0 => Some(0.02 * time_s.sin()),
        Channel::GnssDown => Some(-0.5 * (time_s - 10.0).max(0.0)),
        _ => None,
    });
    flight.streams.retain(|stream| [Sensor::Attitude, Sensor::Gnss].contains(&stream.sensor));
    set(&mut flight, Context::Airborne, [(0.0, 0.0)]);
    assert_eq!(outcome(&flight).kind, OutcomeKind::EndsAirborne);
}

#[test]
fn a_gap_in_the_air_ends_no_flight() {
    let mut flight = healthy();
    let wanted = flight.airborne();
    for stream in &mut flight.streams {
        let keep: Vec<bool> = stream.time_s.iter().map(|time_s| !(20.0..40.0).contains(time_s)).collect();
        retain_rows(&mut stream.time_s, &mut stream.columns, &keep);
    }
    assert_eq!(flight.airborne(), wanted);
}

#[test]
fn a_log_of_attitude_and_gyro_alone_is_taken_as_flown() {
    let mut flight = bare(&healthy());
    let wanted = flight.airborne()[0];
    flight.streams.truncate(2);
    assert_near(&flight.airborne(), wanted, 4.0, "attitude and gyro");
}

#[test]
fn a_vast_gap_in_the_log_costs_no_time() {
    let mut flight = healthy();
    let wanted = flight.airborne();
    flight.streams[0].push(1e15, &[0.0; 3]);
    assert_eq!(flight.airborne(), wanted);
    assert_eq!(Flight::default().airborne(), []);
}

#[test]
fn a_flight_past_ten_hours_is_told_how_much_was_judged() {
    const HOUR_S: f64 = 3600.0;
    let mut baro = lapwing::flight::Stream::new(lapwing::flight::Sensor::Baro, 0);
    // The hours in which nothing was logged do not count.
    let seconds = (0..3600).chain(3 * 3600..13 * 3600).map(f64::from);
    seconds.for_each(|time_s| baro.push(time_s, &[50.0 + (time_s / 7.0).sin() as f32]));
    let mut flight = lapwing::flight::Flight { streams: vec![baro], ..Default::default() };
    set(&mut flight, Context::Airborne, [(0.0, 1.0)]);
    let (diagnosis, _) = lapwing::diagnose::assess::diagnose(&flight, &Default::default(), None, &mut |_| {});
    assert!(diagnosis.airborne.last().unwrap().end_s > 12.9 * HOUR_S);
    assert!((diagnosis.judged.last().unwrap().end_s - 12.0 * HOUR_S).abs() < 10.0, "{:?}", diagnosis.judged);
    assert!(diagnosis.headline.contains("ten hours") && diagnosis.coverage.contains("ten hours"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn sorties_are_in_order_and_within_the_log_whatever_the_samples(
        changes in vec((0..20usize, 0.0..60.0, 0.0..15.0, -200f32..200.0), 0..12),
        flag in vec((0.1..20.0, any::<bool>()), 0..8),
    ) {
        let mut flight = rocking(0.15, false);
        for (channel, start_s, seconds, value) in changes {
            let channel = Channel::ALL[channel];
            if flight.stream(channel.sensor(), 0).is_some() {
                edit(&mut flight, channel, Span::new(start_s, start_s + seconds), |time_s, _| value * (9.0 * time_s).cos());
            }
        }
        let flag = flag.iter().scan(0.0, |time_s, &(step_s, is_up)| {
            *time_s += step_s;
            Some((*time_s, f32::from(u8::from(is_up))))
        });
        set(&mut flight, Context::Airborne, flag);
        let airborne = flight.airborne();
        let edges_s: Vec<f64> = [0.0].into_iter().chain(airborne.iter().flat_map(|it| [it.start_s, it.end_s])).chain([60.0]).collect();
        prop_assert!(edges_s.is_sorted(), "{airborne:?}");
        let is_flown = |span: &Span| airborne.iter().any(|flown| flown.overlap(*span) == Some(*span));
        prop_assert!(judged(&flight).iter().all(is_flown));
    }
}
