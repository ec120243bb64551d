use std::collections::BTreeMap;

use super::{pack, padded};

/// The same records as a .bin and as a .log.
#[derive(Default)]
pub struct Dataflash {
    pub bytes: Vec<u8>,
    pub text: String,
    messages: BTreeMap<String, (u8, String)>,
}

pub const IMU: (&str, &str) = ("Qffffff", "TimeUS,GyrX,GyrY,GyrZ,AccX,AccY,AccZ");

fn field(letter: char, cell: &str) -> Vec<u8> {
    let number = |letter: &str, times: f64| pack(letter, &[cell.parse::<f64>().unwrap() * times]);
    match letter {
        'n' => padded(cell, 4),
        'N' => padded(cell, 16),
        'Z' => padded(cell, 64),
        'a' => number("h", 1.0).repeat(32),
        'c' | 'C' => number("h", 100.0),
        'e' => number("i", 100.0),
        'L' => number("i", 1e7),
        'M' => number("B", 1.0),
        '?' => number("i", 1.0),
        _ => number(&letter.to_string(), 1.0),
    }
}

impl Dataflash {
    pub fn new() -> Self {
        let mut log = Self::default();
        log.define("FMT", ("BBnNZ", "Type,Length,Name,Format,Columns"));
        log.define("PARM", ("Nf", "Name,Value"));
        log.define("MSG", ("QZ", "TimeUS,Message"));
        log
    }

    pub fn define(&mut self, name: &str, (letters, columns): (&str, &str)) -> u8 {
        let next = (128 + self.messages.len() as u8, letters.into());
        let id = self.messages.entry(name.into()).or_insert(next).0;
        let size = 3 + letters.chars().map(|letter| field(letter, "0").len()).sum::<usize>();
        self.row(&format!("FMT, {id}, {size}, {name}, {letters}, {columns}"));
        id
    }

    /// A record as a text log has it.
    pub fn row(&mut self, line: &str) {
        let (name, rest) = line.split_once(", ").unwrap();
        let (id, letters) = &self.messages[name];
        self.bytes.extend([0xA3, 0x95, *id]);
        self.bytes.extend(
            letters.chars().zip(rest.splitn(letters.len(), ", ")).flat_map(|(letter, cell)| field(letter, cell)),
        );
        self.text += &format!("{line}\r\n");
    }

    /// Gyro X is `step / 64` at 50 Hz from 100,000 s.
    pub fn imu(&mut self, step: usize) {
        self.row(&format!("IMU, {}, {}, 0.25, -0.5, 0.5, 0.75, -9.75", time_us(step), step as f64 / 64.0));
    }

    pub fn with_imu(steps: usize) -> Self {
        let mut log = Self::new();
        log.define("IMU", IMU);
        (0..steps).for_each(|step| log.imu(step));
        log
    }
}

pub fn time_us(step: usize) -> u64 {
    100_000_000_000 + 20_000 * step as u64
}

pub fn flight(steps: usize) -> Dataflash {
    let mut log = Dataflash::with_imu(0);
    log.define("ATT", ("QccC", "TimeUS,Roll,Pitch,Yaw"));
    log.define("GPS", ("QBBLLefff", "TimeUS,Status,NSats,Lat,Lng,Alt,Spd,GCrs,VZ"));
    log.define("MAG", ("QhhhI", "TimeUS,MagX,MagY,MagZ,S"));
    log.define("BARO", ("Qf", "TimeUS,Alt"));
    log.define("RCOU", ("QHHHHH", "TimeUS,C1,C2,C3,C4,C5"));
    log.define("MODE", ("QMB", "TimeUS,Mode,ModeNum"));
    log.define("EV", ("QB", "TimeUS,Id"));
    log.define("ERR", ("QBB", "TimeUS,Subsys,ECode"));
    for (output, function) in [(1, 34), (2, 33), (3, 35), (4, 36), (5, 7)] {
        log.row(&format!("PARM, SERVO{output}_FUNCTION, {function}"));
    }
    let start = time_us(0);
    log.row(&format!("MSG, {start}, ArduCopter V4.0.1 (0123abcd)"));
    log.row(&format!("MODE, {start}, 5, 5"));
    log.row(&format!("EV, {start}, 28"));
    for step in 0..steps {
        log.imu(step);
        if step % 5 == 0 {
            let (time, latitude) = (time_us(step), 45.0 + step as f64 * 1e-6);
            log.row(&format!("ATT, {time}, 12.34, -5.67, 270.5"));
            log.row(&format!("GPS, {time}, 3, 9, {latitude:.7}, 7.7654321, 250.25, 2, 90, -1.5"));
            log.row(&format!("MAG, {time}, 250, -125, 500, {}", 1 + step / 10));
            log.row(&format!("BARO, {time}, 3.5"));
            log.row(&format!("RCOU, {time}, 1500, 1250, 1500, 1500, 1900"));
        }
    }
    log
}
