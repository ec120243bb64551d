use super::pack;

pub struct Ulog {
    pub bytes: Vec<u8>,
    /// The `struct` letters of each subscription.
    letters: Vec<String>,
}

pub const IMU: &str = "uint64_t timestamp;float[3] gyro_rad;float[3] accelerometer_m_s2;uint8_t[4] _padding0;";

impl Ulog {
    pub fn new() -> Self {
        let mut log = Self { bytes: b"ULog\x01\x12\x35\x01\0\0\0\0\0\0\0\0".to_vec(), letters: Vec::new() };
        log.record(b'B', &[0; 40]);
        log
    }

    pub fn record(&mut self, kind: u8, payload: &[u8]) {
        self.bytes.extend([&(payload.len() as u16).to_le_bytes()[..], &[kind], payload].concat());
    }

    /// Defines a topic and subscribes to an instance of it.
    pub fn topic(&mut self, name: &str, instance: u8, members: &str, letters: &str) -> usize {
        self.record(b'F', format!("{name}:{members}").as_bytes());
        self.record(b'A', &[&[instance, self.letters.len() as u8, 0], name.as_bytes()].concat());
        self.letters.push(letters.into());
        self.letters.len() - 1
    }

    pub fn row(&mut self, topic: usize, values: &[f64]) {
        self.record(b'D', &[vec![topic as u8, 0], pack(&self.letters[topic], values)].concat());
    }

    pub fn parameter(&mut self, name: &str, value: f64) {
        let key = format!("float {name}");
        self.record(b'P', &[&[key.len() as u8], key.as_bytes(), &pack("f", &[value])].concat());
    }

    pub fn say(&mut self, time_us: f64, text: &[u8]) {
        self.record(b'L', &[b"4", &pack("Q", &[time_us])[..], text].concat());
    }

    /// Gyro X is `step / 64` at 50 Hz from 10 s. The IMU must be the first topic.
    pub fn imu(&mut self, step: usize) {
        self.row(0, &[time_us(step), step as f64 / 64.0, 0.25, -0.5, 0.5, 0.75, -9.75]);
    }

    pub fn with_imu(steps: usize) -> Self {
        let mut log = Self::new();
        log.topic("sensor_combined", 0, IMU, "Qffffff");
        (0..steps).for_each(|step| log.imu(step));
        log
    }
}

pub fn time_us(step: usize) -> f64 {
    10e6 + 20e3 * step as f64
}

pub const TOPICS: [(&str, &str, &str, &[f64]); 9] = [
    ("vehicle_attitude", "float[4] q;uint8_t quat_reset_counter;", "ffffB", &[0.5, 0.5, 0.5, 0.5, 1.0]),
    ("vehicle_magnetometer", "uint32_t device_id;float[3] magnetometer_ga;", "Ifff", &[7.0, 0.25, 0.0, 0.5]),
    ("vehicle_air_data", "uint32_t baro_device_id;float baro_alt_meter;", "If", &[8.0, 120.5]),
    ("vehicle_gps_position", "int32_t lat;int32_t lon;int32_t alt;uint8_t fix_type;", "iiiB", &[1e8, 2e8, 5e4, 3.0]),
    ("vehicle_status", "uint8_t arming_state;uint8_t nav_state;uint8_t vehicle_type;", "BBB", &[2.0, 2.0, 1.0]),
    ("vehicle_land_detected", "bool landed;", "B", &[0.0]),
    ("actuator_motors", "float[3] control;", "fff", &[0.5, 0.25, f64::NAN]),
    (
        "vehicle_imu",
        "uint32_t gyro_device_id;float[3] delta_angle;uint16_t delta_angle_dt;",
        "IfffH",
        &[9.0, 1e-3, 0.0, 0.0, 4e3],
    ),
    ("battery_status", "float voltage_v;float current_a;", "ff", &[16.5, 9.5]),
];

pub fn flight(steps: usize) -> Ulog {
    flight_without(steps, "")
}

/// The IMU, and at a fifth of its rate all of [`TOPICS`] but one.
pub fn flight_without(steps: usize, left_out: &str) -> Ulog {
    let mut log = Ulog::with_imu(0);
    log.parameter("MAV_TYPE", 2.0);
    let kept = TOPICS.iter().filter(|(name, ..)| *name != left_out);
    let subscribe = |&(name, members, letters, values): &(&str, &str, &str, &'static [f64])| {
        (log.topic(name, 0, &format!("uint64_t timestamp;{members}"), &format!("Q{letters}")), values)
    };
    let topics: Vec<_> = kept.map(subscribe).collect();
    log.say(time_us(0), b"Takeoff detected");
    for step in 0..steps {
        log.imu(step);
        for (topic, values) in topics.iter().filter(|_| step % 5 == 0) {
            log.row(*topic, &[&[time_us(step)], *values].concat());
        }
    }
    log
}
