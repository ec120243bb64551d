//! The paper's three stuck and three bias cases, with their fitted lines.

use super::super::experiment::Place;
use super::super::report::TableName;
use super::super::{Report, Role, Style};
use super::angles::{chosen, detector, shallow, split, trackers};
use super::{figure, percent};
use crate::diagnose::angles::{Estimator, Line, TICKS_PER_S, Tracker, ticks};
use crate::flight::Channel;
use crate::flight::statistics::{mean, median, rms};
use crate::job::JobError;
use crate::log::LogFile;
use crate::onboard::math::wrap_angle;
use crate::progress::OnProgress;
use crate::sim::fault::{Fault, FaultKind};

/// Each angle, the keys of its bias and onset, and the paper's fitted gain and offset.
const BIASES: [(Channel, &str, &str, [f64; 2]); 3] = [
    (Channel::Pitch, "pitch_bias", "pitch_bias_s", [0.957, 2.135]),
    (Channel::Roll, "roll_bias", "roll_bias_s", [1.023, 0.295]),
    (Channel::Yaw, "yaw_bias", "yaw_bias_s", [0.975, 0.078]),
];
/// The reconstruction lets go of the angle this many ticks before the onset, and is levelled on them.
const EARLY_TICKS: usize = 8;

/// What came of one fault in one flight.
struct Outcome {
    is_right: bool,
    delay_s: f32,
    /// From the onset.
    samples: Vec<Sample>,
}

/// Its angles are in degrees.
struct Sample {
    seconds: f32,
    reading: f32,
    estimate: f32,
    /// The reading without the fault.
    truth: f32,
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
            Sample {
                seconds: tick as f32 / TICKS_PER_S,
                reading: reading.to_degrees(),
                estimate: (estimate + level).to_degrees(),
                truth: truth.to_degrees(),
            }
        };
        Self {
            is_right: alarm.is_some_and(|alarm| tracker.name(alarm) == fault.kind),
            delay_s: alarm.map_or(f32::NAN, |alarm| (alarm.tick - onset) as f32 / TICKS_PER_S),
            samples: run[EARLY_TICKS..].iter().map(sample).collect(),
        }
    }

    fn line(&self) -> Line {
        Line::through(&self.samples.iter().map(|sample| (sample.reading, sample.estimate)).collect::<Vec<_>>())
    }

    /// `point` gives each sample's place in the chart.
    fn points(&self, point: &dyn Fn(&Sample) -> (f32, f32)) -> Vec<(f64, f64)> {
        self.samples.iter().map(point).map(|(x, y)| (x.into(), y.into())).collect()
    }

    fn draw_line(&self, case: &str, report: &mut Report) {
        let Line { gain, offset } = self.line();
        let chart = report.chart(&format!("{case}: reading against estimate, °"), "DBN's estimate, °");
        chart.draw("Readings", Style::Scatter, &self.points(&|at| (at.estimate, at.reading)));
        let label = format!("k = {gain:.3}, a = {offset:.3}");
        chart.draw(&label, Style::Line, &self.points(&|at| (at.estimate, gain * at.estimate + offset)));
    }

    fn draw_in_time(&self, case: &str, report: &mut Report) {
        let chart = report.chart(&format!("{case}, °"), "seconds");
        chart.draw("Reading", Style::Line, &self.points(&|at| (at.seconds, at.reading)));
        chart.draw("DBN's estimate", Style::Line, &self.points(&|at| (at.seconds, at.estimate)));
        chart.draw("Without the fault", Style::Line, &self.points(&|at| (at.seconds, at.truth)));
    }
}

pub fn run(place: &Place, files: &[&dyn LogFile], report: &mut Report, progress: OnProgress) -> Result<(), JobError> {
    let split = &split(place, files, place.values.count("test_flights"), report)?;
    let values = &place.values;
    let design = chosen(place, [values.count("depth"), values.count("published_depth")]);
    let (name, estimator) = match place.part {
        0 => ("DBN", design.fit(&split.training, progress)?),
        1 => ("BP", shallow(design).fit(&split.training, progress)?),
        _ => ("Relations alone", Estimator::Relations),
    };
    let (is_dbn, detector) = (place.part == 0, detector(place, &estimator, split));
    let trackers = trackers(&estimator, &detector, split);
    for (kind, table) in [(FaultKind::Stuck, ("Stuck cases", "Case")), (FaultKind::Bias, ("Bias cases", "Case"))] {
        for &(channel, size, onset, paper) in &BIASES {
            let is_bias = kind == FaultKind::Bias;
            let (onset, size) = if is_bias { (onset, values.number(size)) } else { ("stuck_s", 0.0) };
            // Just before a tick, so that rounding cannot move it past one.
            let start_s = values.get(onset) - 0.01;
            let fault = Fault { size: size.to_radians(), ..Fault::standard(channel, kind, start_s, true) };
            let outcome = |tracker| Outcome::of(tracker, fault, ticks(values.number("fit_s")));
            let outcomes: Vec<Outcome> = trackers.iter().map(outcome).collect();
            let case = format!("{} {kind}", channel.label());
            let row = format!("{case}, {name}");
            put_outcomes(table, &row, &outcomes, is_bias, report);
            if is_dbn && is_bias {
                report.put(table, &row, ("Published k", 3, Role::Published), paper[0]);
                report.put(table, &row, ("Published a", 3, Role::Published), paper[1]);
            }
            if is_dbn && place.is_first_seed {
                let draw = if is_bias { Outcome::draw_line } else { Outcome::draw_in_time };
                draw(&outcomes[0], &case, report);
            }
        }
    }
    Ok(())
}

fn put_outcomes(table: TableName, row: &str, outcomes: &[Outcome], with_line: bool, report: &mut Report) {
    let right = percent(mean(outcomes.iter().map(|outcome| f32::from(outcome.is_right))));
    report.put(table, row, ("Named rightly, %", 0, Role::Headline), right);
    let mut put_median = |label: &str, decimals: usize, of: fn(&Outcome) -> Option<f32>| {
        report.put(table, row, (label, decimals, Role::Measured), figure(median(outcomes.iter().filter_map(of))));
    };
    put_median("Delay, s", 1, |outcome| Some(outcome.delay_s));
    put_median("Estimate's RMSE, °", 3, |outcome| rms(outcome.samples.iter().map(|at| at.estimate - at.truth)));
    if with_line {
        put_median("k", 3, |outcome| Some(outcome.line().gain));
        put_median("a, °", 3, |outcome| Some(outcome.line().offset));
        put_median("a with k = 1, °", 3, |outcome| mean(outcome.samples.iter().map(|at| at.reading - at.estimate)));
    }
}
