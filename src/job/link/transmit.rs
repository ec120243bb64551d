//! Using a trained model on test flights.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::TestFlight;
use crate::job::{JobError, Task};
use crate::learn::{LearnError, require};
use crate::link::LinkModel;
use crate::link::replay::{Impairment, Replay};
use crate::log::LogFile;
use crate::progress::{OnProgress, Progress};

/// Sends one flight through a link, both ways. It takes no files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transmit {
    pub model: LinkModel,
    pub flight: TestFlight,
    pub impairment: Impairment,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transmitted {
    pub telemetry: Replay,
    pub commands: Option<Replay>,
}

impl Task for Transmit {
    type Output = Transmitted;

    fn run(&self, _files: &[&dyn LogFile], _progress: OnProgress) -> Result<Transmitted, JobError> {
        check(&self.model, &self.flight)?;
        self.impairment.check()?;
        // The two directions fail at different moments.
        let upward = Impairment { seed: !self.impairment.seed, ..self.impairment };
        let commands = self.model.commands.as_ref().zip(self.flight.commands.as_ref());
        Ok(Transmitted {
            telemetry: Replay::run(&self.model.telemetry, &self.flight.telemetry, &self.impairment),
            commands: commands.map(|(forecaster, stream)| Replay::run(forecaster, stream, &upward)),
        })
    }
}

/// Writes telemetry as CSV, a row each period, with the logs' own holes filled by the forecast and its band.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fill {
    pub model: LinkModel,
    pub flights: Vec<TestFlight>,
}

impl Task for Fill {
    type Output = String;

    fn run(&self, _files: &[&dyn LogFile], progress: OnProgress) -> Result<String, JobError> {
        const COLUMNS: [&str; 6] = ["north_m", "east_m", "height_m", "roll_rad", "pitch_rad", "yaw_rad"];
        let mut text = String::from("flight,time_s,filled");
        for end in ["", "_low", "_high"] {
            COLUMNS.iter().try_for_each(|name| write!(text, ",{name}{end}"))?;
        }
        for (index, flight) in self.flights.iter().enumerate() {
            check(&self.model, flight)?;
            progress(Progress::new("Filling gaps", index as f32 / self.flights.len() as f32));
            for tick in Replay::run(&self.model.telemetry, &flight.telemetry, &Impairment::NONE).ticks {
                let band = tick.band.filter(|_| tick.truth.is_none());
                let time_s = (tick.time_s * 1e3).round() / 1e3;
                write!(text, "\n{},{time_s:?},{}", index + 1, u8::from(tick.truth.is_none()))?;
                for packet in [tick.truth.or(tick.shown), band.map(|band| band[0]), band.map(|band| band[1])] {
                    match packet {
                        Some(values) => values.iter().try_for_each(|value| write!(text, ",{value:?}"))?,
                        None => text += &",".repeat(COLUMNS.len()),
                    }
                }
            }
        }
        Ok(text + "\n")
    }
}

fn check(model: &LinkModel, flight: &TestFlight) -> Result<(), LearnError> {
    model.check()?;
    let mut streams = [&flight.telemetry].into_iter().chain(&flight.commands);
    require(streams.all(|stream| stream.period_s == model.telemetry.params.period_s), "period", "the model's own")
}
