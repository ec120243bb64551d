//! What training gives, and a vehicle carries.

use serde::{Deserialize, Serialize};

use super::{PerKind, Profile};
use crate::learn::broad::Broad;
use crate::learn::{LearnError, require_intact};
use crate::onboard::fleet::{CLASSES, Detector, FEATURES};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FleetModel {
    /// The noise that the vehicles are to assume.
    pub noise: Profile,
    pub kinds: PerKind<KindModel>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KindModel {
    pub trigger: Broad,
    pub diagnoser: Broad,
    /// The trigger's level for everyday service, where faults are rare.
    pub level: f32,
    /// What periodic messaging, which has no trigger, adds to the healthy class in everyday service.
    pub periodic_caution: f32,
}

impl KindModel {
    /// The model as a vehicle runs it in everyday service. `scratch` is sized here.
    pub fn detector<'a>(&'a self, scratch: &'a mut Vec<f32>) -> Detector<'a> {
        scratch.resize(FEATURES + self.trigger.nodes().max(self.diagnoser.nodes()), 0.0);
        let (trigger, diagnoser) = (self.trigger.onboard(), self.diagnoser.onboard());
        Detector { trigger, diagnoser, level: self.level, caution: 0.0, scratch, score: 0.0 }
    }

    /// After this passes, its detector cannot panic.
    pub fn check(&self) -> Result<(), LearnError> {
        self.trigger.check()?;
        self.diagnoser.check()?;
        let shapes = [&self.trigger, &self.diagnoser].map(|system| (system.inputs(), system.outputs()));
        let fits = shapes == [(FEATURES, 1), (FEATURES, CLASSES)] && (self.level + self.periodic_caution).is_finite();
        require_intact(fits, "it does not fit the fleet's features and classes")
    }
}
