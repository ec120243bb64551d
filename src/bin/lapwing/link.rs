//! `lapwing link`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::ValueEnum;
use lapwing::job::link::{DirectionScores, Experiment, Fill, Report, Settings};
use lapwing::job::model_file;
use lapwing::link::replay::Impairment;
use lapwing::link::score::Gap;
use lapwing::link::{Cell, Decoding, Direction, LinkModel, LinkParams, percent};

use crate::terminal::{self, DiskFile};

const EXAMPLES: &str = "Examples:
  lapwing link                                       simulated flights only
  lapwing link --train a.bin b.csv --test c.bin      score on another vehicle
  lapwing link --train *.bin --save radio.lapwing    keep the model, for export
  lapwing link --model radio.lapwing --test ground.tlog --filled whole.csv";

/// Forecast telemetry and commands through lost and distorted packets
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Logs to learn from [default: simulated flights]
    #[arg(long, num_args = 1.., value_name = "LOG")]
    train: Vec<PathBuf>,
    /// Logs to score on [default: the last 30% of each training flight]
    #[arg(long, num_args = 1.., value_name = "LOG")]
    test: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    /// Save the model
    #[arg(long, value_name = "FILE.lapwing")]
    save: Option<PathBuf>,
    /// Use a saved model, and train none
    #[arg(long, value_name = "FILE.lapwing", conflicts_with = "NetworkArguments")]
    model: Option<PathBuf>,
    /// Write the test flights with their own gaps filled
    #[arg(long, value_name = "FILE.csv")]
    filled: Option<PathBuf>,
    /// Chooses the first weights, and which packets are lost
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[command(flatten, next_help_heading = "Network")]
    network: NetworkArguments,
    #[command(flatten, next_help_heading = "Link")]
    link: LinkArguments,
}

#[derive(clap::Args)]
struct NetworkArguments {
    /// Start from the published settings: 6 × 64 cells on tokens alone, sampled
    #[arg(long)]
    published: bool,
    /// Seconds between packets: 1, 2 or 3
    #[arg(long, value_name = "S")]
    period: Option<u32>,
    /// The kind of recurrent cell
    #[arg(long)]
    cell: Option<CellName>,
    /// Layers of cells, up to 8
    #[arg(long, value_name = "N")]
    layers: Option<usize>,
    /// Cells in each layer, up to 128
    #[arg(long, value_name = "N")]
    units: Option<usize>,
    /// Passes over the logs
    #[arg(long, value_name = "N")]
    passes: Option<usize>,
    /// Passes over simulated flights, before the logs
    #[arg(long, value_name = "N")]
    simulated_passes: Option<usize>,
    /// How the distribution becomes one value
    #[arg(long)]
    decoding: Option<DecodingName>,
}

#[derive(clap::Args)]
struct LinkArguments {
    /// The share of packets lost one by one
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().impairment.loss)]
    loss: f32,
    /// The share of the time that the link is out altogether
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().impairment.outage)]
    outage: f32,
    /// The mean length of such a burst
    #[arg(long, value_name = "S", default_value_t = Settings::default().impairment.burst_s)]
    burst: f32,
    /// How late every packet is
    #[arg(long, value_name = "S", default_value_t = Settings::default().impairment.delay_s)]
    delay: f32,
    /// The share of packets with a value off by 10 m, 45° or full stick
    #[arg(long, value_name = "SHARE", default_value_t = Settings::default().impairment.corruption)]
    corruption: f32,
    /// Sending on surprise: how far off the position may be
    #[arg(long, value_name = "M", default_value_t = Settings::default().tolerance_m)]
    tolerance_m: f32,
    /// The same for each angle
    #[arg(long, value_name = "DEG", default_value_t = Settings::default().tolerance_deg)]
    tolerance_deg: f32,
}

