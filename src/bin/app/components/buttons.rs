//! The buttons that many pages have.

use leptos::prelude::*;

use super::{Glyph, Icon};

/// One of a row of choices.
pub fn chip(label: &str, is_pressed: impl Fn() -> bool + Send + 'static, press: impl Fn() + 'static) -> AnyView {
    fn erased(label: String, is_pressed: Box<dyn Fn() -> bool + Send>, press: Box<dyn Fn()>) -> AnyView {
        let pressed = move || is_pressed().to_string();
        view! { <button class="chip" aria-pressed=pressed on:click=move |_| press()>{label}</button> }.into_any()
    }
    erased(label.into(), Box::new(is_pressed), Box::new(press))
}

pub fn download_button(label: &'static str, save: impl Fn() + 'static) -> AnyView {
    fn erased(label: &'static str, save: Box<dyn Fn()>) -> AnyView {
        view! { <button on:click=move |_| save()><Icon glyph=Glyph::Download /> {label}</button> }.into_any()
    }
    erased(label, Box::new(save))
}
