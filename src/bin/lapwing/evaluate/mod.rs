//! `lapwing evaluate`.

mod data_set;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Error, Result, anyhow, bail};
use indicatif::ProgressBar;
use lapwing::diagnose::evaluate::{Alarms, Attempt, Course, Method, Score, Scores, Settings, Subject, Untouched};
use lapwing::flight::{Airframe, Flight, Sensor, Span};
use lapwing::job::operator::provenance::{LogHash, Provenance};
use lapwing::log::{self, LogFile, ReadOptions};
use lapwing::sim::Scenario;
use lapwing::sim::fault::FaultKind;
use rayon::prelude::*;
use serde::Serialize;

use data_set::DataSet;

use crate::simulate::one_of;
use crate::terminal::{DiskFile, UNUSABLE_INPUT, print, print_json};

/// Write the standard faults into healthy logs, and score each method on them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lapwing evaluate flights/*.ulg
  lapwing evaluate flight.bin --methods dbn --kinds bias --size 0.5
  lapwing evaluate --simulate plane --flights 3 --json
  lapwing evaluate flight.bin --write cases
  lapwing evaluate flight.bin --alarms mine.csv")]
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
    /// [default: dbn,ridge,relations,hold_last, or none with --alarms]
    #[arg(long, value_delimiter = ',')]
    methods: Option<Vec<Method>>,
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
    /// Also write each faulted flight, the splits, the labels and the methods' alarms as CSV files in this folder
    #[arg(long, value_name = "DIR")]
    write: Option<PathBuf>,
    /// Score a CSV of alarms (case, detected_s, sensor) on the flights that --write gave with the same options
    #[arg(long, value_name = "FILE", conflicts_with = "write")]
    alarms: Option<PathBuf>,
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
    let Arguments { logs, simulate, flights, methods, sensors, kinds, size, seed, write, alarms, json } = arguments;
    let methods = methods.unwrap_or_else(|| if alarms.is_some() { Vec::new() } else { Method::COMPARED.into() });
    let settings = Settings { methods, seed, size, sensors, kinds };
    settings.check().map_err(|error| anyhow!(error))?;
    let (mut subjects, mut hashes, mut status) = (Vec::new(), Vec::new(), ExitCode::SUCCESS);
    for path in &logs {
        match read(path) {
            Ok((hash, flights)) => {
                subjects.extend(
                    flights.into_iter().zip(1..).map(|(flight, number)| (flight, format!("{} {number}", hash.sha256))),
                );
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
            let (name, scenario) = (format!("{airframe} {seed}"), Scenario { airframe, seed, ..Scenario::default() });
            ((name.clone(), Subject::Simulated(scenario)), name)
        }));
    }
    let course = |((name, subject), identity)| {
        let mut course = Course::new(name, subject, &settings);
        course.identity = identity;
        Some(course).filter(|course| Span::total_seconds(&course.judged) > 0.0)
    };
    let courses: Vec<Course> = subjects.into_par_iter().filter_map(course).collect();
    if courses.iter().all(|course| course.cases.is_empty()) {
        bail!("no fault could be written; give a log with a flight of at least 40 s that has the chosen sensors");
    }
    let alarms = alarms.map(|path| read_alarms(&path, &courses).with_context(|| path.display().to_string()));
    let data_set = write.as_deref().map(|folder| DataSet::new(folder, &logs)).transpose()?;
    let methods = attempt(&courses, &settings.methods, &alarms.transpose()?.unwrap_or_default(), data_set.as_ref())?;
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

fn read_alarms(path: &Path, courses: &[Course]) -> Result<Alarms> {
    let mut cases = BTreeMap::new();
    for course in courses {
        let faults = course.cases.iter().map(|case| Some(case.fault)).chain([None]);
        cases.extend(faults.filter_map(|fault| Some((course.case_name(fault), course.flight.span()?))));
    }
    Alarms::read(std::fs::File::open(path).context("cannot open it; check the path")?, &cases).map_err(Error::msg)
}

/// Our methods' results, then those of the alarms from elsewhere.
fn attempt(
    courses: &[Course],
    methods: &[Method],
    alarms: &Alarms,
    data_set: Option<&DataSet>,
) -> Result<Vec<Results>> {
    let write = |case: String, flight: &Flight, judged: &[Span]| {
        data_set.map(|data_set| data_set.write_flight(case, flight, judged)).transpose()
    };
    let untouched = courses.par_iter().map(|course| {
        let (case, ours) = (course.case_name(None), methods.iter().map(|&method| course.untouched(method)));
        let all: Vec<_> =
            ours.chain(alarms.checks(&case, &course.judged).map(|check| course.untouched_by(check))).collect();
        Ok((all, write(case, &course.flight, &course.judged)?))
    });
    let (untouched, healthy_splits): (Vec<_>, Vec<_>) = untouched.collect::<Result<_>>()?;

    let cases: Vec<_> = courses.iter().flat_map(|course| course.cases.iter().map(move |case| (course, case))).collect();
    let bar = ProgressBar::new(cases.len() as u64);
    let attempts = cases.par_iter().map(|(course, case)| {
        let (name, mut split) = (course.case_name(Some(case.fault)), Ok(None));
        let attempts = course.attempt(case, methods, |flight, judged| {
            split = write(name.clone(), flight, judged);
            alarms.checks(&name, judged).collect()
        });
        bar.inc(1);
        Ok((attempts, split?))
    });
    let (attempts, splits): (Vec<_>, Vec<_>) = attempts.collect::<Result<_>>()?;
    bar.finish_and_clear();

    let results = |(index, method): (usize, String)| {
        let untouched: Vec<Untouched> = untouched.iter().map(|flights| flights[index].clone()).collect();
        let cases: Vec<Attempt> = attempts.iter().map(|attempts| attempts[index].clone()).collect();
        let mut scores = Scores::of(method, &untouched, &cases);
        if index >= methods.len() {
            alarms.limit(&mut scores);
        }
        Results { scores, untouched, cases }
    };
    let results: Vec<_> =
        methods.iter().map(Method::to_string).chain(alarms.methods()).enumerate().map(results).collect();
    if let Some(data_set) = data_set {
        let splits: Vec<_> = healthy_splits.into_iter().chain(splits).flatten().collect();
        data_set.write_tables(courses, &splits, &results)?;
    }
    Ok(results)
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
        let cells: String = methods.iter().map(|results| format!(" {:>15}", cell(&results.scores))).collect();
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
