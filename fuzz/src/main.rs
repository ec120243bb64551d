//! Feeds bytes to the log readers. `LAPWING_FUZZ` names the parser whose signature is put before each input.
//!
//! Only the modules that read logs are compiled, which keeps the instrumented build small.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/flight/mod.rs"]
mod flight;
#[path = "../../tests/logs/invariants.rs"]
mod invariants;
#[path = "../../src/log/mod.rs"]
mod log;
#[path = "../../src/onboard"]
mod onboard {
    pub mod math;
    pub mod sensor;
}
#[path = "../../src/progress.rs"]
mod progress;

use std::sync::LazyLock;

static SIGNATURE: LazyLock<&[u8]> = LazyLock::new(|| match std::env::var("LAPWING_FUZZ").as_deref() {
    Ok("ulog") => b"ULog\x01\x12\x35",
    Ok("dataflash") => b"\xA3\x95\x80",
    Ok("text") => b"FMT, 128, 89, FMT, BBnNZ, Type,Length,Name,Format,Columns\n",
    Ok("blackbox") => b"H Product:Blackbox flight data recorder",
    _ => b"",
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let signature = if bytes.starts_with(*SIGNATURE) { &[] } else { *SIGNATURE };
    let file = log::MemoryFile { name: String::new(), bytes: [signature, bytes].concat() };
    if let Ok(log) = log::read(&file, &log::ReadOptions::default(), &mut |_| {}) {
        log.flights.iter().for_each(invariants::check);
    }
});
