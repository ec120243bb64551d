//! The diagnosed sensors and their channels.
//!
//! SI units, radians and gauss. Body axes are forward-right-down, earth axes north-east-down.

use core::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Sensor {
    Attitude,
    Gyro,
    Accel,
    Mag,
    Baro,
    Gnss,
    Airspeed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Channel {
    Roll,
    Pitch,
    Yaw,
    GyroX,
    GyroY,
    GyroZ,
    AccelX,
    AccelY,
    AccelZ,
    MagX,
    MagY,
    MagZ,
    BaroHeight,
    GnssNorth,
    GnssEast,
    GnssDown,
    GnssVelNorth,
    GnssVelEast,
    GnssVelDown,
    Airspeed,
}

impl Sensor {
    pub const ALL: [Self; 7] =
        [Self::Attitude, Self::Gyro, Self::Accel, Self::Mag, Self::Baro, Self::Gnss, Self::Airspeed];

    pub const fn name(self) -> &'static str {
        ["attitude", "gyro", "accel", "mag", "baro", "gnss", "airspeed"][self as usize]
    }

    /// Where this sensor's channels are in [`Channel::ALL`].
    pub const fn range(self) -> Range<usize> {
        const STARTS: [usize; 8] = [0, 3, 6, 9, 12, 13, 19, 20];
        STARTS[self as usize]..STARTS[self as usize + 1]
    }

    /// Such a sensor is judged through the attitude, and its readings change all through any flight.
    pub const fn is_in_body_axes(self) -> bool {
        matches!(self, Self::Gyro | Self::Accel | Self::Mag)
    }

    pub fn channels(self) -> &'static [Channel] {
        &Channel::ALL[self.range()]
    }
}

impl Channel {
    pub const ALL: [Self; 20] = {
        use Channel::*;
        [
            Roll,
            Pitch,
            Yaw,
            GyroX,
            GyroY,
            GyroZ,
            AccelX,
            AccelY,
            AccelZ,
            MagX,
            MagY,
            MagZ,
            BaroHeight,
            GnssNorth,
            GnssEast,
            GnssDown,
            GnssVelNorth,
            GnssVelEast,
            GnssVelDown,
            Airspeed,
        ]
    };

    pub const fn name(self) -> &'static str {
        [
            "roll",
            "pitch",
            "yaw",
            "gyro_x",
            "gyro_y",
            "gyro_z",
            "accel_x",
            "accel_y",
            "accel_z",
            "mag_x",
            "mag_y",
            "mag_z",
            "baro_height",
            "gnss_north",
            "gnss_east",
            "gnss_down",
            "gnss_vel_north",
            "gnss_vel_east",
            "gnss_vel_down",
            "airspeed",
        ][self as usize]
    }

    pub const fn sensor(self) -> Sensor {
        use Channel::*;
        match self {
            Roll | Pitch | Yaw => Sensor::Attitude,
            GyroX | GyroY | GyroZ => Sensor::Gyro,
            AccelX | AccelY | AccelZ => Sensor::Accel,
            MagX | MagY | MagZ => Sensor::Mag,
            BaroHeight => Sensor::Baro,
            GnssNorth | GnssEast | GnssDown | GnssVelNorth | GnssVelEast | GnssVelDown => Sensor::Gnss,
            Airspeed => Sensor::Airspeed,
        }
    }

    /// This channel's place among its sensor's channels.
    pub const fn axis(self) -> usize {
        self as usize - self.sensor().range().start
    }
}
