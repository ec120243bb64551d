//! Simulated flights through a predictor: for test vectors, and to measure what int8 costs.

use crate::export::Loss;
use crate::export::vectors::{Op, Script, tidy};
use crate::learn::sequence::MAX_LAYERS;
use crate::link::Track;
use crate::link::score::TOLERANCE;
use crate::onboard::link::predictor::{Forecast, Model, Predictor};
use crate::onboard::link::receiver::{Gate, Receiver};
use crate::onboard::link::sequence::MAX_UNITS;
use crate::onboard::link::{Direction, Packet};
use crate::sim::{Scenario, fly};

const STATE: usize = 2 * MAX_LAYERS * MAX_UNITS;
const SIMULATED_S: f64 = 180.0;
/// Training simulates other vehicles.
pub const VECTOR_SEED: u64 = 1;
const MEASURED_SEEDS: std::ops::Range<u64> = 1..6;

// What happens to which packets of the vectors. The last of the shifts lasts, so the receiver must lock on again.
const PACKETS: usize = 48;
const LOST: [usize; 6] = [0, 9, 14, 15, 16, 17];
const NOT_A_NUMBER: usize = 21;
const SPIKE: usize = 26;
const SHIFT_STARTS: usize = 36;
/// In the gate's margins.
const SHIFT: f32 = 5.0;

/// One simulated flight's packets.
pub fn packets(direction: Direction, period_s: u32, seed: u64) -> Vec<Packet> {
    let flight = fly(&Scenario { seed, seconds: SIMULATED_S, ..Scenario::default() }).flight;
    let mut track = Track::telemetry(&flight, period_s).into_iter().flatten().next();
    if direction == Direction::Commands {
        track = track.and_then(|telemetry| telemetry.commands_of(&flight, period_s));
    }
    let packets = track.into_iter().flat_map(|track| track.stream(period_s, 0).packets);
    packets.flatten().map(|packet| packet.map(tidy)).collect()
}

pub fn record(model: Model, period_s: u32, script: &mut Script) {
    let gate = Gate::standard(model.direction);
    let (mut receiver, mut sender) = (Receiver::<STATE>::new(model, gate), Predictor::<STATE>::new(model));
    script.add(0, Op::StartLink, model.direction as usize, &[]);
    for (number, sent) in packets(model.direction, period_s, VECTOR_SEED).into_iter().take(PACKETS).enumerate() {
        let mut heard = sent;
        match number {
            NOT_A_NUMBER => heard[1] = f32::NAN,
            SPIKE | SHIFT_STARTS.. => heard[0] += SHIFT * gate.margins[0],
            _ => {}
        }
        let heard = (!LOST.contains(&number)).then_some(&heard);
        script.add(0, Op::Tick, 0, heard.map_or(&[], |packet| packet));
        script.add(0, Op::ExpectFate, receiver.tick(heard) as usize, &[]);
        let later = number % 3;
        let numbers = |Forecast { value, low, high, ended }| [&value[..], &low, &high, &[ended]].concat();
        script.add(0, Op::ExpectForecast, later, &receiver.forecast(later as u32).map(numbers).unwrap_or_default());
        if model.direction == Direction::Telemetry {
            let values = [&sent[..], &[TOLERANCE.metres, TOLERANCE.radians]].concat();
            script.add(0, Op::Offer, sender.offer(&sent, TOLERANCE).into(), &values);
        }
    }
}

/// Of forecasts one period ahead.
struct Errors {
    /// Each channel's mean squared error.
    squares: Packet,
    /// The share of values inside the band.
    inside: f32,
}

fn errors(model: Model, flights: &[Vec<Packet>]) -> Errors {
    let (mut squares, mut inside, mut count) = (Packet::default(), 0, 0);
    for flight in flights {
        let mut predictor = Predictor::<STATE>::new(model);
        for packet in flight {
            if let Some(forecast) = predictor.forecast() {
                let errors = model.direction.difference(packet, &forecast.value);
                squares.iter_mut().zip(errors).for_each(|(sum, error)| *sum += error * error);
                inside += forecast.covers(packet, model.direction);
                count += 1;
            }
            predictor.receive(packet);
        }
    }
    Errors {
        squares: squares.map(|sum| sum / count as f32),
        inside: inside as f32 / (count * model.direction.channels()) as f32,
    }
}

pub fn losses(exact: Model, int8: Model, period_s: u32) -> Vec<Loss> {
    let flights: Vec<_> = MEASURED_SEEDS.map(|seed| packets(exact.direction, period_s, seed)).collect();
    let [exact_errors, int8_errors] = [exact, int8].map(|model| errors(model, &flights));
    let loss = |measure: &str, of: fn(&Errors) -> f32| Loss {
        measure: measure.into(),
        exact: of(&exact_errors),
        int8: of(&int8_errors),
    };
    match exact.direction {
        Direction::Telemetry => vec![
            loss("Position RMSE (m)", |it| it.squares[..3].iter().sum::<f32>().sqrt()),
            loss("Attitude RMSE (°)", |it| (it.squares[3..].iter().sum::<f32>() / 3.0).sqrt().to_degrees()),
            loss("Inside the 90% band (%)", |it| 100.0 * it.inside),
        ],
        Direction::Commands => {
            vec![loss("Stick RMSE (share of full)", |it| (it.squares.iter().sum::<f32>() / 4.0).sqrt())]
        }
    }
}
