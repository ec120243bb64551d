//! The zoom and the cursor that time plots share.

use lapwing::flight::Span;
use leptos::ev;
use leptos::prelude::*;

const NARROWEST_VIEW_S: f64 = 0.05;
/// The share of the view that an arrow key moves the cursor by.
const CURSOR_STEP: f64 = 0.02;

#[derive(Clone, Copy)]
pub struct TimeAxis {
    pub whole: Span,
    pub view: Memo<Span>,
    pub cursor: RwSignal<Option<f64>>,
    first: Span,
    chosen: RwSignal<Option<Span>>,
}

impl TimeAxis {
    pub fn new(whole: Span) -> Self {
        Self::kept(whole, whole, RwSignal::default())
    }

    /// An axis whose zoom is kept in `chosen`, for a link to hold. While that is `None` it shows `first`.
    pub fn kept(whole: Span, first: Span, chosen: RwSignal<Option<Span>>) -> Self {
        let view = Memo::new(move |_| fitted(chosen.get().unwrap_or(first), whole));
        Self { whole, view, cursor: RwSignal::new(None), first, chosen }
    }

    pub fn show(self, span: Span) {
        // Whole milliseconds keep a link short.
        let span = fitted(span, self.whole);
        let rounded = Span::new((span.start_s * 1e3).floor() / 1e3, (span.end_s * 1e3).ceil() / 1e3);
        self.chosen.set((span != self.first).then_some(rounded));
    }

    /// Multiplies the time shown, keeping the cursor or else the middle in place.
    fn zoom(self, factor: f64) {
        let view = self.view.get_untracked();
        let fixed_s = self.cursor_or_middle();
        self.show(Span::new(fixed_s - (fixed_s - view.start_s) * factor, fixed_s + (view.end_s - fixed_s) * factor));
    }

    fn pan(self, share: f64) {
        let view = self.view.get_untracked();
        self.show(Span::new(view.start_s + share * view.seconds(), view.end_s + share * view.seconds()));
    }

    fn step_cursor(self, share: f64) {
        let view = self.view.get_untracked();
        let time_s = self.cursor_or_middle() + share * view.seconds();
        if !view.contains(time_s) {
            self.pan(share);
        }
        self.cursor.set(Some(time_s.max(self.whole.start_s).min(self.whole.end_s)));
    }

    fn cursor_or_middle(self) -> f64 {
        let view = self.view.get_untracked();
        self.cursor.get_untracked().filter(|&time_s| view.contains(time_s)).unwrap_or((view.start_s + view.end_s) / 2.0)
    }

    pub(super) fn press(self, event: &ev::KeyboardEvent) {
        if event.ctrl_key() || event.meta_key() || event.alt_key() {
            return;
        }
        match event.key().as_str() {
            "ArrowLeft" => self.step_cursor(-CURSOR_STEP),
            "ArrowRight" => self.step_cursor(CURSOR_STEP),
            "+" | "=" => self.zoom(0.5),
            "-" => self.zoom(2.0),
            "0" | "Escape" => self.show(self.whole),
            _ => return,
        }
        event.prevent_default();
    }
}

/// A span, moved and cut as needed to lie within the whole.
fn fitted(span: Span, whole: Span) -> Span {
    let seconds = span.seconds().max(NARROWEST_VIEW_S);
    let start_s = span.start_s.min(whole.end_s - seconds).max(whole.start_s);
    if seconds >= whole.seconds() { whole } else { Span::new(start_s, start_s + seconds) }
}

/// Zooming and panning for those who cannot drag.
pub fn zoom_buttons(axis: TimeAxis) -> AnyView {
    let all = move || axis.view.get() == axis.whole;
    view! {
        <div class="row" role="group" aria-label="Zoom">
            <button class="chip" aria-label="Earlier" disabled=all on:click=move |_| axis.pan(-0.5)>"←"</button>
            <button class="chip" aria-label="Later" disabled=all on:click=move |_| axis.pan(0.5)>"→"</button>
            <button class="chip" aria-label="Zoom in" on:click=move |_| axis.zoom(0.5)>"+"</button>
            <button class="chip" aria-label="Zoom out" disabled=all on:click=move |_| axis.zoom(2.0)>"−"</button>
            <button class="chip" disabled=all on:click=move |_| axis.show(axis.whole)>"Show all"</button>
        </div>
    }
    .into_any()
}
