//! The published DBN's experiments: against BP, by RBM passes, and by depth.

use super::super::experiment::Place;
use super::super::presets::TRAINING_SHARES;
use super::super::{Report, Role, Style, now_s};
use super::{figure, network, percent, read_flights};
use crate::diagnose::angles::{
    ANGLES, Accuracy, Case, Design, Detector, Estimator, Learns, Split, Stretch, Tracker, ticks,
};
use crate::diagnose::misfit::Misfit;
use crate::flight::statistics::mean;
use crate::job::JobError;
use crate::learn::{DbnParams, HiddenStates, require};
use crate::log::LogFile;
use crate::onboard::geometry::known_or;
use crate::progress::OnProgress;
use crate::sim::Noise;

/// The paper's RMSE of roll, pitch and yaw, its R², and its accuracy: for its DBN, and then for BP.
const PUBLISHED: [[f64; 5]; 2] = [[1.65, 25.64, 89.4, 0.94, 95.0], [10.34, 74.75, 156.34, 0.82, f64::NAN]];
const NARROWEST_LAYER: usize = 10;

pub fn split(place: &Place, files: &[&dyn LogFile], tests: usize, report: &mut Report) -> Result<Split, JobError> {
    let Place { values, seed, .. } = place;
    let training_s = values.number("training_s");
    if files.is_empty() {
        return Ok(Split::simulated(Noise::ALL[values.count("noise")], *seed, training_s, tests));
    }
    let flights = read_flights(files, report, "no flight with an attitude and a gyro of 8 Hz or more", |_, flight| {
        Some(Stretch::all_of(&flight)).filter(|stretches| !stretches.is_empty())
    })?;
    Split::logged(flights, *seed, training_s).map_err(JobError)
}

/// The paper's RBMs, narrowing evenly from the first layer.
fn published_rbms(Place { values, seed, .. }: &Place, depth: usize) -> Design {
    let (units, steps) = (values.count("published_units"), depth.max(2) - 1);
    let network = DbnParams {
        layers: (0..depth).map(|layer| (units * (steps - layer) / steps).max(NARROWEST_LAYER)).collect(),
        pre_training_passes: values.count("published_rbm_passes"),
        pre_training_rate: values.number("published_rbm_rate"),
        gibbs_steps: values.count("published_gibbs_steps"),
        hidden_states: [HiddenStates::MeanField, HiddenStates::Sampled][values.count("published_states")],
        batch: values.count("published_batch"),
        passes: 1,
        seed: (*seed).into(),
        ..DbnParams::published()
    };
    Design { learns: Learns::Angle, published_inputs: true, mirrored: false, network }
}

pub fn published(place @ Place { values, .. }: &Place, depth: usize) -> Design {
    let mut design = published_rbms(place, depth);
    design.network.passes = values.count("published_passes");
    design.network.rate = values.number("published_rate");
    design.network.momentum = values.number("published_momentum");
    design
}

pub fn own(place: &Place, learns: Learns, depth: usize) -> Design {
    Design {
        learns,
        published_inputs: place.values.count("inputs") == 1,
        mirrored: place.values.count("mirrored") == 0,
        network: network(place, depth),
    }
}

/// The design that the setting of that name chooses, at these depths for Lapwing's network and the paper's.
pub fn chosen(place: &Place, [depth, published_depth]: [usize; 2]) -> Design {
    match place.values.count("design") {
        0 => own(place, Learns::Change, depth),
        1 => own(place, Learns::Remainder, depth),
        _ => published(place, published_depth),
    }
}

pub fn shallow(design: Design) -> Design {
    Design { network: design.network.clone().shallow(), ..design }
}

