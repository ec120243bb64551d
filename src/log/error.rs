//! Why a file could not be read at all. Damage that can be survived is data, not an error.

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the file could not be read ({0}); check that it is still there, or copy it again")]
    Io(#[from] std::io::Error),
    #[error("there are no records in this file: it is empty or blank; copy the log from the vehicle's card again")]
    Blank,
    #[error("there are no records in this file: it stops before its first one; copy it from the vehicle's card again")]
    NoRecords,
    #[error(
        "this is {0}, not a flight log; choose a PX4 .ulg, an ArduPilot .bin or .log, a .tlog, a blackbox log or a CSV"
    )]
    NotALog(&'static str),
    #[error("this ULog uses a feature that is newer than this version of Lapwing; update Lapwing")]
    NewerUlog,
    #[error("this file is past Lapwing's limit of {limit} {of}; split it, or log less, and try again")]
    PastLimit { limit: u64, of: &'static str },
}
