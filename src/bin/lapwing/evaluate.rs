//! `lapwing evaluate`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use indicatif::ProgressBar;
use lapwing::diagnose::evaluate::{Attempt, Course, Method, Score, Scores, Settings, Subject, Untouched};
use lapwing::flight::{Airframe, Sensor};
use lapwing::job::operator::provenance::{LogHash, Provenance};
use lapwing::log::{self, LogFile, ReadOptions};
use lapwing::sim::Scenario;
use lapwing::sim::fault::FaultKind;
use rayon::prelude::*;
use serde::Serialize;

use crate::simulate::one_of;
use crate::terminal::{DiskFile, UNUSABLE_INPUT, print, print_json};

/// Write the standard faults into healthy logs, and score each method on them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lapwing evaluate flights/*.ulg
  lapwing evaluate flight.bin --methods dbn --kinds bias --size 0.5
  lapwing evaluate --simulate plane --flights 3 --json")]
pub struct Arguments {
    /// Healthy logs. Faults go into flights of 40 s or more
    #[arg(required_unless_present = "simulate")]
    logs: Vec<PathBuf>,
    /// Fly the faults closed-loop in the simulator instead: multirotor, plane or rover
    #[arg(long, value_name = "AIRFRAME", conflicts_with = "logs")]
    simulate: Option<Airframe>,
    /// How many flights to simulate
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=1000))]
    flights: u32,
    #[arg(long, value_delimiter = ',', default_values_t = Method::COMPARED)]
    methods: Vec<Method>,
    #[arg(long, value_delimiter = ',', default_values_t = Sensor::ALL)]
    sensors: Vec<Sensor>,
    #[arg(long, value_delimiter = ',', default_values_t = FaultKind::ALL, value_parser = one_of(&FaultKind::ALL))]
    kinds: Vec<FaultKind>,
    /// Multiplies the standard sizes
    #[arg(long, default_value_t = 1.0)]
    size: f32,
    /// Places the onsets, and seeds the noise, the training and the simulated flights
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// Print one JSON object, with every case
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Evaluation {
    #[serde(flatten)]
    provenance: Provenance<Settings>,
    methods: Vec<Results>,
}

#[derive(Serialize)]
struct Results {
    #[serde(flatten)]
    scores: Scores,
    untouched: Vec<Untouched>,
    cases: Vec<Attempt>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { logs, simulate, flights, methods, sensors, kinds, size, seed, json } = arguments;
    let settings = Settings { methods, seed, size, sensors, kinds };
    settings.check().map_err(|error| anyhow!(error))?;
    let (mut subjects, mut hashes, mut status) = (Vec::new(), Vec::new(), ExitCode::SUCCESS);
    for path in &logs {
        match read(path) {
            Ok((hash, flights)) => {
                subjects.extend(flights);
                hashes.push(hash);
            }
            Err(error) => {
                eprintln!("lapwing: {}: {error:#}", path.display());
                status = ExitCode::from(UNUSABLE_INPUT);
            }
        }
    }
    if let Some(airframe) = simulate {
        let seeds = (0..flights).map(|flight| 1000 * u64::from(seed) + u64::from(flight));
        subjects.extend(seeds.map(|seed| {
            (format!("{airframe} {seed}"), Subject::Simulated(Scenario { airframe, seed, ..Scenario::default() }))
        }));
    }
    let courses: Vec<Course> =
        subjects.into_par_iter().map(|(name, subject)| Course::new(name, subject, &settings)).collect();
    if courses.iter().all(|course| course.cases.is_empty()) {
        bail!("no fault could be written; give a log with a flight of at least 40 s that has the chosen sensors");
    }
    let methods = attempt(&courses, &settings.methods);
    match json {
        true => print_json(&Evaluation { provenance: Provenance::new(settings, hashes), methods })?,
        false => print(text(&methods)?.trim_end())?,
    }
    Ok(status)
}

