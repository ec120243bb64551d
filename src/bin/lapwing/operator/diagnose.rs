//! `lapwing diagnose`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use lapwing::diagnose::assess::words::count;
use lapwing::diagnose::sensors::Status;
use lapwing::job::operator::{Diagnose, FlightReport, Options, Repair, Report, Unreadable, Vehicle, worst_first};
use lapwing::job::{Task, model_file};
use lapwing::sim::fault::Fault;
use rayon::prelude::*;

use super::folders::{self, Found};
use super::{Method, load_vehicle, text};
use crate::logs::Reading;
use crate::terminal::{DiskFile, UNUSABLE_INPUT, print, print_json, run_task, write_file};

const NEEDS_ATTENTION: u8 = 1;
const NOTHING_CHECKED: u8 = 3;

const AFTER_HELP: &str = "\
Examples:
  lapwing diagnose flight.bin
  lapwing diagnose flight.ulg --report flight.html --repaired repaired.csv
  lapwing diagnose logs/ --model hexa.lapwing --json
  lapwing diagnose flight.bin --inject pitch:bias=2deg@90s

Exit status, the first that applies:
  1  a sensor fault, an impact or loss of control, or severe advice
  2  bad usage or an unreadable file
  3  nothing at all could be checked
  0  otherwise";

/// Say how each flight ended, which sensor went wrong, and what else needs attention
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// Logs, or folders to search for logs
    #[arg(required = true, value_name = "LOG|DIR")]
    paths: Vec<PathBuf>,
    /// A vehicle from `lapwing train`; without one, each flight trains its own model
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// Print one line of JSON for each flight
    #[arg(long)]
    json: bool,
    /// Write a self-contained report with plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write one log as CSV, with each faulty stretch replaced by what it should have read
    #[arg(long, value_name = "FILE.csv")]
    repaired: Option<PathBuf>,
    /// Write the vehicle with these flights added to its trends
    #[arg(long, value_name = "FILE.lapwing", requires = "model", conflicts_with = "inject")]
    save: Option<PathBuf>,
    /// Take only this flight of a log that holds several, counting from 1
    #[arg(long, value_name = "N")]
    flight: Option<usize>,
    /// Write a fault into the flight first, to see whether it would be caught, such as pitch:bias=2deg@10s
    #[arg(long, value_name = "FAULT")]
    inject: Vec<Fault>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    method: Method,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let options = Options {
        sample: None,
        read: arguments.reading.options()?,
        flight: arguments.flight,
        faults: arguments.inject.clone(),
        sensors: arguments.method.settings()?,
    };
    let vehicle = arguments.model.as_deref().map(load_vehicle).transpose()?;
    let task = Diagnose { options, vehicle, evidence: arguments.report.is_some() };
    let files = folders::find(&arguments.paths);

    let mut csv = None;
    let (results, mut inputs) = match (&files[..], &arguments.repaired) {
        ([only], Some(_)) => {
            let repaired = run_task(&Repair(task.clone()), std::slice::from_ref(&only.path));
            let reports = repaired.map(|repaired| {
                csv = Some((repaired.csv, repaired.flight));
                repaired.reports
            });
            sort_out(&files, vec![reports])
        }
        (_, Some(_)) => bail!("--repaired takes one log; give that log alone"),
        ([only], None) => sort_out(&files, vec![run_task(&task, std::slice::from_ref(&only.path))]),
        (_, None) => sort_out(&files, on_all_cores(&task, &files)?),
    };
    inputs.extend(arguments.model.iter().chain(&arguments.reading.mapping).cloned());
    if results.flights.is_empty() {
        let problem = "found no logs there; give a log, or a folder that holds some";
        return if results.unreadable.is_empty() { Err(anyhow!(problem)) } else { Ok(UNUSABLE_INPUT.into()) };
    }

    let vehicle = task.vehicle.map(|mut vehicle| {
        results.flights.iter().for_each(|report| _ = vehicle.remember(report));
        vehicle
    });
    // Each file joins the inputs once it is written, so that no output replaces another either.
    let mut write = |path: &PathBuf, bytes: &[u8]| {
        write_file(path, &inputs, |file| Ok(file.write_all(bytes)?))?;
        inputs.push(path.clone());
        anyhow::Ok(())
    };
    if let Some(path) = &arguments.report {
        write(path, run_task(&results, &[])?.as_bytes())?;
    }
    if let (Some(path), Some((csv, flight))) = (&arguments.repaired, csv) {
        write(path, csv.as_bytes())?;
        if results.flights.len() > 1 {
            eprintln!("lapwing: {} holds flight {flight}; choose another with --flight", path.display());
        }
    }
    if let (Some(path), Some(vehicle)) = (&arguments.save, &vehicle) {
        write(path, &model_file::save(vehicle)?)?;
    }

    show(results, vehicle.as_ref(), arguments.json)
}

