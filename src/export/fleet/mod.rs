//! The fleet's trigger and diagnoser, for each kind of vehicle.

mod vectors;

use super::onnx::{self, Graph};
use super::parameters::{Block, Parameters};
use super::readme::table;
use super::value::{Description, Item, Size, Type, Value};
use super::vectors::Script;
use super::{ExportError, Loss, Subject, Target};
use crate::fleet::{Class, FleetModel, Kind, PerKind, RadioSettings, unseen_accuracy};
use crate::onboard::fleet::{Broad, CLASSES, Detector, FEATURES, Messaging, NoiseLevels, Protocol};

/// Twice the published diagnoser's.
pub(super) const MOST_NODES: usize = 8000;

/// A broad learning system, with its layers in their order.
struct System<'a> {
    trained: Broad<'a>,
    outputs: usize,
    layers: [Parameters<'a>; 4],
}

impl<'a> System<'a> {
    const LAYERS: [&'static str; 4] = ["whitening", "features", "enhancement", "output"];

    fn new(trained: Broad<'a>, outputs: usize, int8: bool) -> Self {
        let Broad { feature_nodes, enhancement_nodes, whitening, features, enhancement, output } = trained;
        let layer = |place: usize, weights, inputs, width, int8| {
            Parameters::new(weights, Block::dense(Self::LAYERS[place], inputs, width).into(), int8)
        };
        // Whitening takes small differences of large weights, and a row of one weight is smaller without a scale.
        let layers = [
            layer(0, whitening, FEATURES, FEATURES, false),
            layer(1, features, FEATURES, feature_nodes, int8),
            layer(2, enhancement, feature_nodes, enhancement_nodes, int8),
            layer(3, output, feature_nodes + enhancement_nodes, outputs, int8 && outputs > 1),
        ];
        Self { trained, outputs, layers }
    }

    fn onboard(&self) -> Broad<'_> {
        let [whitening, features, enhancement, output] = self.layers.each_ref().map(Parameters::weights);
        Broad { whitening, features, enhancement, output, ..self.trained }
    }

    fn describe(&self, name: &str) -> Value<'_> {
        let mut fields = vec![
            ("feature_nodes", Value::Count(self.trained.feature_nodes)),
            ("enhancement_nodes", Value::Count(self.trained.enhancement_nodes)),
        ];
        let layers = Self::LAYERS.into_iter().zip(&self.layers);
        fields.extend(layers.map(|(field, layer)| (field, layer.describe(&format!("{name}_{field}")))));
        Value::part("Broad", fields)
    }
}

pub struct Fleet<'a> {
    model: &'a FleetModel,
    /// The trigger, then the diagnoser.
    systems: PerKind<[System<'a>; 2]>,
    scratch_len: usize,
}

fn name(kind: Kind) -> String {
    kind.to_string().to_lowercase()
}

impl<'a> Fleet<'a> {
    pub fn new(model: &'a FleetModel, int8: bool) -> Result<Self, ExportError> {
        let trained = PerKind::from_fn(|kind| [&model.kinds[kind].trigger, &model.kinds[kind].diagnoser]);
        let nodes = trained.uav.into_iter().chain(trained.ugv).fold(0, |most, system| system.nodes().max(most));
        if nodes > MOST_NODES {
            return Err(ExportError::TooLarge);
        }
        let systems = trained.map(|pair| pair.map(|system| System::new(system.onboard(), system.outputs(), int8)));
        Ok(Self { model, systems, scratch_len: FEATURES + nodes })
    }

    fn detector<'b>(&'b self, kind: Kind, scratch: &'b mut Vec<f32>) -> Detector<'b> {
        let [trigger, diagnoser] = self.systems[kind].each_ref().map(System::onboard);
        Detector { trigger, diagnoser, ..self.model.kinds[kind].detector(scratch) }
    }

    fn protocol(&self) -> Protocol {
        let (radio, noise) = (RadioSettings::default(), self.model.noise.levels());
        Protocol { messaging: Messaging::Triggered, noise, patience_ms: radio.patience_ms(), retries: radio.retries }
    }

