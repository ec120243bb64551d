//! Figures on canvases, sharp on dense screens and in the current theme.

use std::rc::Rc;

use lapwing::chart::{Colour, Figure, Key, Point, Sheet, Theme};
use leptos::html;
use leptos::prelude::*;
use plotters_canvas::CanvasBackend;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, CanvasRenderingContext2d, HtmlCanvasElement, ResizeObserver};

use crate::browser::download_blob;
use crate::shell::theme;

/// A figure under its title and legend.
#[component]
pub fn Chart<F: Figure + Send + Sync + 'static>(
    figure: Signal<F>,
    /// In CSS pixels. The width is that of the parent.
    #[prop(default = 260)]
    height: u32,
    /// Receives the size of the drawing.
    #[prop(optional)]
    size: RwSignal<Point>,
    /// Laid over the drawing.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let title = Memo::new(move |_| figure.read().title());
    let keys = Memo::new(move |_| figure.read().legend());
    view! {
        <figure class="chart">
            <figcaption>
                <strong>{title}</strong>
                {move || keys.get().into_iter().map(|key| legend_key(key, None)).collect_view()}
            </figcaption>
            <div class="overlaid">
                <Canvas label=title height size draw=move |sheet| figure.read().draw(sheet) />
                {children.map(|children| children())}
            </div>
        </figure>
    }
}

pub(super) fn legend_key(key: Key, reading: Option<Signal<String>>) -> impl IntoView {
    let (theme, stroke) = (theme(), <&str>::from(key.stroke));
    view! {
        <span class="key">
            <i class=stroke data-symbol=key.dots.then(|| key.colour.symbol()) style:color=move || theme.get().css(key.colour)></i>
            {key.label}
            {reading.map(|reading| view! { <span class="reading">{reading}</span> })}
        </span>
    }
}

/// A bare drawing. It is redrawn when its size, the theme or a signal that `draw` reads changes.
#[component]
pub fn Canvas(
    /// Describes the drawing for screen readers.
    #[prop(into)]
    label: Signal<String>,
    height: u32,
    draw: impl Fn(&Sheet<CanvasBackend>) + 'static,
    /// Receives the size in CSS pixels, for whatever is laid over the drawing.
    #[prop(optional)]
    size: RwSignal<Point>,
) -> impl IntoView {
    canvas(label, height, Rc::new(draw), size)
}

type Draw = Rc<dyn Fn(&Sheet<CanvasBackend>)>;

fn canvas(label: Signal<String>, height: u32, draw: Draw, size: RwSignal<Point>) -> AnyView {
    let node = NodeRef::<html::Canvas>::new();
    let theme = theme();
    Effect::new(move |_| node.get().map(|canvas| watch_size(canvas, size)));
    Effect::new(move || {
        // A canvas on a hidden page has no size.
        let (Some(canvas), (width @ 1.0.., height)) = (node.get(), size.get()) else { return };
        // Points land on whole pixels of the buffer, which makes curves jagged unless those are small.
        let scale = window().device_pixel_ratio().max(2.0);
        if let Some(sheet) = cleared(&canvas, (width, height), theme.get(), scale) {
            draw(&sheet);
        }
    });
    view! {
        <div class="canvas" style:height=format!("{height}px")>
            <canvas role="img" aria-label=label node_ref=node></canvas>
        </div>
    }
    .into_any()
}

fn cleared(
    canvas: &HtmlCanvasElement,
    (width, height): Point,
    theme: Theme,
    scale: f64,
) -> Option<Sheet<CanvasBackend>> {
    // Setting the size also clears the canvas.
    canvas.set_width((width * scale).round() as u32);
    canvas.set_height((height * scale).round() as u32);
    // A mitred corner would draw a spike higher than it is.
    canvas.get_context("2d").ok()??.unchecked_into::<CanvasRenderingContext2d>().set_line_join("bevel");
    Some(Sheet::new(CanvasBackend::with_canvas_object(canvas.clone())?, theme, scale))
}

/// Downloads a figure with its title and legend, on white.
pub fn save_png(name: String, figure: &impl Figure, (width, height): (u32, u32)) {
    const SCALE: f64 = 3.0;
    const MARGIN: f64 = 10.0;
    let canvas: HtmlCanvasElement = document().create_element("canvas").unwrap_throw().unchecked_into();
    let Some(sheet) = cleared(&canvas, (width.into(), height.into()), Theme::Light, SCALE) else { return };
    sheet.rectangle((0.0, 0.0), sheet.size(), Colour::Paper, 1.0);
    figure.draw(&sheet.inset(MARGIN).below_caption(&figure.title(), &figure.legend()));
    _ = canvas.to_blob(Closure::once_into_js(move |picture: Blob| download_blob(&name, &picture)).unchecked_ref());
}

/// Reports a canvas's size until it is dropped.
struct SizeWatch {
    observer: ResizeObserver,
    _listener: Closure<dyn Fn()>,
}

impl Drop for SizeWatch {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

fn watch_size(canvas: HtmlCanvasElement, size: RwSignal<Point>) -> SizeWatch {
    let watched = canvas.clone();
    let listener = Closure::<dyn Fn()>::new(move || {
        size.try_set((watched.client_width().into(), watched.client_height().into()));
    });
    let observer = ResizeObserver::new(listener.as_ref().unchecked_ref()).unwrap_throw();
    observer.observe(&canvas);
    SizeWatch { observer, _listener: listener }
}