#[derive(Clone, Copy, ValueEnum)]
enum CellName {
    Lstm,
    Gru,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecodingName {
    Mean,
    Median,
    Greedy,
    Sampled,
}

impl Arguments {
    fn settings(&self) -> Settings {
        let (given, seed) = (&self.network, self.seed);
        let preset = if given.published { LinkParams::published() } else { LinkParams::default() };
        let decodings = [Decoding::Mean, Decoding::Median, Decoding::Greedy, Decoding::Sampled];
        let network = LinkParams {
            period_s: given.period.unwrap_or(preset.period_s),
            cell: given.cell.map_or(preset.cell, |name| [Cell::Lstm, Cell::Gru][name as usize]),
            layers: given.layers.unwrap_or(preset.layers),
            units: given.units.unwrap_or(preset.units),
            passes: given.passes.unwrap_or(preset.passes),
            simulated_passes: given.simulated_passes.unwrap_or(preset.simulated_passes),
            decoding: given.decoding.map_or(preset.decoding, |name| decodings[name as usize]),
            seed,
            ..preset
        };
        let LinkArguments { loss, outage, burst, delay, corruption, tolerance_m, tolerance_deg } = self.link;
        let impairment = Impairment { loss, outage, burst_s: burst, delay_s: delay, corruption, seed };
        Settings { network, impairment, tolerance_m, tolerance_deg }
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let load = |path: &PathBuf| -> Result<LinkModel> {
        let bytes = model_file::read(&DiskFile::new(path)?);
        bytes.and_then(|bytes| model_file::load(&bytes)).with_context(|| path.display().to_string())
    };
    let model = arguments.model.as_ref().map(load).transpose()?;
    let mut inputs = [&arguments.train[..], &arguments.test].concat();
    let experiment = Experiment { settings: arguments.settings(), test_files: arguments.test.len(), model };
    let outcome = terminal::run_task(&experiment, &inputs)?;
    show(&outcome.report, arguments.json)?;
    inputs.extend(arguments.model);
    if let Some(path) = arguments.save {
        terminal::write_file(&path, &inputs, |file| Ok(file.write_all(&model_file::save(&outcome.model)?)?))?;
        inputs.push(path);
    }
    if let Some(path) = arguments.filled {
        let text = terminal::run_task(&Fill { model: outcome.model, flights: outcome.flights }, &[])?;
        terminal::write_file(&path, &inputs, |file| Ok(file.write_all(text.as_bytes())?))?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn show(report: &Report, json: bool) -> Result<()> {
    if json { terminal::print_json(report) } else { terminal::print(describe(report)?.trim_end()) }
}

fn describe(report: &Report) -> Result<String, std::fmt::Error> {
    let (scores, settings, mut text) = (&report.scores, &report.provenance.settings, String::new());
    writeln!(text, "{}\n", scores.headline())?;
    describe_direction(&mut text, Direction::Telemetry, &scores.telemetry)?;
    let saved = scores.packets_saved;
    writeln!(
        text,
        "Sending on surprise, at {} m and {}°, saves {} of packets (constant velocity {}, hold last {}).",
        settings.tolerance_m,
        settings.tolerance_deg,
        percent(Some(saved.lstm)),
        percent(Some(saved.constant_velocity)),
        percent(Some(saved.hold_last)),
    )?;
    if let Some(commands) = &scores.commands {
        writeln!(text)?;
        describe_direction(&mut text, Direction::Commands, commands)?;
    }
    writeln!(text)?;
    for flight in scores.flights.iter().filter(|flight| !flight.holes.is_empty()) {
        let longest_s = flight.holes.iter().map(|hole| hole.seconds()).fold(0.0, f64::max);
        writeln!(
            text,
            "Gaps in {} itself: {}, of up to {longest_s:.0} s. --filled writes them out.",
            flight.name,
            flight.holes.len()
        )?;
    }
    report.notes.iter().try_for_each(|note| writeln!(text, "{note}"))?;
    Ok(text)
}

fn describe_direction(text: &mut String, direction: Direction, scores: &DirectionScores) -> std::fmt::Result {
    let (title, errors): (_, fn(&Gap) -> _) = match direction {
        Direction::Telemetry => ("Position RMSE (m)", |gap| gap.position_rmse_m),
        Direction::Commands => ("Stick RMSE", |gap| gap.stick_rmse),
    };
    let mut row = |name: &str, cells: Vec<String>| {
        cells.iter().try_fold(write!(text, "{name:<20}")?, |(), cell| write!(text, "{cell:>9}"))?;
        writeln!(text)
    };
    row(title, scores.gaps.iter().map(|gap| format!("{} s gap", gap.seconds)).collect())?;
    for (name, figures) in Gap::rows(&scores.gaps, errors) {
        row(name, figures.iter().map(|error| format!("{error:.3}")).collect())?;
    }
    row("Inside the 90% band", scores.gaps.iter().map(|gap| percent(Some(gap.inside_band))).collect())?;
    let [corrupted, good] = [scores.rejection.corrupted_rejected, scores.rejection.good_rejected].map(percent);
    writeln!(
        text,
        "\nOn a link that only corrupts, {corrupted} of corrupted packets are rejected, and {good} of good ones."
    )?;
    writeln!(text, "On the link as set: {}", scores.delivery.describe(direction))
}
