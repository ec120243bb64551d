//! The browser's history: an entry for each change that the user makes, and one for a run of small ones.

use std::time::Duration;

use js_sys::Date;
use lapwing::job::share::{Page, State};
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

/// Changes in an input that come closer together than this share an entry.
const TYPING_PAUSE_MS: f64 = 1000.0;
/// Browsers refuse more than about three writes a second.
const WRITE_DELAY: Duration = Duration::from_millis(350);

#[derive(Clone, Copy)]
pub struct History(StoredValue<Entry>);

/// The current entry. In the browser it is marked `true` once it stands for a state; an unmarked bare address, as a
/// click in the navigation makes, stands for the page as it is.
#[derive(Default)]
struct Entry {
    state: Option<State>,
    /// Whether the user has done anything since arriving. If not, a new entry would undo their Back.
    touched: bool,
    only_view_changed: bool,
    typed_ms: f64,
    delayed: Option<TimeoutHandle>,
}

impl History {
    pub fn start() -> Self {
        let entry = StoredValue::new(Entry::default());
        let touch = Closure::<dyn Fn()>::new(move || entry.write_value().touched = true).into_js_value();
        for event in ["pointerdown", "click", "keydown", "change", "drop"] {
            _ = window().add_event_listener_with_callback_and_bool(event, touch.unchecked_ref(), true);
        }
        Self(entry)
    }

    /// Starts on another entry, and says whether it is marked.
    pub fn arrive(self) -> bool {
        if let Some(delayed) = std::mem::take(&mut *self.0.write_value()).delayed {
            delayed.clear();
        }
        window().history().and_then(|history| history.state()).is_ok_and(|mark| mark.is_truthy())
    }

    /// Takes note of the state that the address holds.
    pub fn expect(self, state: State) {
        let mut entry = self.0.write_value();
        (entry.state, entry.touched) = (Some(state), false);
    }

    /// Makes the current entry stand for another state.
    pub fn replace(self, state: State) {
        write(state.page(), Some(&state), false);
        self.expect(state);
    }

    pub fn record(self, page: Page, state: Option<State>) {
        let mut entry = self.0.write_value();
        if entry.state == state || (entry.state.is_some() && !entry.touched) {
            return;
        }
        let before = std::mem::replace(&mut entry.state, state.clone());
        let only_view_changed = before.clone().map(State::without_view) == state.clone().map(State::without_view);
        let is_typing = document().active_element().is_some_and(|focused| focused.tag_name() == "INPUT");
        let goes_on = (only_view_changed && entry.only_view_changed)
            || (is_typing && Date::now() - entry.typed_ms < TYPING_PAUSE_MS);
        entry.only_view_changed = only_view_changed;
        entry.typed_ms = if is_typing { Date::now() } else { 0.0 };
        if let Some(delayed) = entry.delayed.take() {
            delayed.clear();
            if !goes_on {
                write(page, before.as_ref(), false);
            }
        }
        if goes_on && before.is_some() && state.is_some() {
            entry.delayed = set_timeout_with_handle(move || write(page, state.as_ref(), false), WRITE_DELAY).ok();
        } else {
            write(page, state.as_ref(), before.is_some() && !goes_on);
        }
    }
}

fn write(page: Page, state: Option<&State>, as_new_entry: bool) {
    let is_first_seen = state == Some(&State::new(page));
    let link = state.filter(|_| !is_first_seen).and_then(|state| state.to_link().ok());
    let mark = JsValue::from(is_first_seen || link.is_some());
    // The home page keeps the address that it was opened with.
    let is_home = !as_new_entry && link.is_none() && window().location().hash().is_ok_and(|hash| hash.is_empty());
    let address = (!is_home).then(|| link.unwrap_or(page.address()));
    // If the browser refuses, Copy link still works.
    _ = window().history().and_then(|history| match as_new_entry {
        true => history.push_state_with_url(&mark, "", address.as_deref()),
        false => history.replace_state_with_url(&mark, "", address.as_deref()),
    });
}
