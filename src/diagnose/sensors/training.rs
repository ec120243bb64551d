//! From flights to the parameters and networks that judge them.

use super::calibrate::{Rule, calibrate};
use super::examination::Hearing;
use super::feed::{Feed, Recording};
use super::teach::{Lessons, Panel, Taught};
use super::{Settings, physics, rebuild};

use crate::flight::Sensor;
use crate::onboard::monitor::frame::Source;
use crate::onboard::monitor::params::{Limits, Params, Timing};
use crate::onboard::monitor::suspects::BENDS_ATTITUDE;
use crate::progress::{OnProgress, Progress};

pub struct Training {
    pub params: Params,
    pub recording: Recording,
    pub lessons: Lessons,
    pub taught: Taught,
    /// For each tick, the sources that were left out.
    pub distrusted: Vec<u16>,
}

impl Training {
    /// The relations screen a single flight first, and what they flag is left out of everything that is learned.
    /// Several flights have been screened one by one.
    pub fn on(feeds: &[Feed], timing: Timing, settings: &Settings, progress: OnProgress) -> Self {
        progress(Progress::new("Lining up the sensors", 0.0));
        let mut params = Params { timing, physics: physics::typical(), limits: Limits::default(), anchored: false };
        let mut recording = Recording::default();
        record(&mut recording, feeds, &params);
        let trusted = vec![0; recording.frames.len()];
        physics::refine(&recording, &trusted, &mut params);
        record(&mut recording, feeds, &params);

        progress(Progress::new("Screening with the relations", 0.3));
        let trusted = vec![0; recording.frames.len()];
        calibrate(&recording, &trusted, &mut params, &Panel::default(), Rule::Unscreened);
        let mut distrusted = match feeds {
            [feed] => Hearing::of(*feed, &recording, &params, &Panel::default()).distrusted,
            _ => trusted,
        };

        // What a bad sensor has done to the attitude is not healthy flight either.
        let bent = distrusted.iter_mut().filter(|set| **set & BENDS_ATTITUDE != 0);
        bent.for_each(|set| *set |= Source::in_use(Sensor::Attitude).bit());

        progress(Progress::new("Fitting the relations", 0.6));
        physics::refine(&recording, &distrusted, &mut params);
        record(&mut recording, feeds, &params);
        distrusted.resize(recording.frames.len(), distrusted.last().copied().unwrap_or(0));
        physics::centre(&recording, &distrusted, &mut params);

        let lessons = Lessons::gather(&recording, &distrusted, &params);
        let taught = lessons.cross_validate(settings, progress);

        progress(Progress::new("Setting the thresholds", 0.9));
        calibrate(&recording, &distrusted, &mut params, &taught.panel, Rule::Healthy);
        params.limits.reconstruction_error = rebuild::errors(&recording, &distrusted, &params, &taught.panel);
        Self { params, recording, lessons, taught, distrusted }
    }
}

/// A further spare against the sensors in use, whose lags are known by now. The relations alone judge it.
pub fn for_spares(feed: Feed, known: &Params) -> (Params, Recording) {
    let mut params = Params { anchored: false, ..*known };
    let spares = Source::spare(Sensor::Attitude).index()..;
    params.timing.period_s[spares.clone()].copy_from_slice(&feed.timing().period_s[spares]);
    (params.timing.spare_lag_s, params.physics.spare_offset) = (known.timing.lag_s, Default::default());
    let mut recording = Recording::default();
    record(&mut recording, &[feed], &params);
    let (trusted, timing) = (vec![0; recording.frames.len()], params.timing);
    physics::refine(&recording, &trusted, &mut params);
    params.timing = timing;
    calibrate(&recording, &trusted, &mut params, &Panel::default(), Rule::Unscreened);
    (params, recording)
}

/// Reuses the memory, which is the most that a long log needs.
fn record(recording: &mut Recording, feeds: &[Feed], params: &Params) {
    recording.frames.clear();
    recording.time_s.clear();
    recording.closed_s.clear();
    feeds.iter().for_each(|feed| feed.record(&params.timing, recording));
}
