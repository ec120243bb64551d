//! A signal still ends the program, but takes the drafts away first.

use std::sync::Once;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::drafts::Unfinished;

pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let ignored = ignored().unwrap_or(0);
        let fatal = [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].into_iter().filter(|signal| ignored >> (signal - 1) & 1 == 0);
        let Ok(mut signals) = Signals::new(fatal) else { return };
        std::thread::spawn(move || {
            // Once it is caught, the limit on a file's size is an error of the write, like a full disk.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                // The lock is held to the end, so that no further draft is made.
                let mut unfinished = Unfinished::lock();
                unfinished.discard();
                _ = emulate_default_handler(signal);
            }
        });
    });
}

/// A bit for each signal that must stay ignored, as under `nohup`. Only Linux tells without unsafe code.
fn ignored() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
}
