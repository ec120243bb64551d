//! What a DJI aircraft and its app said: the columns of messages, and the flags that are raised with no message.

use csv::ByteRecord;

use crate::flight::EventLevel::{self, Error, Failsafe, Info, Warning};
use crate::log::csv::table::cell_of;
use crate::log::csv::target::plain;
use crate::log::draft::{Kinds, level_by_words};
use crate::log::record::Recording;

/// The app gives its messages no severity, and its "warnings" are mostly about airspace, wind and the picture.
const KINDS: &Kinds = &[
    (Error, "compass error|compass*abnormal|yaw error|magnetic fi*interference|imu*error|imu*exception"),
    // Motors at their limit for a moment, as in any fast flight.
    (Warning, "not enough force|max power load|max motor speed"),
    (Error, "motor*error|motor*blocked|motor*obstructed|motor*stall|esc*error|propeller*fell|propeller*detached"),
    (Error, "barometer*error|barometer*dead|navigation system error|battery*error|cell*damaged|cell*broken"),
    (Failsafe, "rc signal lost|remote control*signal lost|critical*battery*landing|critical*power*landing"),
    (Failsafe, "low battery*returning|failsafe"),
    (Warning, "low battery|low power|low voltage|interference|mismatch|signal*weak|weak*signal|wind|downlink lost"),
    (Warning, "signal lost|disconnected|error|fail|stuck|overload|overheat|not functioning|abnormal|atti mode"),
];

/// The ends of the names of flags, as [`plain`] leaves them, and what each means while it is set.
const FLAGS: [(&str, EventLevel, &str); 7] = [
    ("compasserror", Error, "Compass error"),
    ("barometerdeadinair", Error, "The barometer stopped in the air"),
    ("motorblocked", Error, "A motor is blocked"),
    ("propellercatapult", Error, "A propeller came off"),
    ("notenoughforce", Warning, "Not enough force: the motors are at their limit"),
    ("acceletoroverrange", Warning, "The accelerometer is over its range"),
    ("isvibrating", Warning, "The aircraft is vibrating"),
];

/// Why the aircraft went home or landed by itself.
const ACTIONS: &Kinds = &[(Failsafe, "outofcontrol|disconnected|power|voltage|battery|protect|motor*block|imu*error")];

/// Why it does not fly on GNSS.
const CAUSES: &Kinds = &[(Error, "compass|yaw"), (Warning, "match|error")];

#[derive(Clone, Copy)]
enum Holds {
    Messages,
    Flag(EventLevel, &'static str),
    /// A state by name: what it is called, and the names that are worth telling.
    State(&'static str, &'static Kinds),
}

/// The columns that say something, each with its cell in the last row.
#[derive(Default)]
pub struct Said(Vec<(usize, Holds, Vec<u8>)>);

impl Said {
    pub fn new(names: &[String]) -> Self {
        const MESSAGES: [&str; 7] =
            ["message", "appmessage", "apptip", "appwarning", "apptiptip", "appwarnwarn", "appserwarnwarn"];
        let holds = |name: &str| match FLAGS.iter().find(|flag| name.ends_with(flag.0)) {
            Some(&(_, level, text)) => Some(Holds::Flag(level, text)),
            None if name.ends_with("flightaction") => Some(Holds::State("Automatic action", ACTIONS)),
            None if name.ends_with("nongpscause") => Some(Holds::State("GNSS not used", CAUSES)),
            None => MESSAGES.contains(&name).then_some(Holds::Messages),
        };
        Self((0..).zip(names).filter_map(|(column, name)| Some((column, holds(&plain(name))?, Vec::new()))).collect())
    }

    /// Exports repeat a message or a flag on every row while it holds.
    pub fn take(&mut self, row: &ByteRecord, time_s: f64, to: &mut Recording) {
        for (column, holds, last) in &mut self.0 {
            let cell = cell_of(row, *column);
            if cell == last {
                continue;
            }
            let (text, before) = (String::from_utf8_lossy(cell), String::from_utf8_lossy(last));
            match *holds {
                Holds::Messages => {
                    for message in messages(&text).filter(|message| !messages(&before).any(|old| old == *message)) {
                        to.say(time_s, level_by_words(message, KINDS).unwrap_or(Info), message.into());
                    }
                }
                Holds::Flag(level, meaning) if text == "1" || text.eq_ignore_ascii_case("true") => {
                    to.say(time_s, level, meaning.into())
                }
                Holds::Flag(..) => {}
                Holds::State(name, kinds) => {
                    if let Some(level) = level_by_words(&text, kinds) {
                        to.say(time_s, level, format!("{name}: {text}"));
                    }
                }
            }
            cell.clone_into(last);
        }
    }
}

/// A cell holds all the messages that show at once, after a semicolon or after a code in brackets.
fn messages(cell: &str) -> impl Iterator<Item = &str> {
    const MOST: usize = 16;
    let pieces = cell.split(';').flat_map(|piece| piece.split_inclusive("). "));
    pieces.map(|piece| without_title(piece.trim().trim_end_matches('.'))).filter(|piece| !piece.is_empty()).take(MOST)
}

/// Airdata puts a title before a message, which mostly starts with the same words.
fn without_title(message: &str) -> &str {
    const MOST_WORDS: usize = 8;
    let mut splits = message.match_indices(' ').take(MOST_WORDS).map(|(at, _)| (&message[..at], &message[at + 1..]));
    splits.find(|(title, rest)| rest.starts_with(title)).map_or(message, |(_, rest)| rest)
}