pub fn detector(Place { values, .. }: &Place, estimator: &Estimator, split: &Split) -> Detector {
    let detector = Detector {
        memory_s: values.number("memory_s"),
        trim_s: values.number("trim_s"),
        thresholds: ["roll_threshold", "pitch_threshold", "yaw_threshold"]
            .map(|key| [values.number(key).to_radians(); 2]),
        manoeuvre: known_or(1.0 / values.number("doubling_rate").to_radians(), 0.0),
        fit_s: values.number("fit_s"),
        gain_tolerance: values.number("gain_tolerance"),
    };
    detector.calibrated(estimator, &split.training, values.number("margin"))
}

pub fn trackers<'a>(estimator: &'a Estimator, detector: &'a Detector, split: &Split) -> Vec<Tracker<'a>> {
    split.test.iter().map(|stretch| Tracker::new(estimator, detector, stretch.clone())).collect()
}

fn cases(Place { values, seed, .. }: &Place, split: &Split) -> Vec<Case> {
    Case::draw(&split.test, values.count("cases"), values.number("fault_size"), *seed)
}

fn misfits(trackers: &[Tracker], length: usize) -> [Misfit; 3] {
    let mut misfits = [Misfit::default(); 3];
    trackers.iter().for_each(|tracker| tracker.measure(length, &mut misfits));
    misfits
}

pub fn against_bp(place: &Place, split: &Split, report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    let (values, started_s) = (&place.values, now_s());
    let (depth, published_depth) = (values.count("depth"), values.count("published_depth"));
    let mut fit = |design: Design| design.fit(&split.training, progress);
    let (name, estimator) = match place.part {
        0 => ("DBN, as published", fit(published(place, published_depth))?),
        1 => ("BP, as published", fit(shallow(published(place, published_depth)))?),
        2 => ("DBN on the change", fit(own(place, Learns::Change, depth))?),
        3 => ("BP on the change", fit(shallow(own(place, Learns::Change, depth)))?),
        4 => ("Relations plus DBN", fit(own(place, Learns::Remainder, depth))?),
        5 => ("Relations alone", Estimator::Relations),
        _ => ("Hold-last", Estimator::HoldLast),
    };
    let (training_s, detector) = (now_s() - started_s, detector(place, &estimator, split));
    let trackers = trackers(&estimator, &detector, split);
    let paper = PUBLISHED.get(place.part).copied().unwrap_or([f64::NAN; 5]);

    let free_ticks = ticks(values.number("free_s"));
    for (title, length) in [("Running free", free_ticks), ("One step ahead", 1)] {
        let (table, misfits) = ((title, "Estimator"), misfits(&trackers, length));
        let r_squared = figure(mean(misfits.map(Misfit::r_squared)));
        report.put(table, name, ("R²", 4, Role::Headline), r_squared);
        let lowest = misfits.map(Misfit::r_squared).into_iter().fold(f32::NAN, f32::min);
        report.put(table, name, ("R² of the worst angle", 4, Role::Measured), lowest.into());
        for (angle, misfit) in ANGLES.into_iter().zip(misfits) {
            let label = format!("{} RMSE, °", angle.label());
            report.put(table, name, (&label, 3, Role::Measured), misfit.rmse().to_degrees().into());
        }
    }
    for (label, value) in ["Published roll", "Published pitch", "Published yaw", "Published R²"].into_iter().zip(paper)
    {
        report.put(("One step ahead", "Estimator"), name, (label, 2, Role::Published), value);
    }

    let (table, accuracy) = (("Diagnosis", "Estimator"), Accuracy::of(&cases(place, split), &trackers));
    report.put(table, name, ("Right, %", 1, Role::Headline), percent(accuracy.overall()));
    report.put(table, name, ("Published, %", 0, Role::Published), paper[4]);
    for (label, share) in ["Healthy, %", "Stuck, %", "Bias, %", "Gain, %"].into_iter().zip(accuracy.right) {
        report.put(table, name, (label, 1, Role::Measured), percent(share));
    }
    report.put(table, name, ("Median delay, s", 2, Role::Measured), figure(accuracy.median_delay_s));
    let table = ("Calm thresholds, and cost", "Estimator");
    for (angle, [_, threshold]) in ANGLES.into_iter().zip(detector.thresholds) {
        report.put(table, name, (&format!("{}, °", angle.label()), 2, Role::Measured), threshold.to_degrees().into());
    }
    report.put(table, name, ("Training, s", 2, Role::Timing), training_s);
    report.put(table, name, ("Weights", 0, Role::Measured), estimator.weight_count() as f64);

    for (axis, angle) in ANGLES.into_iter().enumerate().filter(|_| place.is_first_seed) {
        let run: Vec<_> = trackers[0].run_free(axis, trackers[0].stretch.0.len() / 2).take(free_ticks).collect();
        let chart = report.chart(&format!("{} running free in one test flight, °", angle.label()), "seconds");
        let points = |of: &dyn Fn(usize) -> f32| -> Vec<_> {
            (0..run.len()).map(|step| ((step + 1) as f64 / 10.0, of(step).to_degrees().into())).collect()
        };
        // Every part knows the readings, and the quickest draws them.
        if matches!(estimator, Estimator::Relations) {
            chart.draw("Logged", Style::Scatter, &points(&|step| run[step].1));
        }
        chart.draw(name, Style::Line, &points(&|step| run[step].2));
    }
    Ok(())
}

