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
        "this is not a flight log but {0}; choose a PX4 .ulg, an ArduPilot .bin or .log, a .tlog, a blackbox log or a CSV"
    )]
    NotALog(&'static str),
    #[error(
        "this is DJI's own flight record, which only DJI can decrypt; export it as CSV with Airdata or PhantomHelp"
    )]
    DjiAppRecord,
    #[error(
        "this is a DJI aircraft's own .DAT record, which Lapwing cannot read; convert it to CSV with DatCon, or export the app's flight record as CSV with Airdata or PhantomHelp"
    )]
    DjiOnboardRecord,
    #[error(
        "this ULog is encrypted; decrypt it with its private key and PX4's Tools/log_encryption, then open the .ulg"
    )]
    EncryptedUlog,
    #[error("this compressed file {0}; unpack it, or copy it again, and open the log inside")]
    Archive(String),
    #[error("this ULog uses a feature that is newer than this version of Lapwing; update Lapwing")]
    NewerUlog,
    #[error("{}; confirm which column is which (on the command line, check what `inspect --propose-mapping FILE` writes and pass it to --mapping)", summary(&.0.doubts))]
    NeedsMapping(Box<super::Proposal>),
    #[error("the mapping {0}; correct it and try again")]
    Mapping(String),
    #[error("the comma in {0:?} could mark decimals or thousands; save the file with a point as its decimal mark")]
    DecimalMark(String),
    #[error("this file has no such flight; choose one from 1 to {flights}")]
    NoSuchFlight { flights: usize },
    #[error("this flight has no numeric field {0:?}; list its fields and use one of their names")]
    NoSuchField(String),
    #[error("this file is past Lapwing's limit of {limit} {of}; split it, or log less, and try again")]
    PastLimit { limit: u64, of: &'static str },
}

fn summary(doubts: &[String]) -> String {
    const SHOWN: usize = 3;
    let more = if doubts.len() > SHOWN { format!(", and {} more", doubts.len() - SHOWN) } else { String::new() };
    format!("this CSV is ambiguous: {}{more}", doubts[..doubts.len().min(SHOWN)].join(", "))
}
