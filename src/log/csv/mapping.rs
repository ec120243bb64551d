//! Which column of a CSV is which channel: the form that users confirm, and the form that the reader runs.

use std::io::{BufReader, Read};

use serde::{Deserialize, Serialize};

use super::survey::Survey;
use super::table::Head;
use super::target::{Target, Unit};
use crate::flight::Context;
use crate::log::{ReadError, decoded};

const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Mapping {
    pub version: u32,
    /// Columns that are not listed are ignored. With none listed, reading a CSV gives its [`Proposal`].
    pub columns: Vec<MappedColumn>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MappedColumn {
    /// As in the header. A second column of the same name is `name #2`.
    pub column: String,
    /// A [`TargetChoice::channel`], or any column name of Lapwing's own CSV.
    pub channel: String,
    /// One of the channel's [`TargetChoice::units`], if it has any.
    #[serde(default)]
    pub unit: String,
    /// The axis points the other way from forward-right-down or north-east-down, or a flag is inverted.
    #[serde(default)]
    pub reversed: bool,
}

/// How Lapwing would read a CSV, for the user to confirm or correct.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    /// Why it must be confirmed, in clauses. With none, the CSV is read in this way unasked.
    pub doubts: Vec<String>,
    pub columns: Vec<ColumnSample>,
    pub targets: Vec<TargetChoice>,
    /// The best guess.
    pub mapping: Mapping,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSample {
    pub name: String,
    pub values: Vec<String>,
    /// Over the whole file, such as "-35.21 to 31.6". Empty for a column of text.
    pub range: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetChoice {
    pub channel: String,
    pub units: Vec<String>,
}

/// One column's part in the flight.
#[derive(Clone, Copy, PartialEq)]
pub struct Binding {
    pub column: usize,
    pub target: Target,
    pub unit: Option<Unit>,
    pub reversed: bool,
}

impl Binding {
    /// A cell's value in the engine's units and axes.
    #[inline]
    pub fn convert(&self, value: f64) -> f64 {
        match (self.reversed, self.target) {
            (true, Target::Context(Context::Airborne | Context::Armed)) => 1.0 - value,
            (reversed, _) => self.unit.map_or(value, |unit| value * unit.factor) * if reversed { -1.0 } else { 1.0 },
        }
    }
}

impl Mapping {
    pub const EMPTY: Self = Self { version: VERSION, columns: Vec::new() };

    /// Reads a mapping file.
    pub fn from_json(file: impl Read) -> serde_json::Result<Self> {
        const MOST_BYTES: u64 = 4 << 20;
        serde_json::from_reader(BufReader::new(decoded(&mut file.take(MOST_BYTES))))
    }

    pub(super) fn bind(&self, head: &Head) -> Result<Vec<Binding>, ReadError> {
        let wrong = ReadError::Mapping;
        if self.version != VERSION {
            return Err(wrong(format!("is of version {}, and this Lapwing reads version {VERSION}", self.version)));
        }
        let mut bindings: Vec<Binding> = Vec::new();
        for MappedColumn { column: name, channel, unit: given, reversed } in &self.columns {
            let exact = head.names.iter().position(|known| known == name);
            let column = exact.or_else(|| head.names.iter().position(|known| known.eq_ignore_ascii_case(name.trim())));
            let column = column.ok_or_else(|| wrong(format!("names a column {name:?} that the file does not have")))?;
            let target =
                Target::from_name(channel).ok_or_else(|| wrong(format!("names an unknown channel {channel:?}")))?;
            let unit = target.unit(given);
            if unit.is_none() && !target.units().is_empty() {
                let instead = if given.is_empty() { String::new() } else { format!(", not {given:?}") };
                return Err(wrong(format!(
                    "must give {name:?} one of the units {}{instead}",
                    symbols(target).join(", ")
                )));
            }
            if bindings.iter().any(|binding| binding.target == target) {
                return Err(wrong(format!("has two columns for {target}")));
            }
            bindings.push(Binding { column, target, unit, reversed: *reversed });
        }
        match bindings.iter().any(|binding| binding.target == Target::TIME) {
            true => Ok(bindings),
            false => Err(wrong("has no column for the channel \"time\"".into())),
        }
    }
}

/// The error that asks the user to confirm these bindings.
pub fn ask(head: &Head, survey: &Survey, bindings: &[Binding], doubts: Vec<String>) -> ReadError {
    const EXAMPLES: usize = 3;
    let sample = |(column, name): (usize, &String)| ColumnSample {
        name: name.clone(),
        range: survey.columns[column].range(),
        values: head
            .cells(column)
            .into_iter()
            .take(EXAMPLES)
            .map(|cell| String::from_utf8_lossy(cell).into_owned())
            .collect(),
    };
    let mapped = |binding: &Binding| MappedColumn {
        column: head.names[binding.column].clone(),
        channel: binding.target.to_string(),
        unit: binding.unit.map_or("", |unit| unit.symbol).into(),
        reversed: binding.reversed,
    };
    let mut targets: Vec<Target> = Target::choices().collect();
    targets
        .extend(bindings.iter().map(|it| it.target).filter(|&target| Target::choices().all(|known| known != target)));
    ReadError::NeedsMapping(Box::new(Proposal {
        doubts,
        columns: head.names.iter().enumerate().map(sample).collect(),
        targets: targets.into_iter().map(|it| TargetChoice { channel: it.to_string(), units: symbols(it) }).collect(),
        mapping: Mapping { version: VERSION, columns: bindings.iter().map(mapped).collect() },
    }))
}

fn symbols(target: Target) -> Vec<String> {
    target.units().iter().map(|unit| unit.symbol.into()).collect()
}
