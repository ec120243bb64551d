//! PX4's ULog container.

pub mod csv;
mod formats;
mod framing;

use std::collections::BTreeMap;

use formats::Formats;
use framing::{Framing, HEADER_BYTES};

use super::input::{self, Input};
use super::record::{KindId, Layout, Packed, Recorder, Row};
use super::stale::{Guard, Stamp};
use super::{ReadError, limits};
use crate::flight::EventLevel;

pub const MAGIC: &[u8] = b"ULog\x01\x12\x35";
const FILE_HEADER_BYTES: usize = 16;
/// Where one log follows another, its header passes for a record of this type.
const OPENING: u8 = MAGIC[2];
/// A data record starts with the id of its subscription.
const ID_BYTES: usize = 2;

const MALFORMED: &str = "a malformed record";
const UNSUBSCRIBED: &str = "data of a topic whose definition is lost";

/// Each log in the file is a session.
pub fn parse(input: &mut Input, recorder: &mut Recorder) -> Result<(), ReadError> {
    // They share one budget for laying out definitions.
    let mut formats = Formats::default();
    for _ in 0..limits::FLIGHTS {
        recorder.start_session()?;
        let mut parser = Parser { start: input.offset(), formats, ..Parser::default() };
        parse_log(&mut parser, input, recorder)?;
        if input.peek(FILE_HEADER_BYTES).is_empty() {
            return Ok(());
        }
        formats = parser.formats;
    }
    Err(ReadError::PastLimit { limit: limits::FLIGHTS as u64, of: "flights" })
}

/// Reads up to the end of the file, or to the header of another log.
fn parse_log(parser: &mut Parser, input: &mut Input, recorder: &mut Recorder) -> Result<(), ReadError> {
    let mut guard = Guard::default();
    input.advance(FILE_HEADER_BYTES);
    while let Some(size) = guard.next(input, |input| parser.frame(input)) {
        let record = input.peek(size);
        if record[2] == OPENING {
            break;
        }
        match parser.record(record[2], &record[HEADER_BYTES..], recorder)? {
            None => input.advance(size),
            Some(reason) => input.discard(size, reason),
        }
    }
    if parser.dropouts > 0 {
        let seconds = parser.dropped_ms as f64 / 1e3;
        let how_often = if parser.dropouts == 1 { "once".into() } else { format!("{} times", parser.dropouts) };
        recorder.note(format!("The logger fell behind {how_often} and left out {seconds:.2} s in all."));
    }
    Ok(())
}

#[derive(Default)]
struct Parser {
    /// The offset of the log in its file.
    start: u64,
    framing: Framing,
    formats: Formats,
    topics: Vec<Topic>,
    topics_by_name: BTreeMap<String, usize>,
    /// The topic and instance of each message id.
    subscriptions: Vec<Option<(usize, u8)>>,
    latest_s: f64,
    dropouts: u64,
    dropped_ms: u64,
}

struct Topic {
    layout: Layout,
    /// Its kind and its `timestamp` field. A topic without one is passed over.
    timed: Option<(KindId, usize)>,
}

impl Parser {
    /// Moves to the next whole record.
    #[inline]
    fn frame(&self, input: &mut Input) -> Option<(usize, Stamp)> {
        let size = self.framing.next(input)?;
        let topic = |id| Some(&self.topics[self.subscriptions.get(usize::from(u16::from_le_bytes(id)))?.as_ref()?.0]);
        let stamp = match input.peek(size)[2..] {
            [b'D', low, high, ref bytes @ ..] => match topic([low, high]) {
                Some(Topic { layout, timed: Some((_, field)) }) => {
                    Stamp::at(Packed { layout, bytes }.number(*field) / 1e6)
                }
                _ => Stamp::None,
            },
            [b'A', _, low, high, ..] if topic([low, high]).is_some() => Stamp::Redefinition,
            [OPENING, ..] => Stamp::Opening,
            _ => Stamp::None,
        };
        Some((size, stamp))
    }

