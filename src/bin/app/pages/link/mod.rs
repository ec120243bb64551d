//! The Link page. Not built yet.

use leptos::prelude::*;

#[component]
pub fn LinkPage() -> impl IntoView {
    view! { <h1>"Link"</h1> }
}
