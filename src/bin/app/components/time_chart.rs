//! Time plots that zoom together and share a cursor.

use lapwing::chart::{Figure, Frame, TimePlot, number};
use lapwing::flight::Span;
use leptos::prelude::*;
use leptos::{ev, html};

use super::Canvas;
use super::chart::legend_key;

const NARROWEST_VIEW_S: f64 = 0.05;
/// A shorter drag is a click.
const SHORTEST_DRAG_PIXELS: f64 = 6.0;
/// The share of the view that an arrow key moves the cursor by.
const CURSOR_STEP: f64 = 0.02;

/// What several [`TimeChart`]s share.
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

    fn press(self, event: &ev::KeyboardEvent) {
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
#[component]
pub fn ZoomButtons(axis: TimeAxis) -> impl IntoView {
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
}

/// Drag to zoom and double-click to zoom out. With the focus, arrows move the cursor and `+`, `-` and `0` zoom.
#[component]
pub fn TimeChart(plot: TimePlot, axis: TimeAxis, #[prop(default = 200)] height: u32) -> impl IntoView {
    let area = NodeRef::<html::Div>::new();
    let size = RwSignal::new((0.0, 0.0));
    let drag_start_s = RwSignal::new(None::<f64>);
    let frame = move || TimePlot::time_frame(size.get(), axis.view.get());
    let time_at = move |event: &ev::PointerEvent| {
        let left = area.get_untracked().map_or(0.0, |area| area.get_bounding_client_rect().left());
        frame().x_at(f64::from(event.client_x()) - left)
    };
    let selection = move || {
        let (from_s, to_s) = (drag_start_s.get()?, axis.cursor.get()?);
        let span = Span::new(from_s.min(to_s), from_s.max(to_s));
        (frame().across(span.end_s) - frame().across(span.start_s) >= SHORTEST_DRAG_PIXELS).then_some(span)
    };
    let press = move |event: ev::PointerEvent| {
        if event.button() == 0 {
            _ = area.get_untracked().map(|area| area.set_pointer_capture(event.pointer_id()));
            drag_start_s.set(Some(time_at(&event)));
            axis.cursor.set(Some(time_at(&event)));
        }
    };
    let release = move |_| {
        if let Some(span) = selection() {
            axis.show(span);
        }
        drag_start_s.set(None);
    };
    // A finger always leaves when it lifts, and its reading should stay.
    let leave = move |event: ev::PointerEvent| _ = (event.pointer_type() != "touch").then(|| axis.cursor.set(None));

    let cursor = move || axis.cursor.get().filter(|&time_s| axis.view.get().contains(time_s));
    let pixels = move |time_s: f64| format!("{}px", frame().across(time_s));
    let title = plot.title();
    let keys = plot.legend().into_iter().zip(plot.curves.clone()).map(|(key, curve)| {
        let scale = plot.scale;
        let reading = move || {
            cursor().map(|time_s| number(curve.reading_at(time_s).map_or(f32::NAN, |value| value * scale).into()))
        };
        legend_key(key, Some(Signal::derive(move || reading().unwrap_or_default())))
    });
    let keys = keys.collect_view();
    let label = format!("{title}. Arrow keys move the cursor; plus, minus and zero zoom.");
    view! {
        <figure class="chart">
            <figcaption><strong>{title.clone()}</strong> {keys}</figcaption>
            <div
                class="time-area"
                role="group"
                aria-label=label
                tabindex="0"
                node_ref=area
                on:pointerdown=press
                on:pointermove=move |event| axis.cursor.set(Some(time_at(&event)))
                on:pointerup=release
                on:pointercancel=move |_| drag_start_s.set(None)
                on:pointerleave=leave
                on:dblclick=move |_| axis.show(axis.whole)
                on:keydown=move |event| axis.press(&event)
            >
                <Canvas label=title height size draw=move |sheet| TimePlot { view: Some(axis.view.get()), ..plot.clone() }.draw(sheet) />
                <div
                    class="selection"
                    style:left=move || selection().map(|span| pixels(span.start_s))
                    style:right=move || selection().map(|span| format!("calc(100% - {})", pixels(span.end_s)))
                ></div>
                <div class="cursor" hidden=move || cursor().is_none() style:left=move || cursor().map(pixels)>
                    <span>{move || cursor().map(|time_s| Frame::time_label(time_s, 2))}</span>
                </div>
            </div>
        </figure>
    }
}
