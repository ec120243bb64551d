//! From flights to the parameters and networks that judge them.

use super::calibrate::{Rule, Survey, limits};
use super::feed::{Feed, Recording};
use super::teach::{Lessons, Panel, Taught};
use super::trial::Trial;
use super::{Settings, physics, rebuild};
use crate::onboard::monitor::Symptom;
use crate::onboard::monitor::frame::TICK_S;
use crate::onboard::monitor::params::{Limits, Params, Timing};
use crate::progress::{OnProgress, Progress};

/// A fault may have begun this long before its alarm: one that creeps, and one that is sudden.
const CREEP_S: f32 = 15.0;
const SUDDEN_S: f32 = 4.0;

pub struct Training {
    pub params: Params,
    pub recording: Recording,
    pub lessons: Lessons,
    pub taught: Taught,
}

impl Training {
    /// The relations screen the flights first, and what they flag is left out of everything that is learned.
    pub fn on(feeds: &[Feed], timing: Timing, settings: &Settings, progress: OnProgress) -> Self {
        progress(Progress::new("Lining up the sensors", 0.0));
        let typical = Params { timing, physics: physics::typical(), limits: Limits::default(), anchored: false };
        let mut params = typical;
        let mut recording = Recording::default();
        record(&mut recording, feeds, &params);
        let trusted = vec![0; recording.frames.len()];
        physics::refine(&recording, &trusted, &mut params);
        // Offsets fitted across a fault would put it at the wrong time.
        (params.physics.offset, params.physics.spare_offset) = (typical.physics.offset, typical.physics.spare_offset);
        record(&mut recording, feeds, &params);

        progress(Progress::new("Screening with the relations", 0.3));
        let trusted = vec![0; recording.frames.len()];
        let survey = Survey::of(&recording, &trusted, &params, &Panel::default());
        params.limits = limits(&recording, &trusted, &survey, Rule::UNSCREENED);
        let mut distrusted = flagged(&Trial::run(&recording, &params, &Panel::default()), recording.frames.len());

        progress(Progress::new("Fitting the relations", 0.6));
        physics::refine(&recording, &distrusted, &mut params);
        record(&mut recording, feeds, &params);
        distrusted.resize(recording.frames.len(), distrusted.last().copied().unwrap_or(0));
        physics::centre(&recording, &distrusted, &mut params);

        let lessons = Lessons::gather(&recording, &distrusted, &params);
        let taught = lessons.cross_validate(settings, progress);

        progress(Progress::new("Setting the thresholds", 0.9));
        let survey = Survey::of(&recording, &distrusted, &params, &taught.panel);
        params.limits = limits(&recording, &distrusted, &survey, Rule::HEALTHY);
        params.limits.reconstruction_error = rebuild::errors(&recording, &distrusted, &params, &taught.panel);
        Self { params, recording, lessons, taught }
    }
}

/// Reuses the memory, which is the most that a long log needs.
fn record(recording: &mut Recording, feeds: &[Feed], params: &Params) {
    recording.frames.clear();
    recording.time_s.clear();
    recording.closed_s.clear();
    feeds.iter().for_each(|feed| feed.record(&params.timing, recording));
}

/// For each tick, the sources that have an alarm or are about to.
fn flagged(trial: &Trial, ticks: usize) -> Vec<u16> {
    let mut distrusted = vec![0; ticks];
    for raised in &trial.alarms {
        let lead_s =
            if matches!(raised.alarm.symptom, Symptom::Disagrees | Symptom::Frozen) { CREEP_S } else { SUDDEN_S };
        let start = raised.ticks.start.saturating_sub((lead_s / TICK_S) as usize);
        distrusted[start..raised.ticks.end].iter_mut().for_each(|set| *set |= raised.alarm.source.bit());
    }
    distrusted
}
