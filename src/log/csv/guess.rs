//! Mapping a CSV that came without a mapping, and saying what is in doubt.

use super::fit::{Basis, Fit, Misfit, POINTS_UP};
use super::mapping::Binding;
use super::names::{self, Match, Stated};
use super::survey::Survey;
use super::table::Head;
use super::target::{CLOCK, DAYS, Other, TIME, Target, Unit, plain};
use super::{cell, notes};
use crate::flight::statistics::median;
use crate::flight::{Channel, Context, Sensor};

/// Times between rows that a flight log can have.
const PLAUSIBLE_STEP_S: std::ops::RangeInclusive<f64> = 2e-4..=2.0;

/// From 2009 to 2064, in days since 1900.
const SPREADSHEET_DATES: std::ops::Range<f64> = 40_000.0..60_000.0;

#[derive(Default)]
pub struct Guess {
    pub bindings: Vec<Binding>,
    pub time_doubt: Option<String>,
    pub doubts: Vec<String>,
    /// How columns of other names than Lapwing's were read.
    pub readings: Vec<String>,
    /// The columns whose unit is in doubt.
    unsure: Vec<usize>,
    /// The columns whose header gives their unit.
    stated: Vec<usize>,
}

pub fn is_written_by_lapwing(head: &Head) -> bool {
    let column = head.names.iter().position(|name| name.eq_ignore_ascii_case(notes::COLUMN));
    column.is_some_and(|column| {
        head.cells(column).into_iter().any(|cell| cell.eq_ignore_ascii_case(notes::VERSION.as_bytes()))
    })
}

/// Going by the header and the first rows, which is all that is known before the table is read.
pub fn at_first_sight(head: &Head) -> Guess {
    by_name(head, &|column| head.numbers(column).into_iter().map(f64::abs).fold(0.0, f64::max))
}

/// Going by whole columns. Many a log starts with minutes of zeros on the ground.
pub fn on_the_whole(head: &Head, survey: &Survey) -> Guess {
    let mut guess = by_name(head, &|column| survey.columns[column].peak());
    guess.fit_units(head, survey);
    if (Fit { head, survey, bindings: &guess.bindings }).points_up() {
        guess.doubts.push(POINTS_UP.into());
        for binding in &mut guess.bindings {
            binding.reversed = matches!(binding.target, Target::Channel(channel, _)
                if channel.sensor() <= Sensor::Mag && channel.axis() > 0);
        }
    }
    guess
}

fn by_name(head: &Head, size_of: &dyn Fn(usize) -> f64) -> Guess {
    let found = head.names.iter().enumerate().filter_map(|(column, name)| Some((column, names::find(name)?)));
    let (times, mut others): (Vec<_>, Vec<_>) = found.partition(|(_, found)| found.target == Target::TIME);
    let mut guess = Guess::default();
    guess.time(head, &times);
    // Lapwing's names imply its units only in a file that shows that it follows Lapwing's CSV.
    let has_own_time = times.iter().any(|(column, _)| plain(&head.names[*column]) == "times");
    let is_distinctive =
        |found: &Match| found.is_own && matches!(found.target.stream(), Some((Sensor::Baro | Sensor::Gnss, _)));
    let has_own = |sensor| others.iter().any(|(_, found)| found.is_own && found.target.stream() == Some((sensor, 0)));
    let is_certain = has_own_time || is_written_by_lapwing(head);
    let follows_own = is_certain
        || others.iter().any(|(_, found)| is_distinctive(found))
        || (has_own(Sensor::Attitude) && has_own(Sensor::Gyro));
    if !is_certain && follows_own && others.iter().any(|(_, found)| found.is_own && found.unit == Stated::Nothing) {
        guess.readings.push("Lapwing's own names as SI units, radians and gauss".into());
    }
    let has_place = others.iter().any(|(_, found)| found.target == Target::Other(Other::Latitude));
    let has_height = others.iter().any(|(_, found)| matches!(found.target.stream(), Some((Sensor::Baro, 0))));
    tiny_sort::stable::sort_by_key(&mut others, |(_, found)| !found.is_own);
    for (column, mut found) in others {
        match found.target {
            Target::Other(Other::Altitude) if !has_place && has_height => continue,
            Target::Other(Other::Altitude) if !has_place => found.target = Target::Channel(Channel::BaroHeight, 0),
            Target::Context(Context::Mode) if head.holds_words(column) => {
                found.target = Target::Other(Other::ModeName);
            }
            _ => {}
        }
        guess.column(head, column, found, follows_own, size_of(column));
    }
    let unsure: Vec<String> = guess.unsure.iter().map(|&column| format!("{:?}", head.names[column])).collect();
    if !unsure.is_empty() {
        guess.doubts.insert(0, format!("the unit of {} is not stated or not known", listed(&unsure)));
    }
    if guess.bindings.iter().all(|binding| binding.target.stream().is_none()) && !is_written_by_lapwing(head) {
        guess.doubts.push("no column's name is that of a sensor".into());
    }
    guess
}

