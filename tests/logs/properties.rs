//! What holds of every parser under cuts, changed bytes and any size of read.

use std::io::{self, Cursor, Read, Seek};
use std::path::PathBuf;

use lapwing::flight::{Channel, Flight};
use lapwing::log::{self, LogFile, ReadOptions, ReadSeek};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::common::read_bytes;
use crate::{assert_same, build, invariants, open, samples};

fn for_every_format<S: Strategy>(cases: u32, strategy: S, check: impl Fn(&[u8], S::Value)) {
    for (name, bytes) in build::every_format(60) {
        let config = Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
        let result = TestRunner::new(config).run(&strategy, |value| {
            check(&bytes, value);
            Ok(())
        });
        result.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

fn gyro(flight: &Flight) -> Vec<(f64, f32)> {
    samples(flight, Channel::GyroX, 0)
}

#[test]
fn a_cut_log_is_the_start_of_the_whole_one() {
    for_every_format(100, any::<Index>(), |bytes, cut| {
        let cut = cut.index(bytes.len());
        match read_bytes(&bytes[..cut]) {
            Ok(log) => assert!(gyro(&open(bytes).flights[0]).starts_with(&gyro(&log.flights[0]))),
            Err(error) => assert!(cut < bytes.len() * 2 / 3, "{error}"),
        }
    });
}

#[test]
fn changed_bytes_never_break_a_flights_invariants() {
    for_every_format(300, vec((any::<Index>(), any::<u8>()), 1..40), |bytes, changes| {
        let mut bytes = bytes.to_vec();
        changes.into_iter().for_each(|(place, byte)| *place.get_mut(&mut bytes) = byte);
        read_bytes(bytes).iter().flat_map(|log| &log.flights).for_each(invariants::check);
    });
}

#[test]
fn the_size_of_reads_changes_nothing() {
    for_every_format(20, (1..700usize, any::<Index>()), |bytes, (chunk, place)| {
        let mut bytes = bytes.to_vec();
        *place.get_mut(&mut bytes) ^= 0xFF;
        let chunked = log::read(&Chunked(Cursor::new(&bytes), chunk), &ReadOptions::default(), &mut |_| {});
        assert_same(&chunked, &read_bytes(&bytes[..]));
    });
}

#[derive(Clone)]
struct Chunked<'a>(Cursor<&'a [u8]>, usize);

impl Read for Chunked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(self.1 as u64).read(buffer)
    }
}

impl Seek for Chunked<'_> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl LogFile for Chunked<'_> {
    fn name(&self) -> &str {
        "log"
    }

    fn size(&self) -> u64 {
        self.0.get_ref().len() as u64
    }

    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        Ok(Box::new(self.clone()))
    }
}

#[test]
#[ignore = "fuzz/run calls it"]
fn write_fuzz_corpus_on_request() {
    let folder = PathBuf::from(std::env::var_os("LAPWING_FUZZ_CORPUS").unwrap());
    let mut own = Vec::new();
    log::write_csv(&open(build::dataflash::flight(12).bytes).flights[0], &mut own).unwrap();
    let dji = "time(millisecond),latitude,longitude,xSpeed(mph),satellites,rc_elevator,flycState,message\n0,45,7,1,9,1024,P,Hi\n";
    let foreign = "Title\nDate;GyrX;Lat;Lon;qw;qx;qy;qz\n;deg/s\n3.5.2024 10:00:01,5;1,5;45;7;1;0;0;0\n";
    let archives =
        [build::gzip(&own), build::zip(&[("a", &own), ("b", dji.as_bytes())])].map(|bytes| ("archive", bytes));
    let topic = "timestamp,q[0],q[1],q[2],q[3]\n1000,1.0,0.0,0.0,0.0\n";
    let topics = (log::heading("vehicle_attitude_0", topic.len() as u64) + topic).into();
    let tables = [topics, own, dji.into(), foreign.into()].map(|bytes| ("csv", bytes));
    for (number, (parser, bytes)) in build::every_format(12).into_iter().chain(tables).chain(archives).enumerate() {
        std::fs::create_dir_all(folder.join(parser)).unwrap();
        std::fs::write(folder.join(parser).join(format!("seed-{number}")), bytes).unwrap();
    }
}
