use std::io::{self, Read, Seek};

use lapwing::flight::Channel::GyroX;
use lapwing::job::Task;
use lapwing::job::operator::{Diagnose, Options};
use lapwing::log::{self, LogFile, ReadOptions, ReadSeek, limits};
use sha2::{Digest, Sha256};

use crate::build::{self, gzip, zip};
use crate::{assert_same, only_flight, open, refusal, values};

#[test]
fn a_packed_log_reads_as_the_log_itself() {
    for (_, bytes) in build::every_format(40) {
        for packed in [gzip(&bytes), zip(&[("a/log", &bytes)]), zip(&[("log.gz", &gzip(&bytes))])] {
            let log = open(&packed);
            assert_same(&log.flights, &open(&bytes).flights);
            assert_eq!(log.sha256, hex::encode(Sha256::digest(&packed)));
        }
    }
}

#[test]
fn a_zip_gives_a_flight_for_each_log_and_names_what_it_left_out() {
    let (first, second) = (build::ulog::flight(20).bytes, build::csv(30));
    let files = [("c.csv", second.as_bytes()), ("b.jpg", b"\xFF\xD8\xFF\xE0"), ("a.ulg", &first), ("__MACOSX/a", b"x")];
    let log = open(zip(&files));
    assert_same(&log.flights, &[only_flight(first), only_flight(second)]);
    assert!(log.notes[0].starts_with("b.jpg was left out") && log.notes[2] == "Flight 2 is c.csv.", "{:?}", log.notes);
}

#[test]
fn each_log_in_a_zip_keeps_its_own_path_damage_and_injected_faults() {
    let mut damaged = build::ulog::flight(200).bytes;
    damaged[5000..5512].fill(0);
    let bytes = zip(&[("a/log.ulg", &damaged), ("b/log.csv", build::csv(100).as_bytes())]);
    let options = Options { faults: vec!["gyro_y:bias=1@1s".parse().unwrap()], ..Options::default() };
    let file = log::MemoryFile { name: "day.zip".into(), bytes };
    let reports = Diagnose { options, ..Diagnose::default() }.run(&[&file], &mut |_| {}).unwrap();
    let told = reports.iter().map(|it| (&it.file[..], it.damage.len(), it.provenance.settings.faults.len()));
    assert_eq!(Vec::from_iter(told), [("day.zip/a/log.ulg", 1, 0), ("day.zip/b/log.csv", 0, 1)]);
    assert!(
        reports[0].notes[0].contains("could not be read") && reports[1].notes.iter().all(|it| !it.contains("read"))
    );
}

#[test]
fn a_gzip_cut_short_gives_what_it_holds() {
    let packed = gzip(&build::ulog::flight(5000).bytes);
    let log = open(&packed[..packed.len() / 2]);
    assert!((2000..3000).contains(&values(&log.flights[0], GyroX).len()));
    assert!(log.damage.last().unwrap().reason.contains("cut short"));
}

#[test]
fn other_files_are_named_for_what_they_are() {
    assert!(refusal(b"\xFF\xD8\xFF\xE0\0\x10JFIF").contains("a photo"));
    assert!(refusal(zip(&[("[Content_Types].xml", b"<Types/>")])).contains("saved as CSV"));
    assert!(refusal("Dear Ann,\nthe drone flew well, I think.\n").contains("not a flight log"));
    assert!(refusal(&zip(&[("log", b"abc")])[..20]).contains("unpack it"));
}

/// A ULog of nothing but IMU rows at 1 kHz, made as it is read. Gyro X alternates between 0 and 1.
struct Endless {
    size: u64,
}

impl LogFile for Endless {
    fn name(&self) -> &str {
        "long.ulg"
    }

    fn size(&self) -> u64 {
        self.size
    }

    fn open(&self) -> io::Result<Box<dyn ReadSeek + '_>> {
        let mut header = build::ulog::Ulog::with_imu(1).bytes;
        let row = header.split_off(header.len() - 37);
        Ok(Box::new(Rows { header, row, step: 0, last: self.size / 37 }))
    }
}

struct Rows {
    header: Vec<u8>,
    row: Vec<u8>,
    step: u64,
    last: u64,
}

impl Read for Rows {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.header.is_empty() {
            let count = self.header.as_slice().read(buffer)?;
            return Ok(self.header.drain(..count).len());
        }
        let start = self.step;
        for (step, row) in (start..self.last).zip(buffer.chunks_exact_mut(37)) {
            row.copy_from_slice(&self.row);
            row[5..13].copy_from_slice(&(step * 1000).to_le_bytes());
            row[13..17].copy_from_slice(&((step % 2) as f32).to_le_bytes());
            self.step += 1;
        }
        Ok((self.step - start) as usize * 37)
    }
}

impl Seek for Rows {
    fn seek(&mut self, _: io::SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[test]
fn half_a_gigabyte_of_samples_is_averaged_to_fit_in_memory() {
    let mut shares = Vec::new();
    let log = log::read(&Endless { size: 500 << 20 }, &ReadOptions::default(), &mut |it| shares.push(it.done)).unwrap();
    let rates = &log.flights[0].streams[0].columns[0];
    assert!((limits::SAMPLE_BYTES / 4..limits::SAMPLE_BYTES).contains(&(rates.len() * 32)));
    // Picking rows would alias the alternation to a constant 0.
    assert!(rates[..rates.len() - 1].iter().all(|rate| (rate - 0.5).abs() < 1e-3));
    assert!(log.notes[0].contains("one sample for every 16") && shares.len() > 100 && shares.is_sorted());
    if let Ok(status) = std::fs::read_to_string("/proc/self/status") {
        let peak_kb = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        assert!(peak_kb.unwrap() < 512 << 10, "{peak_kb:?} kB");
    }
}

#[test]
fn a_file_past_the_size_limit_is_refused_unread() {
    let error =
        log::read(&Endless { size: 5 << 30 }, &ReadOptions::default(), &mut |_| panic!("it was read")).unwrap_err();
    assert!(error.to_string().contains("4 GB"));
}