    fn describe_kind(&self, kind: Kind) -> Item<'_> {
        let (name, [trigger, diagnoser]) = (name(kind), &self.systems[kind]);
        let fields = vec![
            ("trigger", trigger.describe(&format!("{name}_trigger"))),
            ("diagnoser", diagnoser.describe(&format!("{name}_diagnoser"))),
            ("level", Value::Number(self.model.kinds[kind].level)),
            ("caution", Value::Number(0.0)),
        ];
        let vehicle = if kind == Kind::Uav { "quadrotor" } else { "rover" };
        let value = Value::Struct(Type { c: "fleet_model", rust: "Classifiers" }, fields);
        Item { name, about: format!("What a {vehicle} carries."), value }
    }

    fn describe_protocol(&self) -> Item<'_> {
        let Protocol { messaging, noise, patience_ms, retries } = self.protocol();
        let NoiseLevels { position, velocity, acceleration, range } = noise;
        let noise = [("position", position), ("velocity", velocity), ("acceleration", acceleration), ("range", range)];
        let fields = vec![
            ("messaging", Value::variant("Messaging", messaging)),
            ("noise", Value::part("NoiseLevels", noise.map(|(name, level)| (name, Value::Number(level))).into())),
            ("patience_ms", Value::Count(patience_ms as usize)),
            ("retries", Value::Count(retries.into())),
        ];
        Item {
            name: "default_protocol".into(),
            about: "The noise that the model was trained on, and a patience that suits a delay of 100 ms.".into(),
            value: Value::Struct(Type { c: "protocol", rust: "Protocol" }, fields),
        }
    }
}

impl Subject for Fleet<'_> {
    fn describe(&self) -> Description<'_> {
        Description {
            items: vec![self.describe_kind(Kind::Uav), self.describe_kind(Kind::Ugv), self.describe_protocol()],
            sizes: vec![Size {
                name: "SCRATCH_LEN",
                about: "The numbers that the largest classifier works in.",
                value: self.scratch_len,
                in_rust: true,
            }],
            units: self.scratch_len,
            int8: self.systems.uav[0].layers.iter().any(Parameters::is_int8),
        }
    }

    fn vectors(&self) -> Script {
        let mut script = Script::default();
        for kind in Kind::ALL {
            vectors::play(kind, self.protocol(), self.detector(kind, &mut Vec::new()), &mut script);
        }
        script
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graphs = Vec::new();
        for kind in Kind::ALL {
            let mut scratch = Vec::new();
            let rows = vectors::play(kind, self.protocol(), self.detector(kind, &mut scratch), &mut Script::default());
            for (role, system) in ["trigger", "diagnoser"].into_iter().zip(&self.systems[kind]) {
                let mut outputs = vec![0.0; rows.len() * system.outputs];
                for (row, outputs) in rows.iter().zip(outputs.chunks_exact_mut(system.outputs)) {
                    system.onboard().predict(row, outputs, &mut scratch);
                }
                let name = format!("{}_{role}", name(kind));
                graphs.push(onnx::broad(name, system.onboard(), [FEATURES, system.outputs], rows.concat(), outputs));
            }
        }
        graphs
    }

    fn losses(&self) -> (Vec<Loss>, &'static str) {
        let losses = Kind::ALL.map(|kind| {
            let (mut exact_scratch, mut int8_scratch) = (Vec::new(), Vec::new());
            let mut exact = self.model.kinds[kind].detector(&mut exact_scratch);
            let mut int8 = self.detector(kind, &mut int8_scratch);
            let [exact, int8] = unseen_accuracy(self.model.noise, kind, [&mut exact, &mut int8]);
            Loss { measure: format!("{kind}: right verdicts (%)"), exact: 100.0 * exact, int8: 100.0 * int8 }
        });
        let method = "The nodes and the diagnoser's outputs are int8, with a scale for each row; whitening stays f32. Both \
                      forms judged the same simulated missions, which training never saw, in ten equal classes.";
        (losses.into(), method)
    }

    fn manual(&self, target: Target) -> String {
        let text = if target == Target::Onnx { include_str!("onnx.md") } else { include_str!("manual.md") };
        let classes = (0..CLASSES as u8).map(|class| [class.to_string(), Class(class).to_string()]);
        let NoiseLevels { position, velocity, acceleration, range } = self.model.noise.levels();
        let noise = format!("{position} m, {velocity} m/s, {acceleration} m/s² and {range} m");
        let levels =
            format!("{} for the UAV and {} for the UGV", self.model.kinds.uav.level, self.model.kinds.ugv.level);
        text.replace("CLASSES\n", &table(["class", "meaning"], classes))
            .replace("NOISE", &noise)
            .replace("LEVELS", &levels)
    }
}
