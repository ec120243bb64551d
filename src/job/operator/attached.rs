//! Traces that travel beside their reports. They are most of a long flight's result, and the page plots one at a time.

use super::FlightReport;
use crate::diagnose::sensors::Trace;
use crate::job::{JobError, decode, encode};
use crate::log::LogFile;

/// Takes the traces out of the reports, in the order of the flights and of [`super::Evidence::traced`].
pub(super) fn detach(reports: &mut [FlightReport]) -> Result<Vec<Vec<u8>>, JobError> {
    let evidence = reports.iter_mut().filter_map(|report| report.evidence.as_mut());
    evidence.flat_map(|evidence| std::mem::take(&mut evidence.traces)).map(|trace| encode(&trace)).collect()
}

/// The traces that the page has sent back, each as a file.
pub(super) fn read(files: &[&dyn LogFile]) -> Result<Vec<Trace>, JobError> {
    let read = |file: &&dyn LogFile| {
        let mut bytes = Vec::new();
        file.open()?.read_to_end(&mut bytes)?;
        decode(&bytes)
    };
    files.iter().map(read).collect()
}
