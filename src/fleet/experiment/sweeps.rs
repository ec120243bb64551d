//! Accuracy against the number of nodes of each kind.

use ndarray::Array2;

use super::TestSet;
use crate::fleet::training::TrainingSet;
use crate::fleet::{FleetError, Kind, Settings, Sweeps};
use crate::learn::broad::{Broad, BroadParams};
use crate::progress::{OnProgress, Progress};

const FEATURE_NODES: [usize; 5] = [4, 8, 16, 32, 64];
const TRIGGER_ENHANCEMENT_NODES: [usize; 6] = [5, 10, 20, 40, 60, 120];
const DIAGNOSER_ENHANCEMENT_NODES: [usize; 6] = [10, 25, 50, 100, 200, 400];
/// Keeps the sweep over feature nodes quick, whatever the size of the system.
const MOST_BESIDE_FEATURES: usize = 100;

pub fn sweeps(
    settings: &Settings,
    kind: Kind,
    training: &TrainingSet,
    test: &TestSet,
    progress: OnProgress,
) -> Result<Sweeps, FleetError> {
    let trigger = System {
        params: settings.trigger[kind],
        rows: &training.own,
        targets: training.is_fault(),
        seed: settings.seed,
        accuracy: &|trigger| test.trigger_accuracy_of(trigger),
    };
    let diagnoser = System {
        params: settings.diagnoser[kind],
        rows: &training.joint,
        targets: training.classes(),
        seed: settings.seed,
        accuracy: &|diagnoser| test.accuracy_of(diagnoser, &test.joint),
    };
    let mut report = |done| progress(Progress::new("Sweeping the node counts", done));
    report(0.0);
    let trigger_feature_nodes = trigger.by_feature_nodes()?;
    let trigger_enhancement_nodes = trigger.by_enhancement_nodes(&TRIGGER_ENHANCEMENT_NODES)?;
    report(0.3);
    Ok(Sweeps {
        trigger_feature_nodes,
        trigger_enhancement_nodes,
        diagnoser_feature_nodes: diagnoser.by_feature_nodes()?,
        diagnoser_enhancement_nodes: diagnoser.by_enhancement_nodes(&DIAGNOSER_ENHANCEMENT_NODES)?,
    })
}

/// The trigger or the diagnoser, with what it learns from and how it is scored.
struct System<'a> {
    params: BroadParams,
    rows: &'a Array2<f32>,
    targets: Array2<f32>,
    seed: u64,
    accuracy: &'a dyn Fn(&Broad) -> f32,
}

impl System<'_> {
    fn by_feature_nodes(&self) -> Result<Vec<(usize, f32)>, FleetError> {
        let enhancement_nodes = self.params.enhancement_nodes.min(MOST_BESIDE_FEATURES);
        let mut points = Vec::new();
        for feature_nodes in FEATURE_NODES {
            let params = BroadParams { feature_nodes, enhancement_nodes, ..self.params };
            let learner = params.fit(self.rows.view(), self.targets.view(), self.seed, &mut |_| {})?;
            points.push((feature_nodes, (self.accuracy)(learner.model())));
        }
        Ok(points)
    }

    /// One system grows through all the sizes.
    fn by_enhancement_nodes(&self, sizes: &[usize]) -> Result<Vec<(usize, f32)>, FleetError> {
        let smallest = BroadParams { enhancement_nodes: sizes[0], ..self.params };
        let mut learner = smallest.fit(self.rows.view(), self.targets.view(), self.seed, &mut |_| {})?;
        let mut points = vec![(sizes[0], (self.accuracy)(learner.model()))];
        for pair in sizes.windows(2) {
            learner.add_nodes(pair[1] - pair[0])?;
            points.push((pair[1], (self.accuracy)(learner.model())));
        }
        Ok(points)
    }
}
