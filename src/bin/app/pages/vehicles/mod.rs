//! The Vehicles page. Not built yet.

use leptos::prelude::*;

#[component]
pub fn VehiclesPage() -> impl IntoView {
    view! { <h1>"Vehicles"</h1> }
}
