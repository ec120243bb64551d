//! The protocol: when a vehicle speaks, and what it makes of the answers.

use super::message::{Body, Message};
use super::witness::{self, Testimony, Track};
use super::{Evidence, HEALTHY, Judge, NoiseLevels, Reading, SQUAD, WINDOW, consistency};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Messaging {
    /// A vehicle broadcasts its track when its trigger says so, and its neighbours answer.
    Triggered,
    /// Every vehicle broadcasts its track and runs its diagnoser once a window. None needs to answer.
    Periodic,
}

/// What a squad agrees on beforehand. Its vehicles also start their windows together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Protocol {
    pub messaging: Messaging,
    pub noise: NoiseLevels,
    /// How long to wait for answers. All attempts together must fit in a window.
    pub patience_ms: u32,
    pub retries: u8,
}

/// How a vehicle's check of a window went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// The trigger said no.
    Quiet,
    /// A reading jumped, as when a fault starts or ends, or was missing. The next window will tell.
    Unsettled,
    /// The vehicle is waiting for its neighbours.
    Asking,
    Diagnosed {
        class: u8,
        witnesses: u8,
    },
}

#[derive(Clone, Copy, Debug)]
struct Inquiry {
    deadline_ms: u32,
    retries_left: u8,
    /// A bit for each neighbour in reach that has not been heard.
    awaited: u8,
    testimonies: [Option<Testimony>; SQUAD],
}

#[derive(Clone, Debug)]
pub struct Agent {
    slot: u8,
    protocol: Protocol,
    readings: [Reading; WINDOW],
    filled: usize,
    /// The number of the last whole window, and what is kept of it.
    window: u8,
    track: Track,
    ranges: [[f32; WINDOW]; SQUAD],
    own: Evidence,
    inquiry: Option<Inquiry>,
    verdicts: [u8; SQUAD],
}

impl Agent {
    pub fn new(slot: u8, protocol: Protocol) -> Self {
        Self {
            slot,
            protocol,
            readings: [Reading::default(); WINDOW],
            filled: 0,
            window: 0,
            track: Track::default(),
            ranges: [[0.0; WINDOW]; SQUAD],
            own: Evidence::default(),
            inquiry: None,
            verdicts: [HEALTHY; SQUAD],
        }
    }

    /// The class that each slot, this vehicle's included, is known to have had in the last window.
    pub fn verdicts(&self) -> [u8; SQUAD] {
        self.verdicts
    }

    /// When [`Self::poll`] next has something to do, if no message comes first.
    pub fn deadline_ms(&self) -> Option<u32> {
        self.inquiry.as_ref().map(|inquiry| inquiry.deadline_ms)
    }

    /// Takes the next reading, and reports at the end of each window.
    pub fn sense(
        &mut self,
        reading: &Reading,
        now_ms: u32,
        judge: &mut dyn Judge,
        radio: &mut dyn FnMut(&[u8]),
    ) -> Option<Report> {
        self.readings[self.filled] = *reading;
        self.filled = (self.filled + 1) % WINDOW;
        if self.filled > 0 {
            return None;
        }
        let settled = self.close_window();
        let periodic = self.protocol.messaging == Messaging::Periodic;
        if periodic {
            self.broadcast(Body::Track { wanted: 0, track: self.track }, radio);
        }
        if !settled {
            return Some(Report::Unsettled);
        } else if !judge.suspects(&self.own) && !periodic {
            return Some(Report::Quiet);
        }
        let in_reach = (0..SQUAD).filter(|&slot| slot != usize::from(self.slot) && self.can_testify(slot));
        let awaited = in_reach.fold(0, |mask, slot| mask | 1 << slot);
        let retries_left = if periodic { 0 } else { self.protocol.retries };
        let deadline_ms = now_ms.wrapping_add(self.protocol.patience_ms);
        self.inquiry = Some(Inquiry { deadline_ms, retries_left, awaited, testimonies: [None; SQUAD] });
        if !periodic && awaited != 0 {
            self.broadcast(Body::Track { wanted: awaited, track: self.track }, radio);
        }
        Some(Report::Asking)
    }