    /// Takes one record, or says why it is of no use.
    ///
    /// The kinds are data, a subscription, flags, a format, information, a parameter, long information, two of text,
    /// and a dropout.
    #[inline]
    fn record(&mut self, kind: u8, payload: &[u8], recorder: &mut Recorder) -> Result<Option<&'static str>, ReadError> {
        let understood = match (kind, payload) {
            (b'D', &[low, high, ref bytes @ ..]) => {
                let id = usize::from(u16::from_le_bytes([low, high]));
                let Some(&Some((topic, instance))) = self.subscriptions.get(id) else { return Ok(Some(UNSUBSCRIBED)) };
                if let Topic { layout, timed: Some((kind, timestamp)) } = &self.topics[topic] {
                    let row = Packed { layout, bytes };
                    self.latest_s = row.number(*timestamp) / 1e6;
                    recorder.push(*kind, instance, self.latest_s, &row)?;
                }
                Some(())
            }
            (b'A', &[instance, low, high, ref name @ ..]) => {
                self.subscribe(u16::from_le_bytes([low, high]), instance, &input::text(name), recorder)?
            }
            (b'B', _) => return self.flags(payload).map(|()| None),
            (b'F', _) => input::text(payload).split_once(':').map(|(name, members)| {
                if self.formats.define(name, members) {
                    self.topics_by_name.remove(name);
                }
            }),
            (b'I', _) => keyed(payload).map(|(kind, name, value)| {
                let number = formats::scalar(kind).filter(|_| kind != "char").and_then(|scalar| scalar.read(value));
                recorder.recording().set_info(name, number.map_or_else(|| input::text(value), |n| n.to_string()));
            }),
            (b'P', _) => keyed(payload).and_then(|(kind, name, value)| {
                recorder.recording().set_parameter(self.latest_s, name.into(), formats::scalar(kind)?.read(value)?);
                Some(())
            }),
            (b'M', [continued, rest @ ..]) => keyed(rest).map(|(_, name, value)| {
                if name == "hardfault_plain" && *continued == 0 {
                    let text = format!("The autopilot crashed and left a dump. {}", input::text(value));
                    recorder.recording().say(self.latest_s, EventLevel::Error, text);
                }
            }),
            (b'L', [level, rest @ ..]) | (b'C', [level, _, _, rest @ ..]) => {
                rest.split_first_chunk().map(|(time_us, text)| {
                    let time_s = u64::from_le_bytes(*time_us) as f64 / 1e6;
                    recorder.recording().say(time_s, syslog_level(level & 7), input::text(text));
                })
            }
            (b'O', &[low, high]) => {
                self.dropouts += 1;
                self.dropped_ms += u64::from(u16::from_le_bytes([low, high]));
                Some(())
            }
            _ => Some(()),
        };
        Ok(understood.is_none().then_some(MALFORMED))
    }

    fn flags(&mut self, payload: &[u8]) -> Result<(), ReadError> {
        const DATA_APPENDED: u64 = 1;
        let words: Vec<u64> = payload.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
        // The flags are only ever the first record.
        let (&[_, incompatible, first, second, third, ..], true) = (&words[..], self.topics.is_empty()) else {
            return Ok(());
        };
        if incompatible & !DATA_APPENDED != 0 {
            return Err(ReadError::NewerUlog);
        }
        if incompatible == DATA_APPENDED {
            self.framing.restarts = [first, second, third].map(|offset| offset.saturating_add(self.start)).into();
        }
        Ok(())
    }

    fn subscribe(
        &mut self,
        id: u16,
        instance: u8,
        name: &str,
        recorder: &mut Recorder,
    ) -> Result<Option<()>, ReadError> {
        if !self.topics_by_name.contains_key(name) {
            let Some(layout) = self.formats.layout(name) else { return Ok(None) };
            let timed = match layout.position("timestamp") {
                Some(timestamp) => Some((recorder.declare(name, layout.fields.clone())?, timestamp)),
                None => None,
            };
            self.topics_by_name.insert(name.into(), self.topics.len());
            self.topics.push(Topic { layout, timed });
        }
        let topic = self.topics_by_name[name];
        let layout = &self.topics[topic].layout;
        self.framing.expect(id, ID_BYTES + layout.unpadded_size()..=ID_BYTES + layout.size);
        self.subscriptions.resize(self.subscriptions.len().max(usize::from(id) + 1), None);
        self.subscriptions[usize::from(id)] = Some((topic, instance));
        Ok(Some(()))
    }
}

/// The type, name and value of an entry that starts with the length of its key.
fn keyed(payload: &[u8]) -> Option<(&str, &str, &[u8])> {
    let (&key_bytes, rest) = payload.split_first()?;
    let (key, value) = rest.split_at_checked(key_bytes.into())?;
    let (kind, _, name) = formats::parse_member(str::from_utf8(key).ok()?)?;
    Some((kind, name, value))
}

/// The scale from 0 (emergency) to 7 (debug) that ULog and MAVLink share.
pub fn syslog_level(level: u8) -> EventLevel {
    match level {
        0..=3 => EventLevel::Error,
        4 => EventLevel::Warning,
        _ => EventLevel::Info,
    }
}
