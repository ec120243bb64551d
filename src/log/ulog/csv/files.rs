//! Which files belong to one log. `ulog2csv` names each `LOG_TOPIC_INSTANCE.csv`.
//!
//! A task takes one file for each log, so its caller joins them, with a [`heading`] before each.

use std::collections::BTreeMap;

use crate::log::input::Input;

pub const HEADING: &str = "ulog2csv file ";
/// Both a log's name and a topic's may hold underscores. These topics, of which every log has one, show the boundary.
const TELLING_ENDS: [&str; 3] = ["sensor_combined_0.csv", "vehicle_attitude_0.csv", "vehicle_local_position_0.csv"];

/// One log's worth of files, by their places in a list of paths.
pub enum Gathered<'a> {
    Alone(usize),
    Topics {
        /// Such as `logs/log_81_*.csv`.
        pattern: String,
        /// Each with its topic and instance, such as `sensor_mag_1`, and in the order of those.
        files: Vec<(&'a str, usize)>,
    },
}

/// Puts the files of each `ulog2csv` log together, in the place of the first of them.
pub fn gather<'a>(paths: &[&'a str]) -> Vec<Gathered<'a>> {
    let mut logs: BTreeMap<&str, Vec<(&str, usize)>> = BTreeMap::new();
    for path in paths {
        let prefix = TELLING_ENDS.iter().find_map(|end| path.strip_suffix(end));
        logs.extend(prefix.map(|prefix| (prefix, Vec::new())));
    }
    let mut prefixes = Vec::new();
    for (place, path) in paths.iter().enumerate() {
        let found = splits(path).find(|(prefix, _)| logs.contains_key(prefix));
        if let Some((prefix, topic)) = found {
            logs.entry(prefix).or_default().push((topic, place));
        }
        prefixes.push(found.map(|(prefix, _)| prefix));
    }
    let gathered = |(place, prefix): (usize, Option<&str>)| {
        let Some(prefix) = prefix else { return Some(Gathered::Alone(place)) };
        let mut files = logs.remove(prefix)?;
        tiny_sort::stable::sort(&mut files);
        files.dedup_by_key(|(topic, _)| *topic);
        let pattern = format!("{prefix}*.csv");
        Some(if files.len() == 1 { Gathered::Alone(place) } else { Gathered::Topics { pattern, files } })
    };
    prefixes.into_iter().enumerate().filter_map(gathered).collect()
}

/// Each way to take a path for a prefix and a topic with its instance, the longest prefix first.
fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let stem = path.strip_suffix(".csv").unwrap_or_default();
    let earliest = stem.trim_end_matches(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_')).len();
    let ends = stem.rmatch_indices('_').map(|(at, _)| at + 1).take_while(move |&end| end > earliest);
    ends.map(|end| stem.split_at(end)).filter(|(_, topic)| split_instance(topic).is_some())
}

pub(super) fn split_instance(topic: &str) -> Option<(&str, u8)> {
    let (name, instance) = topic.rsplit_once('_')?;
    Some((name, instance.parse().ok()?)).filter(|_| name.starts_with(char::is_lowercase))
}

/// What goes before a file of so many bytes.
pub fn heading(topic: &str, bytes: u64) -> String {
    format!("{HEADING}{topic} {bytes}\n")
}

/// Moves past a [`heading`], and gives what it was made of.
pub fn read_heading(input: &mut Input) -> Option<(String, u64)> {
    let size = input.next_line()?;
    let (topic, bytes) = str::from_utf8(input.peek(size)).ok()?.strip_prefix(HEADING)?.trim_end().split_once(' ')?;
    let heading = (topic.into(), bytes.parse().ok()?);
    input.advance(size);
    Some(heading)
}
