//! The fleet's tables and sweeps.

use super::super::experiment::Place;
use super::super::setting::Values;
use super::super::{Report, Role, Style};
use super::percent;
use crate::fleet::{Kind, PerKind, Profile, RadioSettings, Results, Settings, run_experiment};
use crate::job::JobError;
use crate::learn::broad::{BroadParams, SparseAutoencoderParams, SvmParams};
use crate::log::LogFile;
use crate::progress::OnProgress;

pub fn settings(values: &Values, seed: u32) -> Settings {
    let broad = |features: &str, enhancement: &str| BroadParams {
        feature_nodes: values.count(features),
        enhancement_nodes: values.count(enhancement),
        spread: values.number("spread"),
        penalty: values.number("penalty"),
        whiten: true,
    };
    Settings {
        seed: seed.into(),
        noise: Profile::ALL[values.count("noise")],
        samples: values.count("samples"),
        either_sign: values.is("either_sign", "yes"),
        faulty_neighbours: values.number("faulty_neighbours"),
        fault_share: values.number("fault_share"),
        trigger_level: values.number("trigger_level"),
        radio: RadioSettings {
            range_m: values.number("range_m"),
            delay_ms: values.count("delay_ms") as u32,
            loss: values.number("loss"),
            retries: values.count("retries") as u8,
        },
        trigger: PerKind {
            uav: broad("uav_trigger_nodes", "trigger_enhancement_nodes"),
            ugv: broad("ugv_trigger_nodes", "trigger_enhancement_nodes"),
        },
        diagnoser: PerKind {
            uav: broad("uav_feature_nodes", "uav_enhancement_nodes"),
            ugv: broad("ugv_feature_nodes", "ugv_enhancement_nodes"),
        },
        svm: SvmParams { sigma: values.number("svm_sigma"), cost: values.number("svm_cost") },
        autoencoder: SparseAutoencoderParams {
            // The published 50-30-20, in proportion.
            layers: [5, 3, 2].map(|fifths| values.count("sae_units") * fifths / 5).into(),
            pretraining_passes: values.count("sae_pre_training_passes"),
            tuning_passes: values.count("sae_passes"),
            rate: values.number("sae_rate"),
        },
    }
}

pub fn run(place: &Place, files: &[&dyn LogFile], report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    if !files.is_empty() {
        return Err(JobError("the fleet is simulated, and takes no logs; run it without them".into()));
    }
    let settings = settings(&place.values, place.seed);
    let uav = run_experiment(&settings, Kind::Uav, progress)?.1;
    let results = Results::new(PerKind { uav, ugv: run_experiment(&settings, Kind::Ugv, progress)?.1 });
    for (table, figures, role) in [
        (("Ten classes, % right", "Method"), results.method_figures(), Role::Headline),
        (("Trigger and blame, %", "Measure"), results.trigger_figures(), Role::Measured),
    ] {
        for (row, shares, published) in figures {
            report.put(table, row, ("UAV", 2, Role::Measured), percent(Some(shares.uav)));
            report.put(table, row, ("UGV", 2, Role::Measured), percent(Some(shares.ugv)));
            report.put(table, row, ("Mean", 2, role), percent(Some(shares.mean())));
            for (label, &value) in ["Published UAV", "Published UGV", "Published mean"].into_iter().zip(published) {
                report.put(table, row, (label, 2, Role::Published), value.into());
            }
        }
    }
    put_everyday(&results, report);
    draw_sweeps(&results, report);
    Ok(())
}

fn put_everyday(Results { bytes, diagnoser_runs, everyday_accuracy, .. }: &Results, report: &mut Report) {
    for (row, bytes, runs, accuracy) in [
        ("Triggered", bytes.triggered, diagnoser_runs.triggered, everyday_accuracy.triggered),
        ("Periodic", bytes.periodic, diagnoser_runs.periodic, everyday_accuracy.periodic),
    ] {
        let table = ("Everyday service", "Messaging");
        report.put(table, row, ("Bytes", 0, Role::Headline), bytes as f64);
        report.put(table, row, ("Diagnoser runs", 0, Role::Measured), runs as f64);
        report.put(table, row, ("Right, %", 2, Role::Measured), percent(Some(accuracy)));
    }
}

fn draw_sweeps(results: &Results, report: &mut Report) {
    for kind in Kind::ALL {
        let sweeps = &results.kinds[kind].sweeps;
        for (part, nodes, sweep) in [
            ("Trigger", "feature nodes", &sweeps.trigger_feature_nodes),
            ("Trigger", "enhancement nodes", &sweeps.trigger_enhancement_nodes),
            ("Diagnoser", "feature nodes", &sweeps.diagnoser_feature_nodes),
            ("Diagnoser", "enhancement nodes", &sweeps.diagnoser_enhancement_nodes),
        ] {
            let points: Vec<_> = sweep.iter().map(|&(nodes, share)| (nodes as f64, percent(Some(share)))).collect();
            let chart = report.chart(&format!("{part}'s accuracy by {nodes}, %"), nodes);
            chart.draw(&kind.to_string(), Style::Dotted, &points);
        }
    }
}
