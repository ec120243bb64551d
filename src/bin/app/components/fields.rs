//! Labelled inputs. Several go in a `<div class="fields">`.

use leptos::prelude::*;
use web_sys::{HtmlInputElement, HtmlSelectElement};

/// One of a list of values, each with its label.
#[component]
pub fn Choice<T: Clone + PartialEq + Send + Sync + 'static>(
    #[prop(into)] label: String,
    options: Vec<(T, String)>,
    #[prop(into)] value: Signal<T>,
    on_change: impl Fn(T) + Send + Sync + 'static,
) -> impl IntoView {
    let (values, labels): (Vec<T>, Vec<String>) = options.into_iter().unzip();
    let values = StoredValue::new(values);
    let chosen = Signal::derive(move || values.read_value().iter().position(|option| *option == *value.read()));
    let choose = move |index: usize| {
        let value = values.read_value()[index].clone();
        on_change(value);
    };
    select(label, labels, chosen, Callback::new(choose))
}

/// The part of [`Choice`] that is compiled only once.
fn select(label: String, labels: Vec<String>, chosen: Signal<Option<usize>>, choose: Callback<usize>) -> AnyView {
    let option = |(index, text)| view! { <option prop:selected=move || chosen.get() == Some(index)>{text}</option> };
    view! {
        <label class="field">
            <span>{label}</span>
            <select on:change=move |event| choose.run(event_target::<HtmlSelectElement>(&event).selected_index() as usize)>
                {labels.into_iter().enumerate().map(option).collect_view()}
            </select>
        </label>
    }
    .into_any()
}

/// A number within limits. One that is outside them is explained and put back.
#[component]
pub fn NumberField(
    #[prop(into)] label: TextProp,
    #[prop(into)] value: Signal<f64>,
    #[prop(into)] on_change: Callback<f64>,
    #[prop(optional)] min: Option<f64>,
    #[prop(optional)] max: Option<f64>,
    /// Any number is allowed without it, or if it is 0.
    #[prop(optional)]
    step: f64,
) -> impl IntoView {
    let refusal = RwSignal::new(String::new());
    // Most values come from an `f32`, and would otherwise show digits that nobody typed.
    let text =
        move || if value.get().fract() == 0.0 { value.get().to_string() } else { (value.get() as f32).to_string() };
    let change = move |event| {
        let input: HtmlInputElement = event_target(&event);
        refusal.set(input.validation_message().unwrap_or_default());
        if input.check_validity() { on_change.run(input.value_as_number()) } else { input.set_value(&text()) }
    };
    let step = if step > 0.0 { step.to_string() } else { "any".into() };
    let limits = min.zip(max).map(|(min, max)| format!("From {min} to {max}"));
    view! {
        <label class="field">
            <span>{move || label.get()}</span>
            <input type="number" required title=limits min=min max=max step=step prop:value=text on:change=change />
            <span role="alert" hidden=move || refusal.read().is_empty()>{refusal}</span>
        </label>
    }
}