pub fn by_passes(place: &Place, split: &Split, report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    let (design, mut losses) = (published_rbms(place, place.values.count("published_depth")), Vec::new());
    require(design.network.pre_training_passes > 0, "published_rbm_passes", "at least 1 for this preset")?;
    design.fit_angle(&split.training, 0, &mut |step| {
        losses.extend(step.loss);
        progress(step);
    })?;
    let DbnParams { layers, pre_training_passes: passes, .. } = design.network;
    for (layer, losses) in losses.chunks(passes).take(layers.len()).enumerate() {
        let name = format!("RBM {}", layer + 1);
        let points: Vec<_> = (1..).zip(losses).map(|(pass, &loss)| (f64::from(pass), f64::from(loss))).collect();
        let chart = report.chart("Mean squared reconstruction error", "passes");
        chart.log_y = true;
        chart.draw(&name, Style::Line, &points);
        let table = ("Mean squared reconstruction error, thousandths", "Layer");
        for pass in [1, 10, 50, 100, 200].into_iter().filter(|&pass| pass < passes) {
            report.put(table, &name, (&format!("Pass {pass}"), 3, Role::Measured), 1e3 * points[pass - 1].1);
        }
        report.put(table, &name, ("Last pass", 3, Role::Headline), 1e3 * points[passes - 1].1);
    }
    Ok(())
}

pub fn by_depth(place: &Place, split: &Split, report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    let (depth, cases) = (place.part, cases(place, split));
    let (row, table) = (format!("Depth {depth}"), ("Accuracy by depth and training flight, %", "Hidden layers"));
    for share in TRAINING_SHARES {
        let split = split.with_share(share);
        let estimator = chosen(place, [depth; 2]).fit(&split.training, progress)?;
        let detector = detector(place, &estimator, &split);
        let trackers = trackers(&estimator, &detector, &split);
        // Logs may hold less than was asked for, and another amount for each seed.
        let label = format!("{:.0}% of the training", 100.0 * share);
        let right = percent(Accuracy::of(&cases, &trackers).overall());
        let fit = figure(mean(misfits(&trackers, ticks(place.values.number("free_s"))).map(Misfit::r_squared)));
        report.put(table, &row, (&label, 1, if share == 1.0 { Role::Headline } else { Role::Measured }), right);
        report.put(("R² running free, by depth and training flight", table.1), &row, (&label, 4, Role::Measured), fit);
        report.chart("Accuracy, %", "hidden layers").draw(&label, Style::Dotted, &[(depth as f64, right)]);
    }
    // The paper gives 30% with no RBM, and at least 95% from six on.
    let paper = match depth {
        0 => 30.0,
        6.. => 95.0,
        _ => f64::NAN,
    };
    report.put(table, &row, ("Published", 0, Role::Published), paper);
    Ok(())
}
