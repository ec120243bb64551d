//! Line icons that take the colour of the text around them.

use leptos::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Glyph {
    Tick,
    Cross,
    Warning,
    Dash,
    Open,
    Download,
    Contrast,
    Chain,
}

#[component]
pub fn Icon(glyph: Glyph) -> impl IntoView {
    const RING: &str = "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0";
    const TRAY: &str = "M4 15v4a1 1 0 0 0 1 1h14a1 1 0 0 0 1-1v-4";
    let (outline, sign) = match glyph {
        Glyph::Tick => (RING, "M8 12.5l2.7 2.7L16 9.5"),
        Glyph::Cross => ("M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3z", "M9 9l6 6m0-6l-6 6"),
        Glyph::Warning => ("M12 3.5L21.5 20h-19z", "M12 10v4m0 3v.01"),
        Glyph::Dash => (RING, "M8 12h8"),
        Glyph::Open => (TRAY, "M12 15V4M8 8l4-4 4 4"),
        Glyph::Download => (TRAY, "M12 4v11m-4-4l4 4 4-4"),
        Glyph::Chain => ("M9 7H7a5 5 0 0 0 0 10h2m6-10h2a5 5 0 0 1 0 10h-2", "M8 12h8"),
        Glyph::Contrast => (RING, "M12 3v18m3-17v16m3-14v12"),
    };
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=format!("{outline}{sign}") />
        </svg>
    }
}
