//! Notices, badges, folded sections and tables.

use lapwing::diagnose::assess::Concern;
use lapwing::diagnose::sensors::Status;
use leptos::prelude::*;

use super::{Glyph, Icon};

/// How good some news is. Each has its own icon as well as its own colour.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Tone {
    Good,
    Warn,
    Bad,
    Plain,
}

impl Tone {
    pub fn glyph(self) -> Glyph {
        match self {
            Self::Good => Glyph::Tick,
            Self::Warn => Glyph::Warning,
            Self::Bad => Glyph::Cross,
            Self::Plain => Glyph::Dash,
        }
    }

    /// The classes of an element of this tone.
    pub fn on(self, class: &str) -> String {
        format!("{class} {}", <&str>::from(self))
    }
}

impl From<Concern> for Tone {
    fn from(concern: Concern) -> Self {
        match concern {
            Concern::Crash | Concern::Fault => Self::Bad,
            Concern::SevereAdvice => Self::Warn,
            Concern::NotChecked => Self::Plain,
            Concern::Advice | Concern::Clear => Self::Good,
        }
    }
}

impl From<Status> for Tone {
    fn from(status: Status) -> Self {
        match status {
            Status::Healthy => Self::Good,
            Status::Fault => Self::Bad,
            Status::NotChecked => Self::Plain,
        }
    }
}

#[component]
pub fn Notice(tone: Tone, children: Children) -> impl IntoView {
    view! {
        <div class=tone.on("notice")>
            <Icon glyph=tone.glyph() />
            <div>{children()}</div>
        </div>
    }
}

#[component]
pub fn Badge(tone: Tone, #[prop(into)] text: String) -> impl IntoView {
    view! {
        <span class=tone.on("badge")>
            <Icon glyph=tone.glyph() />
            {text}
        </span>
    }
}

/// A section that starts closed, unless `open`. Its content is built when it is first opened.
#[component]
pub fn Folded(
    #[prop(into)] title: String,
    /// A few words after the title.
    #[prop(into, optional)]
    note: TextProp,
    #[prop(optional)] open: bool,
    children: ChildrenFn,
) -> impl IntoView {
    let opened = RwSignal::new(open);
    view! {
        <details class="folded" open=open on:toggle=move |_| opened.maybe_update(|opened| !std::mem::replace(opened, true))>
            <summary>{title} " " <span class="muted">{move || note.get()}</span></summary>
            <div class="stack">{move || opened.get().then(|| untrack(|| children()))}</div>
        </details>
    }
}

/// A table that scrolls when it does not fit. Its children are rows, as [`cells`] makes them.
#[component]
pub fn Table<H: Into<String>>(
    /// Names the table for screen readers.
    #[prop(into)]
    label: String,
    headings: Vec<H>,
    children: Children,
) -> impl IntoView {
    let headings: Vec<String> = headings.into_iter().map(Into::into).collect();
    view! {
        <div class="table" role="group" aria-label=label tabindex="0">
            <table>
                <thead>
                    <tr>{headings.into_iter().map(|heading| view! { <th scope="col">{heading}</th> }).collect_view()}</tr>
                </thead>
                <tbody>{children()}</tbody>
            </table>
        </div>
    }
}

/// A row of a [`Table`].
pub fn cells<C: IntoView + 'static>(cells: impl IntoIterator<Item = C>) -> AnyView {
    view! { <tr>{cells.into_iter().map(|cell| view! { <td>{cell}</td> }).collect_view()}</tr> }.into_any()
}