impl Guess {
    fn time(&mut self, head: &Head, candidates: &[(usize, Match)]) {
        let unit_of = |&(column, found): &(usize, Match)| match found.unit {
            _ if head.cells(column).into_iter().any(|cell| cell::clock(cell).is_some()) => vec![CLOCK],
            _ if head.holds_words(column) => Vec::new(),
            Stated::Unit(unit) if unit != CLOCK => vec![unit],
            _ => plausible_time_units(head, column),
        };
        let mut readable: Vec<_> = candidates.iter().map(|candidate| (candidate.0, unit_of(candidate))).collect();
        // A count is finer than a wall clock, which spreadsheets cut short.
        tiny_sort::stable::sort_by_key(&mut readable, |(_, units)| (units.len() != 1, units[..] == [CLOCK]));
        let (column, units) = readable.into_iter().next().unwrap_or_else(|| (0, plausible_time_units(head, 0)));
        let (name, unit) = (&head.names[column], units.first().copied().unwrap_or(TIME[0]));
        if candidates.is_empty() {
            self.time_doubt = Some("no column's name is that of the time".into());
        } else if units.is_empty() && head.holds_words(column) {
            let cell = cell::excerpt(head.cells(column)[0]);
            self.time_doubt = Some(format!("{name:?} holds text such as {cell:?}, which is no plain number or time"));
        } else if units.len() != 1 {
            self.time_doubt = Some(format!("the unit of the time in {name:?} is not stated"));
        } else if !name.eq_ignore_ascii_case("time_s") {
            self.readings.push(format!("{name} as time ({})", unit.symbol));
        }
        self.bindings.push(Binding { column, target: Target::TIME, unit: Some(unit), reversed: false });
    }

    fn column(&mut self, head: &Head, column: usize, found: Match, follows_own: bool, size: f64) {
        let (name, target) = (&head.names[column], found.target);
        if let Some(rival) = self.bindings.iter().find(|binding| binding.target == target) {
            return self.doubts.push(format!("both {:?} and {name:?} could be {target}", head.names[rival.column]));
        }
        let unit = match found.unit {
            Stated::Unit(unit) => {
                self.stated.push(column);
                Some(unit)
            }
            Stated::Nothing if found.is_own && follows_own => target.units().first().copied(),
            unstated => {
                let (unit, is_certain) = unit_by_size(target, size);
                if !is_certain || unstated == Stated::Unknown {
                    self.unsure.push(column);
                }
                unit
            }
        };
        if !found.is_own {
            let unit = unit.map(|unit| format!(" ({})", unit.symbol)).unwrap_or_default();
            self.readings.push(format!("{name} as {target}{unit}"));
        }
        self.bindings.push(Binding { column, target, unit, reversed: false });
    }

