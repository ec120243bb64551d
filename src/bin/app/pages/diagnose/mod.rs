//! The Diagnose page. Not built yet.

use leptos::prelude::*;

#[component]
pub fn DiagnosePage() -> impl IntoView {
    view! { <h1>"Diagnose"</h1> }
}
