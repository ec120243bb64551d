//! ArduPilot's DataFlash container, as binary or as text. This file holds what the two share.

mod binary;
mod message;
mod text;

use std::collections::BTreeMap;

pub use binary::{is_binary, parse_binary};
use message::{Definition, Message, Role};
pub use text::{is_text, parse_text};

use super::ReadError;
use super::clock::{Clock, Tick};
use super::record::{Recorder, Row};

const OLDER_FLIGHT: &str = "the remains of an older flight, which this log was written over";

#[derive(Default)]
struct Parser {
    messages: Vec<Message>,
    by_name: BTreeMap<String, usize>,
    by_id: Vec<Option<usize>>,
    timeline: Timeline,
}

/// Which boot the rows belong to.
#[derive(Default)]
struct Timeline {
    clock: Clock,
    first_time_of_week_ms: Option<f64>,
    /// A log's opening definition was seen since the last timed row, so a new boot may follow.
    reopened: bool,
    in_older_flight: bool,
    /// From FMTU records: the field that tells instances apart, by message id.
    instance_fields: BTreeMap<u8, usize>,
}

impl Parser {
    /// Takes a FMT record. A repeat changes nothing.
    fn define(&mut self, definition: Definition, recorder: &mut Recorder) -> Result<(), ReadError> {
        if definition.name == "FMT" {
            self.timeline.reopened = true;
            if self.timeline.in_older_flight {
                self.timeline.start_boot(recorder)?;
            }
        }
        let known = self.by_name.get(&definition.name).filter(|&&known| self.messages[known].definition == definition);
        let index = known.copied().unwrap_or(self.messages.len());
        self.by_id.resize(256, None);
        self.by_id[usize::from(definition.id)] = Some(index);
        if index == self.messages.len() {
            self.by_name.insert(definition.name.clone(), index);
            self.messages.push(Message::new(definition, recorder)?);
        }
        Ok(())
    }

    #[inline]
    fn index_of(&self, id: u8) -> Option<usize> {
        *self.by_id.get(usize::from(id))?
    }

    /// Tells messages what the FMTU records taken since the last call said of them.
    #[inline]
    fn apply_units(&mut self) {
        while let Some((id, column)) = self.timeline.instance_fields.pop_first() {
            if let Some(index) = self.index_of(id) {
                self.messages[index].mark_instance(column);
            }
        }
    }
}

impl Timeline {
    fn start_boot(&mut self, recorder: &mut Recorder) -> Result<(), ReadError> {
        *self = Self::default();
        recorder.start_session().map(drop)
    }

    /// Takes a row of any message but FMT, or says why it is of no use.
    #[inline]
    fn take(
        &mut self,
        message: &Message,
        row: &impl Row,
        to: &mut Recorder,
    ) -> Result<Option<&'static str>, ReadError> {
        if self.in_older_flight {
            return Ok(Some(OLDER_FLIGHT));
        }
        let Some(kind) = message.kind else { return Ok(None) };
        let own_time_s = message.time.and_then(|source| source.read(row, &mut self.first_time_of_week_ms));
        if let Some(time_s) = own_time_s {
            match self.clock.tick(time_s) {
                Tick::Onward => self.reopened = false,
                Tick::Back { .. } if self.reopened => {
                    self.start_boot(to)?;
                    self.clock.tick(time_s);
                }
                Tick::Back { for_good } => self.in_older_flight = for_good,
            }
        }
        let instance = message.instance.map_or(0, |field| row.number(field) as u8);
        to.push(kind, instance, own_time_s.unwrap_or(self.clock.latest_s()), row)?;
        match message.role {
            Role::Parameter { name, value } => to.recording().set_parameter(row.text(name), row.number(value)),
            Role::Units { id, units } => {
                self.instance_fields.extend(row.text(units).find('#').map(|column| (row.number(id) as u8, column)));
            }
            Role::Data => {}
        }
        Ok(None)
    }
}
