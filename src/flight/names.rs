//! Sensors and channels as text. `onboard` cannot depend on serde, so this lives here.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Channel, Sensor};

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{name:?} is not known; use one of {known}")]
pub struct UnknownName {
    name: String,
    known: String,
}

/// A name as columns and faults spell it: `gyro_x`, or `gyro_x.1` for a further instance.
pub fn with_instance(name: &str, instance: u8) -> String {
    if instance == 0 { name.into() } else { format!("{name}.{instance}") }
}

macro_rules! by_name {
    ($named:ty) => {
        impl fmt::Display for $named {
            fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.pad(self.name())
            }
        }

        impl FromStr for $named {
            type Err = UnknownName;

            fn from_str(name: &str) -> Result<Self, UnknownName> {
                let found = Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name));
                found.ok_or_else(|| UnknownName { name: name.into(), known: Self::ALL.map(Self::name).join(", ") })
            }
        }

        impl Serialize for $named {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.name())
            }
        }

        impl<'de> Deserialize<'de> for $named {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
            }
        }
    };
}

by_name!(Sensor);
by_name!(Channel);