    fn close_window(&mut self) -> bool {
        let settled;
        (self.own, settled) = consistency::check(&self.readings, &self.protocol.noise);
        (self.track.gain, self.track.sigma) = (self.own.0[0].gain, self.own.0[0].sigma);
        for (k, reading) in self.readings.iter().enumerate() {
            self.track.positions[k] = reading.position;
            for slot in 0..SQUAD {
                self.ranges[slot][k] = reading.ranges[slot];
            }
        }
        (self.window, self.inquiry, self.verdicts) = (self.window.wrapping_add(1), None, [HEALTHY; SQUAD]);
        settled
    }

    fn can_testify(&self, slot: usize) -> bool {
        self.ranges[slot][WINDOW - 1] > 0.0 && witness::has_enough(&self.ranges[slot])
    }

    /// Takes a packet off the air. One that is damaged, stale or meant for another is ignored.
    pub fn receive(&mut self, bytes: &[u8], radio: &mut dyn FnMut(&[u8])) {
        let Some(Message { sender, window, body }) = Message::read(bytes) else { return };
        if window != self.window || sender == self.slot {
            return;
        }
        let (ranges, noise) = (&self.ranges[usize::from(sender)], &self.protocol.noise);
        match body {
            Body::Track { .. } if !witness::has_enough(ranges) => {}
            Body::Track { wanted, track } if wanted & 1 << self.slot != 0 => {
                let testimony = witness::testify(&track, &self.track, ranges, noise);
                self.broadcast(Body::Testimony { about: sender, testimony }, radio);
            }
            Body::Track { wanted: 0, track } => self.hear(sender, witness::testify(&self.track, &track, ranges, noise)),
            Body::Testimony { about, testimony } if about == self.slot => self.hear(sender, testimony),
            Body::Verdict { class } => self.verdicts[usize::from(sender)] = class,
            _ => {}
        }
    }

    fn hear(&mut self, witness: u8, testimony: Testimony) {
        if let Some(inquiry) = &mut self.inquiry {
            inquiry.testimonies[usize::from(witness)] = Some(testimony);
            inquiry.awaited &= !(1 << witness);
        }
    }

    /// Asks again, or makes the diagnosis, when either is due. Call it after each packet and as time passes.
    pub fn poll(&mut self, now_ms: u32, judge: &mut dyn Judge, radio: &mut dyn FnMut(&[u8])) -> Option<Report> {
        let inquiry = self.inquiry.as_mut()?;
        // The difference stays right when the clock wraps.
        if inquiry.awaited != 0 && (now_ms.wrapping_sub(inquiry.deadline_ms) as i32) < 0 {
            return None;
        }
        if inquiry.awaited != 0 && inquiry.retries_left > 0 {
            inquiry.retries_left -= 1;
            inquiry.deadline_ms = now_ms.wrapping_add(self.protocol.patience_ms);
            let wanted = inquiry.awaited;
            self.broadcast(Body::Track { wanted, track: self.track }, radio);
            return None;
        }
        let testimonies = self.inquiry.take()?.testimonies;
        let mut joint = self.own;
        joint.0[0] = witness::weigh(self.own.0[0], &testimonies);
        let class = judge.diagnose(&joint);
        self.verdicts[usize::from(self.slot)] = class;
        if class != HEALTHY {
            self.broadcast(Body::Verdict { class }, radio);
        }
        Some(Report::Diagnosed { class, witnesses: testimonies.iter().flatten().count() as u8 })
    }

    fn broadcast(&self, body: Body, radio: &mut dyn FnMut(&[u8])) {
        Message { sender: self.slot, window: self.window, body }.send(radio);
    }
}
