//! MAVLink telemetry as ground stations record it. Each boot of each vehicle is a session.

mod frame;
mod vehicle;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use frame::{Definition, Dictionary, Fault, Frame, WINDOW_BYTES};
use vehicle::Vehicle;

use super::ReadError;
use super::input::{CUT_SHORT, Input};
use super::mavlink::{PX4, airframe_of};
use super::record::{KindId, Layout, Packed, Recorder, Row};

/// Messages whose `time_boot_ms` is the moment at which they were sent.
const CLOCKS: [&str; 6] =
    ["ATTITUDE", "SYSTEM_TIME", "SCALED_IMU", "SCALED_IMU2", "SCALED_PRESSURE", "LOCAL_POSITION_NED"];
/// Messages that several devices share, told apart by `id` or `port`.
const SHARED: [&str; 5] = ["RAW_IMU", "HIGHRES_IMU", "SERVO_OUTPUT_RAW", "RC_CHANNELS_RAW", "BATTERY_STATUS"];
const AUTOPILOT_COMPONENT: u8 = 1;

/// Whether a checked frame starts the file, or a few are near its start.
pub fn is_tlog(head: &[u8]) -> bool {
    const CONVINCING: usize = 3;
    let mut starts = memchr::memchr2_iter(0xFD, 0xFE, head).filter_map(|magic| magic.checked_sub(8)).peekable();
    starts.peek().is_some() && {
        let dictionary = Dictionary::new();
        let mut verified = starts.filter(|&start| dictionary.verifies(&head[start..]));
        verified.next().is_some_and(|first| first == 0 || verified.nth(CONVINCING - 2).is_some())
    }
}

pub fn parse(input: &mut Input, recorder: &mut Recorder) -> Result<(), ReadError> {
    let dictionary = Dictionary::new();
    let (mut messages, mut vehicles) = (BTreeMap::new(), BTreeMap::new());
    loop {
        let bytes = input.peek(WINDOW_BYTES);
        let available = bytes.len();
        match dictionary.frame(bytes) {
            _ if available == 0 => return Ok(()),
            Ok(frame) => {
                if let Some(definition) = dictionary.get(frame.id).filter(|_| frame.is_verified) {
                    let message = match messages.entry(frame.id) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => new.insert(Message::new(definition, recorder)?),
                    };
                    take(&frame, message, &mut vehicles, recorder)?;
                }
                let size = frame.size;
                input.advance(size);
            }
            Err(Fault::Cut) if !(1..available).any(|at| dictionary.verifies(&bytes[at..])) => {
                input.discard(available, CUT_SHORT)
            }
            Err(_) => input.resynchronise(|input| dictionary.verifies(input.peek(WINDOW_BYTES))),
        }
    }
}

struct Message {
    name: &'static str,
    kind: KindId,
    layout: Layout,
    /// Its time field, and that field's ticks in a second.
    time: Option<(usize, f64)>,
    sets_clock: bool,
    instance: Option<usize>,
}

impl Message {
    fn new(definition: &Definition, recorder: &mut Recorder) -> Result<Self, ReadError> {
        let (name, layout) = (definition.name, definition.layout());
        let time = layout.position("time_boot_ms").zip(Some(1e3)).or(layout.position("time_usec").zip(Some(1e6)));
        let instance = layout.position("id").or(layout.position("port")).filter(|_| SHARED.contains(&name));
        let kind = recorder.declare(name, layout.fields.clone())?;
        Ok(Self { name, kind, layout, time, sets_clock: CLOCKS.contains(&name), instance })
    }
}

fn take(
    frame: &Frame,
    message: &Message,
    vehicles: &mut BTreeMap<u8, Vehicle>,
    to: &mut Recorder,
) -> Result<(), ReadError> {
    let mut bytes = [0; 255];
    bytes[..frame.payload.len()].copy_from_slice(frame.payload);
    let row = Packed { layout: &message.layout, bytes: &bytes };
    let number = |name| message.layout.position(name).map_or(f64::NAN, |field| row.number(field));
    let is_heartbeat = frame.id == 0;
    let vehicle = match vehicles.entry(frame.system) {
        Entry::Occupied(known) => known.into_mut(),
        // Ground stations, radios, gimbals and cameras speak on the same link.
        Entry::Vacant(new) => match is_heartbeat {
            true if airframe_of(number("type") as u8).is_none() || number("autopilot") == 8.0 => return Ok(()),
            false
                if frame.component != AUTOPILOT_COMPONENT
                    || message.time.is_none()
                    || message.name == "SYSTEM_TIME" =>
            {
                return Ok(());
            }
            _ => new.insert(Vehicle::new(frame.component, to.start_session()?, frame.received_us)),
        },
    };
    if frame.component != vehicle.component {
        return Ok(());
    }
    to.resume_session(vehicle.session);
    let own_s = message.time.map(|(field, ticks)| row.number(field) / ticks);
    let starts_clock = !vehicle.has_clock() && own_s.is_some_and(|own_s| own_s < 1e6);
    if let Some(own_s) = own_s.filter(|&own_s| message.sets_clock || (starts_clock && own_s > 0.0))
        && vehicle.set_clock(own_s, frame.received_us)
    {
        // Ground stations fetch the parameters once for all boots.
        let parameters = to.recording().parameters.clone();
        vehicle.session = to.start_session()?;
        to.recording().parameters = parameters;
    }
    if is_heartbeat {
        vehicle.is_px4 = number("autopilot") == PX4;
    } else if message.name == "PARAM_VALUE" {
        const REAL32: f64 = 9.0;
        // PX4 sends an integer's own bytes in place of a float.
        let as_integer = f64::from(i32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]));
        let value = if vehicle.is_px4 && number("param_type") != REAL32 { as_integer } else { number("param_value") };
        let name = message.layout.position("param_id").map(|field| row.text(field));
        to.recording().set_parameter(name.unwrap_or_default(), value);
    }
    let instance = message.instance.map_or(0, |field| row.number(field) as u8);
    to.push(message.kind, instance, vehicle.time_s(own_s, frame.received_us), &row)
}
