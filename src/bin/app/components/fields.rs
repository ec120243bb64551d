//! Labelled inputs. Several go in a `<div class="fields">`.

use std::sync::Arc;

use leptos::prelude::*;
use web_sys::{HtmlInputElement, HtmlSelectElement};

use super::live;

type Getter<T> = Box<dyn Fn() -> T + Send + Sync>;

/// One of a list of values, each with its label.
pub fn choice<T: Clone + PartialEq + Send + Sync + 'static>(
    label: &str,
    options: impl IntoIterator<Item = (T, impl Into<String>)>,
    value: impl Fn() -> T + Send + Sync + 'static,
    on_change: impl Fn(T) + 'static,
) -> AnyView {
    let (values, labels): (Vec<T>, _) = options.into_iter().map(|(value, label)| (value, label.into())).unzip();
    let values = Arc::new(values);
    let listed = values.clone();
    let chosen = move || {
        let value = value();
        listed.iter().position(|option| *option == value)
    };
    select(label.into(), labels, Box::new(chosen), Box::new(move |place| on_change(values[place].clone())))
}

/// The part of [`choice`] that is compiled only once.
fn select(label: String, labels: Vec<String>, chosen: Getter<Option<usize>>, choose: Box<dyn Fn(usize)>) -> AnyView {
    let chosen = Memo::new(move |_| chosen());
    let option = |(place, text)| view! { <option prop:selected=move || chosen.get() == Some(place)>{text}</option> };
    view! {
        <label class="field">
            <span>{label}</span>
            <select on:change=move |event| choose(event_target::<HtmlSelectElement>(&event).selected_index() as usize)>
                {labels.into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A number. `limits` are the least, the greatest and the step, which is 0 for any. A number outside them is explained
/// and put back.
pub fn number_field(
    label: impl Into<TextProp>,
    limits: [f64; 3],
    value: impl Fn() -> f64 + Send + Sync + 'static,
    on_change: impl Fn(f64) + 'static,
) -> AnyView {
    number_input(label.into(), limits, Box::new(value), Box::new(on_change))
}

/// The part of [`number_field`] that is compiled only once.
fn number_input(
    label: TextProp,
    [min, max, step]: [f64; 3],
    value: Getter<f64>,
    on_change: Box<dyn Fn(f64)>,
) -> AnyView {
    let refusal = RwSignal::new(String::new());
    // Most values come from an `f32`, and would otherwise show digits that nobody typed.
    let text = Memo::new(move |_| match value() {
        whole if whole.fract() == 0.0 => whole.to_string(),
        other => (other as f32).to_string(),
    });
    let change = move |event| {
        let input: HtmlInputElement = event_target(&event);
        refusal.set(input.validation_message().unwrap_or_default());
        if input.check_validity() { on_change(input.value_as_number()) } else { input.set_value(&text.get()) }
    };
    let step = if step > 0.0 { step.to_string() } else { "any".into() };
    let [title, min, max] = [format!("From {min} to {max}"), min.to_string(), max.to_string()]
        .map(|text| Some(text).filter(|_| (max - min).is_finite()));
    view! {
        <label class="field">
            <span>{live(move || label.get().to_string())}</span>
            <input type="number" required title=title min=min max=max step=step prop:value=move || text.get() on:change=change />
            <span role="alert" hidden=move || refusal.read().is_empty()>{live(move || refusal.get())}</span>
        </label>
    }
    .into_any()
}
