//! The frame around every page: navigation and the theme.

use lapwing::chart::Theme;
use lapwing::job::share::Page;
use leptos::prelude::*;
use leptos::{ev, html};
use strum::VariantArray;
use wasm_bindgen::prelude::*;

use crate::components::{Glyph, Icon};
use crate::links::{self, Links};
use crate::pages::{self, hangar::Hangar};

const THEME_KEY: &str = "lapwing.theme";

/// The page that a component is on.
#[derive(Clone, Copy)]
struct Showing(Signal<bool>);

/// Whether the calling component's page is the one on screen. Pages stay alive behind one another.
pub fn page_is_showing() -> Signal<bool> {
    expect_context::<Showing>().0
}

pub fn theme() -> Signal<Theme> {
    expect_context()
}

#[component]
pub fn Shell() -> impl IntoView {
    provide_context(Hangar::open());
    let links = Links::start();
    provide_context(links);
    let (current, main) = (links.page, NodeRef::<html::Main>::new());
    let turn_page = move |_: &Page, _: Option<&Page>, _| {
        _ = main.get_untracked().map(|main| main.focus());
        window().scroll_to_with_x_and_y(0.0, 0.0);
    };
    Effect::watch(move || current.get(), turn_page, false);
    Effect::new(move || document().set_title(&format!("{} · Lapwing", current.get())));
    // A file that misses every drop zone must not replace the page.
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, |event| event.prevent_default());
    let switch = theme_switch();
    let (copy_button, copy_panel) = links::copy(links);
    let gate = move || {
        provide_context(Showing(Signal::derive(move || links.is_held())));
        links::gate(links)
    };

    let link = move |&page: &Page| {
        view! { <a href=page.address() aria-current=move || (current.get() == page).then_some("page")>{page.to_string()}</a> }
    };
    view! {
        <header class="masthead">
            <div>
                <a class="brand" href=Page::Diagnose.address() aria-label="Lapwing">
                    <img src="static/icon.svg" alt="" width="30" height="30" />
                    <span>"Lapwing"</span>
                </a>
                <nav aria-label="Pages">{Page::VARIANTS.iter().map(link).collect_view()}</nav>
                {copy_button}
                {switch}
            </div>
        </header>
        <main tabindex="-1" node_ref=main>
            {copy_panel}
            {gate}
            {Page::VARIANTS.iter().map(|&page| kept_page(page, links)).collect_view()}
        </main>
        <footer>"Lapwing " {lapwing::VERSION} " runs in this browser. No log leaves your device."</footer>
    }
}

/// Builds a page when it is first visited and then only hides it, so that its work and results survive.
fn kept_page(page: Page, links: Links) -> impl IntoView {
    let showing = Signal::derive(move || links.page.get() == page && !links.is_held());
    let visited = Memo::new(move |visited| visited == Some(&true) || showing.get());
    let content = move || {
        provide_context(Showing(showing));
        visited.get().then(|| untrack(|| pages::view(page)))
    };
    view! { <div class="stack" hidden=move || !showing.get()>{content}</div> }
}

/// Provides the theme, which follows the system until the returned button is pressed.
fn theme_switch() -> impl IntoView {
    let storage = || window().local_storage().ok().flatten();
    let chosen = RwSignal::new(storage().and_then(|storage| storage.get_item(THEME_KEY).ok()??.parse::<Theme>().ok()));
    let query = window().match_media("(prefers-color-scheme: dark)").unwrap_throw().unwrap_throw();
    let system_is_dark = RwSignal::new(query.matches());
    let watched = query.clone();
    let on_change = Closure::<dyn Fn()>::new(move || system_is_dark.set(watched.matches()));
    query.set_onchange(Some(on_change.into_js_value().unchecked_ref()));

    let system = move || if system_is_dark.get() { Theme::Dark } else { Theme::Light };
    let theme = Signal::derive(move || chosen.get().unwrap_or_else(system));
    provide_context(theme);
    Effect::new(move |_| {
        document().document_element().map(|root| root.set_attribute("data-theme", theme.get().into()))
    });

    let other = move || if theme.get() == Theme::Dark { Theme::Light } else { Theme::Dark };
    let label = move || format!("Switch to the {} theme", <&str>::from(other()));
    let switch = move |_| {
        let next = other();
        chosen.set(Some(next));
        _ = storage().map(|storage| storage.set_item(THEME_KEY, next.into()));
    };
    view! {
        <button class="quiet" aria-label=label title=label on:click=switch>
            <Icon glyph=Glyph::Contrast />
        </button>
    }
}
