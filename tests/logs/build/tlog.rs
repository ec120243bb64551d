use super::pack;

pub struct Tlog {
    pub bytes: Vec<u8>,
    pub received_us: u64,
    pub sender: (u8, u8),
    pub version: u8,
    pub is_signed: bool,
}

impl Tlog {
    pub fn new() -> Self {
        Self { bytes: Vec::new(), received_us: 1_600_000_000_000_000, sender: (1, 1), version: 1, is_signed: false }
    }

    pub fn message(&mut self, id: u32, seed: u8, mut payload: Vec<u8>) {
        let ((system, component), [a, b, c, _]) = (self.sender, id.to_le_bytes());
        while self.version == 2 && payload.len() > 1 && payload.pop_if(|byte| *byte == 0).is_some() {}
        let header = match self.version {
            1 => vec![0xFE, payload.len() as u8, 0, system, component, a],
            _ => vec![0xFD, payload.len() as u8, self.is_signed.into(), 0, 0, system, component, a, b, c],
        };
        let frame = [header, payload].concat();
        let step = |sum: u16, _| if sum & 1 == 1 { sum >> 1 ^ 0x8408 } else { sum >> 1 };
        let checksum =
            frame[1..].iter().chain(&[seed]).fold(0xFFFF, |sum, &byte| (0..8).fold(sum ^ u16::from(byte), step));
        let signature = vec![0x55; if self.is_signed { 13 } else { 0 }];
        self.bytes.extend([&self.received_us.to_be_bytes()[..], &frame, &checksum.to_le_bytes(), &signature].concat());
    }

    pub fn heartbeat(&mut self, mav_type: u8, autopilot: u8, mode: u32) {
        self.message(0, 50, pack("IBBBBB", &[mode.into(), mav_type.into(), autopilot.into(), 129.0, 4.0, 3.0]));
    }

    /// A tenth of a second later: roll and gyro X are `step / 1000`.
    pub fn step(&mut self, step: usize) {
        let (time_ms, step) = (100.0 * step as f64, step as f64);
        self.received_us += 100_000;
        self.message(30, 39, pack("Iffffff", &[time_ms, step / 1e3, 0.25, -0.5, 0.0, 0.0, 0.0]));
        self.message(
            27,
            144,
            pack("Qhhhhhhhhh", &[time_ms * 1e3, 0.0, 0.0, -1000.0, step, 0.0, 5.0, 250.0, 0.0, 500.0]),
        );
        self.message(
            24,
            24,
            pack("QiiiHHHHBB", &[time_ms * 1e3, 45e7 + step, 7e7, 1e5, 80.0, 0.0, 200.0, 9e3, 3.0, 9.0]),
        );
    }
}

pub fn flight(steps: usize) -> Tlog {
    let mut log = Tlog::new();
    log.heartbeat(2, 3, 5);
    log.message(253, 83, [&[4][..], &super::padded("GPS glitch", 50)].concat());
    for step in 0..steps {
        log.version = 1 + (step % 2) as u8;
        log.step(step);
    }
    log
}