fn read(path: &Path) -> Result<(LogHash, Vec<(String, Subject)>)> {
    let file = DiskFile::new(path)?;
    let log = log::read(&file, &ReadOptions::default(), &mut |_| {})?;
    let (hash, several) = (LogHash::new(file.name(), log.sha256), log.flights.len() > 1);
    let name =
        |index: usize| if several { format!("{} flight {}", file.name(), index + 1) } else { file.name().into() };
    Ok((
        hash,
        log.flights.into_iter().enumerate().map(|(index, flight)| (name(index), Subject::Logged(flight))).collect(),
    ))
}

fn attempt(courses: &[Course], methods: &[Method]) -> Vec<Results> {
    let cases: Vec<_> = courses.iter().flat_map(|course| course.cases.iter().map(move |case| (course, case))).collect();
    let bar = ProgressBar::new(cases.len() as u64);
    let attempts: Vec<Vec<Attempt>> =
        cases.par_iter().map(|(course, case)| course.attempt(case, methods)).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    let results = |(index, &method): (usize, &Method)| {
        let untouched: Vec<_> = courses
            .par_iter()
            .map(|course| course.untouched(method))
            .filter(|flight| flight.airborne_s > 0.0)
            .collect();
        let cases: Vec<_> = attempts.iter().map(|attempts| attempts[index].clone()).collect();
        Results { scores: Scores::of(method, &untouched, &cases), untouched, cases }
    };
    methods.iter().enumerate().map(results).collect()
}

fn percent(share: Option<f32>) -> String {
    share.map_or("-".into(), |share| format!("{:.1}%", 100.0 * share))
}

fn decimal(value: Option<f32>) -> String {
    value.map_or("-".into(), |value| format!("{value:.2}"))
}

/// The measures side by side, then each sensor and kind for the first method.
fn text(methods: &[Results]) -> Result<String> {
    let mut text = String::new();
    let mut row = |label: &str, cell: &dyn Fn(&Scores) -> String| {
        let cells: String = methods.iter().map(|results| format!("{:>16}", cell(&results.scores))).collect();
        writeln!(text, "{label:<44}{cells}")
    };
    row("", &|scores| scores.method.to_string())?;
    row("faults counted", &|scores| scores.overall.counted.to_string())?;
    row("found, right sensor", &|scores| percent(scores.overall.found))?;
    row("also blame a healthy sensor", &|scores| percent(scores.overall.blames_healthy))?;
    row("right channel", &|scores| percent(scores.overall.right_channel))?;
    row("right kind", &|scores| percent(scores.overall.right_kind))?;
    row("median delay in s, bias and stuck", &|scores| decimal(scores.overall.median_delay_s))?;
    row("median error of a bias's size", &|scores| percent(scores.overall.median_size_error))?;
    row("findings in untouched flight", &|scores| {
        format!("{} in {:.0} min", scores.false_alarms.findings, scores.false_alarms.airborne_s / 60.0)
    })?;
    row("  an hour, 95% interval", &|scores| {
        scores.false_alarms.per_hour_interval.map(|rate| format!("{rate:.1}")).join(" to ")
    })?;
    let first = &methods[0].scores;
    for group in first.reconstruction.keys() {
        row(&format!("reconstruction / hold-last, {group}"), &|scores| {
            decimal(scores.reconstruction.get(group).copied())
        })?;
    }
    for sensor in first.residual_ratio.keys() {
        row(&format!("residual / relations alone, {sensor}"), &|scores| {
            decimal(scores.residual_ratio.get(sensor).copied())
        })?;
    }
    writeln!(text, "\n{:<20}  counted    never no witness    found     kind  delay s", first.method)?;
    for tally in &first.by_sensor_and_kind {
        let Score { counted, never_counted, no_witness, found, right_kind, median_delay_s, .. } = tally.score;
        let (found, kind, delay) = (percent(found), percent(right_kind), decimal(median_delay_s));
        writeln!(
            text,
            "{:<10}{:<10}{counted:>9}{never_counted:>9}{no_witness:>11}{found:>9}{kind:>9}{delay:>9}",
            tally.sensor, tally.kind
        )?;
    }
    Ok(text)
}
