//! The paper's three stuck and three bias cases, with their fitted lines.

use super::super::experiment::Place;
use super::super::{Report, Role, Style};
use super::angles::{chosen, detector, shallow, trackers};
use super::{figure, percent};
use crate::diagnose::angles::{ANGLES, Estimator, Line, Split, Tracker, ticks};
use crate::flight::statistics::{mean, median, rms};
use crate::job::JobError;
use crate::onboard::math::wrap_angle;
use crate::progress::OnProgress;
use crate::sim::fault::{Fault, FaultKind};

/// For each angle: its place, the keys of its bias and onset, and the paper's fitted gain and offset.
const BIASES: [(usize, &str, &str, [f64; 2]); 3] = [
    (1, "pitch_bias", "pitch_bias_s", [0.957, 2.135]),
    (0, "roll_bias", "roll_bias_s", [1.023, 0.295]),
    (2, "yaw_bias", "yaw_bias_s", [0.975, 0.078]),
];
/// The reconstruction lets go of the angle this many ticks before the onset, and is levelled on them.
const EARLY_TICKS: usize = 8;

/// What came of one fault in one flight.
struct Outcome {
    is_right: bool,
    delay_s: f32,
    /// From the onset: seconds, the reading, the estimate, and the reading without the fault, in degrees.
    samples: Vec<[f32; 4]>,
}

impl Outcome {
    fn of(healthy: &Tracker, fault: Fault, length: usize) -> Self {
        let (axis, onset) = (fault.channel.axis(), ticks(fault.start_s as f32));
        let watched = 0..(onset + length).min(healthy.stretch.0.len());
        let tracker = healthy.with_fault(fault, watched.end);
        let alarm = tracker.first_alarm(watched).filter(|alarm| alarm.axis == axis && alarm.tick >= onset);
        let run: Vec<_> = tracker.run_free(axis, onset - EARLY_TICKS - 1).take(EARLY_TICKS + length).collect();
        let level = mean(run[..EARLY_TICKS].iter().map(|(_, reading, estimate)| reading - estimate)).unwrap_or(0.0);
        let mut reading = run[EARLY_TICKS].1;
        let sample = |&(tick, beside_estimate, estimate): &(usize, f32, f32)| {
            // A stuck yaw must stay put while the estimate turns away from it.
            reading += wrap_angle(beside_estimate - reading);
            let truth = estimate + wrap_angle(healthy.stretch.angle(axis, tick) - estimate);
            [tick as f32 / 10.0, reading.to_degrees(), (estimate + level).to_degrees(), truth.to_degrees()]
        };
        Self {
            is_right: alarm.is_some_and(|alarm| tracker.name(alarm) == fault.kind),
            delay_s: alarm.map_or(f32::NAN, |alarm| (alarm.tick - onset) as f32 / 10.0),
            samples: run[EARLY_TICKS..].iter().map(sample).collect(),
        }
    }

    fn line(&self) -> Line {
        Line::through(&self.samples.iter().map(|sample| (sample[1], sample[2])).collect::<Vec<_>>())
    }

    fn draw(&self, case: &str, is_bias: bool, report: &mut Report) {
        let points = |x: usize, y: &dyn Fn(&[f32; 4]) -> f32| -> Vec<(f64, f64)> {
            self.samples.iter().map(|sample| (sample[x].into(), y(sample).into())).collect()
        };
        if is_bias {
            let (Line { gain, offset }, title) = (self.line(), format!("{case}: reading against estimate, °"));
            let chart = report.chart(&title, "DBN's estimate, °");
            chart.draw("Readings", Style::Scatter, &points(2, &|sample| sample[1]));
            let label = format!("k = {gain:.3}, a = {offset:.3}");
            chart.draw(&label, Style::Line, &points(2, &|sample| gain * sample[2] + offset));
        } else {
            let chart = report.chart(&format!("{case}, °"), "seconds");
            for (label, column) in [("Reading", 1), ("DBN's estimate", 2), ("Without the fault", 3)] {
                chart.draw(label, Style::Line, &points(0, &|sample| sample[column]));
            }
        }
    }
}

pub fn run(place: &Place, split: &Split, report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    let values = &place.values;
    let design = chosen(place, [values.count("depth"), values.count("published_depth")]);
    let (name, estimator) = match place.part {
        0 => ("DBN", design.fit(&split.training, progress)?),
        1 => ("BP", shallow(design).fit(&split.training, progress)?),
        _ => ("Relations alone", Estimator::Relations),
    };
    let detector = detector(place, &estimator, split);
    let trackers = trackers(&estimator, &detector, split);
    for (kind, table) in [(FaultKind::Stuck, ("Stuck cases", "Case")), (FaultKind::Bias, ("Bias cases", "Case"))] {
        for (axis, size, onset, paper) in BIASES {
            let (is_bias, channel) = (kind == FaultKind::Bias, ANGLES[axis]);
            let (onset, size) = if is_bias { (onset, values.number(size)) } else { ("stuck_s", 0.0) };
            // Just before a tick, so that rounding cannot move it past one.
            let start_s = values.get(onset) - 0.01;
            let fault = Fault { size: size.to_radians(), ..Fault::standard(channel, kind, start_s, true) };
            let outcome = |tracker| Outcome::of(tracker, fault, ticks(values.number("fit_s")));
            let outcomes: Vec<Outcome> = trackers.iter().map(outcome).collect();
            let case = format!("{} {kind}", channel.label());
            let row = format!("{case}, {name}");
            let middle = |of: &dyn Fn(&Outcome) -> Option<f32>| figure(median(outcomes.iter().filter_map(of)));
            let right = percent(mean(outcomes.iter().map(|outcome| f32::from(outcome.is_right))));
            report.put(table, &row, ("Named rightly, %", 0, Role::Headline), right);
            report.put(table, &row, ("Delay, s", 1, Role::Measured), middle(&|outcome| Some(outcome.delay_s)));
            let error = middle(&|outcome| rms(outcome.samples.iter().map(|sample| sample[2] - sample[3])));
            report.put(table, &row, ("Estimate's RMSE, °", 3, Role::Measured), error);
            if is_bias {
                let gap = middle(&|outcome| mean(outcome.samples.iter().map(|sample| sample[1] - sample[2])));
                report.put(table, &row, ("k", 3, Role::Measured), middle(&|outcome| Some(outcome.line().gain)));
                report.put(table, &row, ("a, °", 3, Role::Measured), middle(&|outcome| Some(outcome.line().offset)));
                report.put(table, &row, ("a with k = 1, °", 3, Role::Measured), gap);
                for (label, value) in ["Published k", "Published a"].into_iter().zip(paper).filter(|_| place.part == 0)
                {
                    report.put(table, &row, (label, 3, Role::Published), value);
                }
            }
            if place.is_first_seed && place.part == 0 {
                outcomes[0].draw(&case, is_bias, report);
            }
        }
    }
    Ok(())
}