/// Diagnoses the logs, or with none the task's sample, and writes no file.
pub fn repeat(task: Diagnose, logs: &[PathBuf], json: bool) -> Result<ExitCode> {
    let results = if logs.len() <= 1 {
        Report { flights: run_task(&task, logs)?, unreadable: Vec::new() }
    } else {
        let files = folders::find(logs);
        sort_out(&files, on_all_cores(&task, &files)?).0
    };
    show(results, task.vehicle.as_ref(), json)
}

fn show(mut results: Report, vehicle: Option<&Vehicle>, json: bool) -> Result<ExitCode> {
    let status = exit_status(&results);
    if json {
        results.flights.into_iter().try_for_each(|report| print_json(&FlightReport { evidence: None, ..report }))?;
    } else {
        results.flights.sort_by(worst_first);
        print(text::diagnosed(&results.flights, vehicle))?;
    }
    Ok(status)
}

fn on_all_cores(task: &Diagnose, files: &[Found]) -> Result<Vec<Result<Vec<FlightReport>>>> {
    let style = ProgressStyle::with_template("{bar:30} {pos} of {len} files")?;
    let bar = ProgressBar::new(files.len() as u64).with_style(style);
    let diagnose = |found: &Found| {
        let mut reports = task.run(&[&DiskFile::new(&found.path)?], &mut |_| {}).map_err(|error| anyhow!(error))?;
        reports.iter_mut().for_each(FlightReport::slim);
        Ok(reports)
    };
    // Logs differ a hundredfold in size, so they are handed out one at a time.
    let results = files.par_iter().with_max_len(1).map(diagnose).inspect(|_| bar.inc(1)).collect();
    bar.finish_and_clear();
    Ok(results)
}

/// Reports each file that could not be read. Gives the results, and the files that must not be overwritten.
fn sort_out(files: &[Found], results: Vec<Result<Vec<FlightReport>>>) -> (Report, Vec<PathBuf>) {
    let (mut sorted, mut inputs) = (Report::default(), Vec::new());
    for (Found { path, meant_as_log }, result) in files.iter().zip(results) {
        match result {
            Ok(reports) => sorted.flights.extend(reports),
            Err(_) if !meant_as_log => continue,
            Err(error) => {
                let (file, error) = (path.display().to_string(), format!("{error:#}"));
                let named = if error.contains(&file) { error.clone() } else { format!("{file}: {error}") };
                eprintln!("lapwing: {}", text::printable(&named));
                sorted.unreadable.push(Unreadable { file, error });
            }
        }
        inputs.push(path.clone());
    }
    if inputs.len() < files.len() {
        eprintln!("lapwing: passed over {} that no log reader knows", count(files.len() - inputs.len(), "file"));
    }
    (sorted, inputs)
}

fn exit_status(results: &Report) -> ExitCode {
    let diagnoses = || results.flights.iter().map(|report| &report.diagnosis);
    if diagnoses().any(|diagnosis| diagnosis.concern().grounds()) {
        NEEDS_ATTENTION.into()
    } else if !results.unreadable.is_empty() {
        UNUSABLE_INPUT.into()
    } else if diagnoses().all(|diagnosis| diagnosis.verdict == Status::NotChecked) {
        NOTHING_CHECKED.into()
    } else {
        ExitCode::SUCCESS
    }
}
