//! The Fleet page. Not built yet.

use leptos::prelude::*;

#[component]
pub fn FleetPage() -> impl IntoView {
    view! { <h1>"Fleet"</h1> }
}
