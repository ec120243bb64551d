//! How channels and times are named and measured for people.

use super::{Channel, Sensor};

/// The unit that people read a channel in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    pub symbol: &'static str,
    /// Multiplies a value in the engine's units.
    pub per_si: f32,
}

impl Channel {
    pub fn label(self) -> &'static str {
        [
            "Roll",
            "Pitch",
            "Yaw",
            "Gyro X",
            "Gyro Y",
            "Gyro Z",
            "Accelerometer X",
            "Accelerometer Y",
            "Accelerometer Z",
            "Compass X",
            "Compass Y",
            "Compass Z",
            "Barometer height",
            "GNSS north",
            "GNSS east",
            "GNSS down",
            "GNSS velocity north",
            "GNSS velocity east",
            "GNSS velocity down",
            "Airspeed",
        ][self as usize]
    }

    pub fn unit(self) -> Unit {
        let (symbol, per_si) = match self.sensor() {
            Sensor::Attitude => ("°", 1f32.to_degrees()),
            Sensor::Gyro => ("°/s", 1f32.to_degrees()),
            Sensor::Accel => ("m/s²", 1.0),
            Sensor::Mag => ("gauss", 1.0),
            Sensor::Baro | Sensor::Gnss if self.is_position() => ("m", 1.0),
            Sensor::Baro | Sensor::Gnss | Sensor::Airspeed => ("m/s", 1.0),
        };
        Unit { symbol, per_si }
    }

    /// Whether zero is an arbitrary origin, so that only changes mean anything.
    pub fn is_position(self) -> bool {
        matches!(self, Self::BaroHeight | Self::GnssNorth | Self::GnssEast | Self::GnssDown)
    }
}

impl Sensor {
    pub fn label(self) -> &'static str {
        ["Attitude", "Gyro", "Accelerometer", "Compass", "Barometer", "GNSS", "Airspeed"][self as usize]
    }
}

/// A time on the log's clock as minutes and seconds, such as "2:14".
pub fn clock(time_s: f64) -> String {
    // Elsewhere times are shown to a tenth, and 59.97 s is then 60.0 s.
    let whole = (time_s.abs() + 0.05) as u64;
    format!("{}{}:{:02}", if time_s < 0.0 && whole > 0 { "-" } else { "" }, whole / 60, whole % 60)
}