    /// Replaces each unit that the values rule out. A sensor's axes share their unit, so one settles it for all.
    fn fit_units(&mut self, head: &Head, survey: &Survey) {
        let stated: Vec<Binding> =
            self.bindings.iter().filter(|it| self.stated.contains(&it.column)).copied().collect();
        for binding in self.bindings.iter_mut().filter(|it| self.unsure.contains(&it.column)) {
            let is_kin = |axis: &&Binding| are_axes(head, axis, binding);
            binding.unit = stated.iter().find(is_kin).map_or(binding.unit, |axis| axis.unit);
        }
        let mut order: Vec<usize> = (0..self.bindings.len()).collect();
        // The gyro is judged by the attitude, whose unit must be right first.
        tiny_sort::stable::sort_by_key(&mut order, |&place| self.bindings[place].target.stream());
        let basis = |binding: &Binding| match binding.column {
            column if self.stated.contains(&column) => Basis::Stated,
            column if self.unsure.contains(&column) => Basis::Guessed,
            _ => Basis::Implied,
        };
        for place in order {
            let (binding, fit) = (self.bindings[place], Fit { head, survey, bindings: &self.bindings });
            let Some(Misfit { doubt, better_unit }) = fit.misfit(&binding, basis(&binding)) else { continue };
            self.doubts.push(doubt);
            let is_alike = |axis: &Binding| axis.unit == binding.unit && basis(axis) == basis(&binding);
            for axis in self.bindings.iter_mut().filter(|axis| is_alike(axis) && are_axes(head, axis, &binding)) {
                axis.unit = better_unit.or(axis.unit);
            }
        }
    }

    /// Why it must be confirmed, in clauses.
    pub fn all_doubts(&self) -> Vec<String> {
        self.time_doubt.iter().chain(&self.doubts).cloned().collect()
    }
}

/// Whether two columns measure the same along different axes. A heading is in degrees even beside a roll in radians.
fn are_axes(head: &Head, one: &Binding, other: &Binding) -> bool {
    let is_heading = |binding: &Binding| plain(&head.names[binding.column]).contains("heading");
    let kind = |binding: &Binding| (binding.target.stream(), binding.target.units(), is_heading(binding));
    one.target.stream().is_some() && kind(one) == kind(other)
}

/// The first few names, as a sentence lists them.
fn listed(names: &[String]) -> String {
    const SHOWN: usize = 12;
    match names {
        _ if names.len() > SHOWN => format!("{} and {} more", names[..SHOWN].join(", "), names.len() - SHOWN),
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// The units in which the steps between a column's first values are those of a flight log.
fn plausible_time_units(head: &Head, column: usize) -> Vec<Unit> {
    /// Seconds to nanoseconds.
    const COUNTED_UNITS: usize = 4;
    let times = head.numbers(column);
    let steps = times.windows(2).map(|pair| (pair[1] - pair[0]).abs() as f32).filter(|&step| step > 0.0);
    let Some(step) = median(steps).map(f64::from) else { return Vec::new() };
    let mut units: Vec<Unit> =
        TIME.iter().take(COUNTED_UNITS).filter(|it| PLAUSIBLE_STEP_S.contains(&(step * it.factor))).copied().collect();
    if step < *PLAUSIBLE_STEP_S.start() && SPREADSHEET_DATES.contains(&times[0]) {
        units = vec![DAYS];
    } else if step.fract() != 0.0 && step < 1.0 {
        // Nobody counts in fractions of a millisecond without saying so.
        units = vec![TIME[0]];
    }
    units
}

/// The likeliest unit for values up to a size, and whether no other is possible.
fn unit_by_size(target: Target, largest: f64) -> (Option<Unit>, bool) {
    let (symbol, is_certain) = match target {
        Target::Other(Other::Latitude | Other::Longitude) if largest > 360.0 => ("1e-7 deg", true),
        Target::Other(Other::Latitude | Other::Longitude) => ("deg", true),
        Target::Other(Other::Pressure) if largest > 20_000.0 => ("Pa", true),
        Target::Other(Other::Pressure) => ("hPa", (200.0..1200.0).contains(&largest)),
        Target::Context(Context::Voltage | Context::Current) => ("", largest < 200.0),
        Target::Context(Context::Motor(_)) => ("", largest <= 1.0),
        Target::Other(Other::Course) if largest > 7.0 => ("deg", false),
        _ => ("", target.units().is_empty()),
    };
    (target.unit(symbol).or(target.units().first().copied()), is_certain)
}
