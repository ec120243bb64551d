//! One vehicle's clock. Many messages have no time of their own, and get it from when they were received.

use super::frame::Frame;

/// How far a message's own time may be from the vehicle's clock, and still be on that clock.
const OWN_TIME_S: f64 = 2.0;
/// A radio delays messages by less than this.
const REBOOT_S: f64 = 5.0;
/// Longer than any silence within one boot, so the time at which it was received must be damaged.
const LONGEST_SILENCE_S: f64 = 86_400.0;

pub struct Vehicle {
    pub system: u8,
    pub component: u8,
    pub session: usize,
    pub is_px4: bool,
    /// The last time since boot that it sent, and when that was received.
    anchor: (f64, u64),
    has_clock: bool,
    last_estimate_s: f64,
}

impl Vehicle {
    pub fn new(first: &Frame, session: usize) -> Self {
        let Frame { system, component, received_us, .. } = *first;
        Self {
            system,
            component,
            session,
            is_px4: false,
            anchor: (0.0, received_us),
            has_clock: false,
            last_estimate_s: 0.0,
        }
    }

    /// Sets the clock, and says whether the vehicle has booted again since it was last set.
    pub fn set_clock(&mut self, since_boot_s: f64, received_us: u64) -> bool {
        let silence_s = self.silence_s(received_us);
        let booted_in_silence = since_boot_s < silence_s && self.anchor.0 > 2.0 * REBOOT_S;
        let rebooted = self.has_clock && (since_boot_s < self.anchor.0 - REBOOT_S || booted_in_silence);
        if !self.has_clock || rebooted || self.last_estimate_s > since_boot_s + OWN_TIME_S {
            self.last_estimate_s = since_boot_s;
        }
        (self.anchor, self.has_clock) = ((since_boot_s, received_us), true);
        rebooted
    }

    /// The time since boot of a message. Its own stamp may count from 1970, have wrapped, or be stale.
    pub fn time_s(&mut self, own_s: Option<f64>, received_us: u64) -> f64 {
        let estimate_s = self.anchor.0 + self.silence_s(received_us);
        match own_s {
            Some(own_s) if (own_s - estimate_s).abs() < OWN_TIME_S && self.has_clock => own_s,
            _ => {
                self.last_estimate_s = (estimate_s.max(self.last_estimate_s + 1e-6) * 1e6).round() / 1e6;
                self.last_estimate_s
            }
        }
    }

    pub fn has_clock(&self) -> bool {
        self.has_clock
    }

    fn silence_s(&self, received_us: u64) -> f64 {
        let silence_s = received_us.saturating_sub(self.anchor.1) as f64 / 1e6;
        // A prefix that was zeroed is no time at all.
        if silence_s < LONGEST_SILENCE_S { silence_s } else { 0.0 }
    }
}
