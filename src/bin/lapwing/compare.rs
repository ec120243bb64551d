//! `lapwing compare`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use indicatif::ProgressBar;
use lapwing::job::Task;
use lapwing::job::compare::{Chart, Experiment, PRESETS, Preset, Report, Run, Sweep, Table, file_stem, lend_clock};
use lapwing::job::operator::provenance::Provenance;
use lapwing::log::LogFile;
use rayon::prelude::*;
use serde::Serialize;

use crate::terminal::{DiskFile, UNUSABLE_INPUT, print, print_json, write_file};

/// Rerun a published experiment, or compare the estimators
#[derive(clap::Args)]
#[command(after_help = "Examples:
  lapwing compare
  lapwing compare dbn --settings
  lapwing compare estimators flights/*.ulg --seeds 5 --csv tables
  lapwing compare fleet --set noise=field --sweep loss=0..0.4:0.1")]
pub struct Arguments {
    /// Without one, the presets are listed
    preset: Option<String>,
    /// Healthy logs, in place of the simulated flights
    logs: Vec<PathBuf>,
    /// List the preset's settings with their limits, and run nothing
    #[arg(long, requires = "preset")]
    settings: bool,
    /// Change a setting
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair, requires = "preset")]
    set: Vec<(String, String)>,
    /// Run once for each value of a setting: KEY=1,2,5 or KEY=0..10 or KEY=0.5..2:0.25
    #[arg(long, value_name = "KEY=VALUES", value_parser = sweep, requires = "preset")]
    sweep: Option<Sweep>,
    /// The first seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// How many seeds to run; each preset has its own default
    #[arg(long, value_name = "N", requires = "preset")]
    seeds: Option<u32>,
    /// Print one JSON object, with the charts' points
    #[arg(long, requires = "preset")]
    json: bool,
    /// Also write each table to a CSV file in this folder
    #[arg(long, value_name = "DIR", requires = "preset")]
    csv: Option<PathBuf>,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE")?;
    Ok((key.trim().to_ascii_lowercase().replace('-', "_"), value.into()))
}

fn sweep(text: &str) -> Result<Sweep, String> {
    pair(text).and_then(|(key, list)| Sweep::parse(&key, &list))
}

#[derive(Serialize)]
struct Comparison<'a> {
    #[serde(flatten)]
    provenance: Provenance<&'a Experiment>,
    tables: &'a [Table],
    charts: &'a [Chart],
    notes: &'a [String],
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { preset, logs, settings, set, sweep, seed, seeds, json, csv } = arguments;
    let Some(id) = preset else {
        let lines: Vec<_> = PRESETS.iter().map(|preset| format!("{:<17}{}", preset.id, preset.summary)).collect();
        return print(lines.join("\n")).map(|()| ExitCode::SUCCESS);
    };
    let preset = Preset::find(&id.to_ascii_lowercase().replace('-', "_")).map_err(Error::msg)?;
    if settings {
        let lines = preset.settings().into_iter().map(|setting| {
            format!("{:<27}{:<11}{}: {}", setting.key, setting.default_text(), setting.label, setting.limits())
        });
        return print(lines.collect::<Vec<_>>().join("\n")).map(|()| ExitCode::SUCCESS);
    }
    let (changes, seeds) = (set.into_iter().collect(), seeds.unwrap_or(preset.seeds));
    run_experiment(
        &Experiment { changes, seed, seeds, sweep, ..Experiment::of(preset) },
        None,
        &logs,
        json,
        csv.as_deref(),
    )
}

/// Runs an experiment, or `only` some of its runs, on all cores, and prints its report. A run that fails costs a note, unless all do.
pub fn run_experiment(
    experiment: &Experiment,
    only: Option<&[usize]>,
    logs: &[PathBuf],
    json: bool,
    csv: Option<&Path>,
) -> Result<ExitCode> {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    lend_clock(|| STARTED.elapsed().as_secs_f64());
    let mut runs = experiment.plan().map_err(Error::msg)?;
    runs.retain(|run| only.is_none_or(|only| only.contains(&run.index)));
    let files = logs.iter().map(|path| DiskFile::new(path)).collect::<Result<Vec<_>>>()?;
    if let Some(folder) = csv {
        std::fs::create_dir_all(folder).with_context(|| format!("cannot make the folder {}", folder.display()))?;
    }
    let bar = ProgressBar::new(runs.len() as u64);
    let attempt = |run: &Run| run.run(&files.iter().map(|file| file as &dyn LogFile).collect::<Vec<_>>(), &mut |_| {});
    let (mut failures, finished): (Vec<_>, Vec<_>) =
        runs.par_iter().with_max_len(1).map(attempt).inspect(|_| bar.inc(1)).partition_map(Into::into);
    bar.finish_and_clear();
    failures.dedup();
    if finished.is_empty() {
        return Err(Error::msg(failures.swap_remove(0)));
    }
    let mut report = experiment.report(&finished);
    report.notes.extend(failures.iter().map(|error| format!("A run failed, and is left out: {error}.")));
    if json {
        let Report { tables, charts, notes, logs } = &report;
        print_json(&Comparison { provenance: Provenance::new(experiment, logs.clone()), tables, charts, notes })?;
    } else {
        print(text(&report)?)?;
    }
    for (folder, table) in csv.into_iter().flat_map(|folder| report.tables.iter().map(move |table| (folder, table))) {
        let path = folder.join(format!("{}.csv", file_stem(&table.title)));
        write_file(&path, logs, |output| Ok(output.write_all(table.csv().as_bytes())?))?;
    }
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(UNUSABLE_INPUT) })
}

fn text(report: &Report) -> Result<String> {
    let mut text = String::new();
    for table in &report.tables {
        let header = table.columns.iter().map(|column| column.label.clone());
        let mut lines: Vec<Vec<String>> = vec![[table.heading.clone()].into_iter().chain(header).collect()];
        for row in &table.rows {
            let cells = (0..table.columns.len()).map(|column| table.text(column, row));
            lines.push([row.label.clone()].into_iter().chain(cells).collect());
        }
        let width = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
        writeln!(text, "{}", table.title)?;
        for line in &lines {
            let cells: String = (1..line.len()).map(|at| format!("  {:>1$}", line[at], width(at))).collect();
            writeln!(text, "{}", format!("{:<1$}{cells}", line[0], width(0)).trim_end())?;
        }
        text.push('\n');
    }
    Ok(text + &report.notes.join("\n"))
}
