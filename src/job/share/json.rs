//! A state as JSON: whole in a file, and in a link only where it differs from the format's baseline.

use serde_json::{Map, Value};

use super::{FORMAT, ShareError, Shared, State, quotable};

/// In bytes.
pub const JSON_LIMIT: usize = 256 << 10;

/// What a field holds when a link leaves it out. These values never change, so a later default cannot alter a link.
/// A new field joins with the value that gives the behaviour from before it.
const BASELINE: &str = include_str!("baseline-1.json");

impl State {
    /// Every field, for reading, editing and `lapwing run`.
    pub fn to_json(&self) -> String {
        let (release, page) = (crate::VERSION, self.page().name());
        let state = format!("{:#}", fields_of(self)).replace('\n', "\n  ");
        format!(
            "{{\n  \"format\": {FORMAT},\n  \"release\": \"{release}\",\n  \"page\": \"{page}\",\n  \"state\": {state}\n}}\n"
        )
    }
}

impl Shared {
    /// Only `format` and `page` are needed.
    pub fn from_json(text: &str) -> Result<Self, ShareError> {
        let not_json = |reason: &str| ShareError::NotJson(quotable(reason));
        if text.len() > JSON_LIMIT {
            return Err(not_json(&format!("it is over {} KiB", JSON_LIMIT >> 10)));
        }
        let file: Value = serde_json::from_slice(text.as_bytes()).map_err(|error| not_json(&error.to_string()))?;
        match whole(&file["format"]) {
            Some(FORMAT) => {}
            Some(format) if format > FORMAT => return Err(ShareError::Newer(format)),
            _ => return Err(not_json(&format!("its format must be the number {FORMAT}"))),
        }
        let mut names = file.as_object().into_iter().flat_map(Map::keys);
        if let Some(name) = names.find(|name| !["format", "release", "page", "state"].contains(&name.as_str())) {
            return Err(not_json(&format!("{name:?} is none of format, release, page and state")));
        }
        let page = file["page"].as_str().ok_or_else(|| not_json("it names no page"))?;
        let release = file.get("release").map_or(crate::VERSION, |release| release.as_str().unwrap_or_default());
        Self::from_parts(
            release,
            &page.trim().to_ascii_lowercase(),
            file.get("state").cloned().unwrap_or(Map::new().into()),
        )
    }
}

pub(super) fn changes_in(state: &State) -> Value {
    let mut fields = fields_of(state);
    let baseline = baseline(&state.page().name(), &fields).unwrap_or_default();
    remove_same(&mut fields, &baseline);
    fields
}

pub(super) fn state_from(page: &str, changes: Value) -> Result<State, String> {
    let mut fields = baseline(page, &changes).ok_or_else(|| format!("there is no page {page:?}"))?;
    overlay(&mut fields, &changes, "state")?;
    let mut tagged = Value::Null;
    tagged[page] = fields;
    let state: State = serde_json::from_value(tagged).map_err(|error| error.to_string())?;
    state.check()?;
    refuse_unknown(&changes, &fields_of(&state), "state")?;
    Ok(state)
}

/// A page's part of the baseline, with the settings of the preset that `fields` names, if any.
fn baseline(page: &str, fields: &Value) -> Option<Value> {
    let mut all: Value = serde_json::from_slice(BASELINE.as_bytes()).expect("the baseline is JSON");
    let mut baseline = all["pages"].get_mut(page)?.take();
    let preset = fields["preset"].as_str().and_then(|preset| all["presets"].get_mut(preset));
    if let (Some(settings), Some(preset)) = (baseline.get_mut("settings").filter(|_| page == "compare"), preset) {
        *settings = preset.take();
    }
    Some(baseline)
}

fn fields_of(state: &State) -> Value {
    // Going through text keeps an `f32` at its own few digits.
    let text = serde_json::to_vec(state).expect("a state is plain data");
    serde_json::from_slice::<Value>(&text).expect("it was just written")[state.page().name()].take()
}

fn remove_same(value: &mut Value, baseline: &Value) {
    if let (Value::Object(fields), Value::Object(baseline)) = (value, baseline) {
        fields.retain(|name, field| {
            let Some(usual) = baseline.get(name) else { return true };
            let differs = field != usual;
            remove_same(field, usual);
            differs
        });
    }
}

/// Puts each value of `changes` in its place, however deep, and leaves the rest. `path` names `value` in an error.
pub fn overlay(value: &mut Value, changes: &Value, path: &str) -> Result<(), String> {
    let wanted = match (&mut *value, changes) {
        (Value::Object(fields), Value::Object(changes)) => {
            return changes.iter().try_for_each(|(name, change)| {
                overlay(fields.entry(name).or_insert(Value::Null), change, &format!("{path}.{name}"))
            });
        }
        (Value::Object(_), _) => "an object",
        (Value::Number(number), _) if !number.is_f64() => {
            *number = whole(changes).ok_or_else(|| format!("{path} must be a whole number, 0 or more"))?.into();
            return Ok(());
        }
        (Value::Number(_), _) if !changes.is_number() => "a number",
        (Value::Bool(_), _) if !changes.is_boolean() => "true or false",
        (Value::String(text), Value::Number(number)) => {
            *text = number.to_string();
            return Ok(());
        }
        (Value::String(_), _) if !changes.is_string() => "text in quotes",
        (Value::Array(_), _) if !changes.is_array() => "a list",
        _ => {
            *value = changes.clone();
            return Ok(());
        }
    };
    Err(format!("{path} must be {wanted}"))
}

/// Some programs write 7 as 7.0.
fn whole(value: &Value) -> Option<u64> {
    value
        .as_u64()
        .or_else(|| value.as_f64().filter(|&number| f64::from(number as u32) == number).map(|number| number as u64))
}

/// A field that was passed over in silence would give other numbers than its author saw.
fn refuse_unknown(given: &Value, understood: &Value, path: &str) -> Result<(), String> {
    match (given, understood) {
        (Value::Object(given), Value::Object(understood)) => given.iter().try_for_each(|(name, field)| {
            let path = format!("{path}.{name}");
            refuse_unknown(field, understood.get(name).ok_or_else(|| format!("there is no setting {path}"))?, &path)
        }),
        (Value::Array(given), Value::Array(understood)) => {
            given.iter().zip(understood).try_for_each(|(given, understood)| refuse_unknown(given, understood, path))
        }
        _ => Ok(()),
    }
}
