use lapwing::flight::{Channel::*, Context};

use crate::build::pack;
use crate::build::tlog::{Tlog, flight};
use crate::{assert_near, context, only_flight, open, samples, values};

#[test]
fn both_versions_come_out_in_the_engines_units() {
    let mut log = flight(10);
    log.is_signed = true;
    log.message(0xABCDE, 0, vec![1, 2, 3]);
    log.step(10);
    let log = open(log.bytes);
    let flight = &log.flights[0];
    assert_eq!((samples(flight, Roll, 0)[10], log.damage.len()), ((1.0, 0.01), 0));
    for (channel, value) in [(AccelZ, -9.80665), (GyroZ, 0.005), (MagZ, 0.5), (GnssVelEast, 2.0)] {
        assert_near(values(flight, channel)[5], value, 1e-6);
    }
    assert_eq!((flight.mode_names[&5].as_str(), flight.events[0].text.as_str()), ("Loiter", "GPS glitch"));
}

#[test]
fn a_cut_anywhere_in_the_last_record_drops_only_that_record() {
    let mut log = flight(5);
    let whole = log.bytes.len();
    log.message(30, 39, pack("Iffffff", &[500.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0]));
    for cut in whole + 1..log.bytes.len() {
        let read = open(&log.bytes[..cut]);
        assert_eq!(values(&read.flights[0], Roll).len(), 5);
        assert_eq!((read.damage[0].offset as usize, read.damage[0].bytes as usize), (whole, cut - whole));
    }
}

#[test]
fn a_start_byte_in_the_time_prefix_is_not_a_frame() {
    let mut log = Tlog::new();
    log.received_us = u64::from_be_bytes([0x00, 0x05, 0xF1, 0xFD, 0x7A, 0x1A, 0xC9, 0x48]);
    (1..=3).for_each(|mode| log.heartbeat(2, 3, mode));
    let log = open(log.bytes);
    assert_eq!((context(&log.flights[0], Context::Mode), log.damage.len()), (vec![1.0, 2.0, 3.0], 0));
}

#[test]
fn each_boot_and_each_vehicle_is_a_flight() {
    let mut log = flight(300);
    for step in 0..300 {
        log.sender = (1, 1);
        log.step(step);
        if step < 40 {
            log.sender = (2, 1);
            log.step(step + 1000);
        }
    }
    let flights = open(log.bytes).flights;
    assert_eq!(flights.iter().map(|flight| values(flight, Roll).len()).collect::<Vec<_>>(), [300, 300, 40]);
}

#[test]
fn only_the_autopilot_speaks_for_the_vehicle() {
    let mut log = Tlog::new();
    for _ in 0..3 {
        for (sender, mav_type, mode) in [((255, 190), 6, 7), ((1, 154), 26, 0), ((1, 1), 2, 15), ((1, 100), 30, 65535)]
        {
            log.sender = sender;
            log.heartbeat(mav_type, 3, mode);
        }
    }
    assert_eq!(context(&only_flight(log.bytes), Context::Mode), [15.0]);
}

#[test]
fn a_changed_byte_costs_its_record_and_invents_nothing() {
    let whole = flight(20).bytes;
    let rolls = values(&only_flight(&whole), Roll);
    for place in 1000..1200 {
        let mut bytes = whole.clone();
        bytes[place] ^= 0x10;
        let kept = values(&only_flight(bytes), Roll);
        assert!(kept.len() >= 19 && kept.iter().all(|roll| rolls.contains(roll)), "byte {place}");
    }
}
