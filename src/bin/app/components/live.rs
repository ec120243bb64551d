//! Parts of a view that change. Leptos compiles a closure that stands in a view anew each time, at about 2 kB, so
//! they all go through these.

use std::time::Duration;

use leptos::prelude::*;

type Build = Box<dyn Fn() -> AnyView + Send>;

/// Built again whenever a signal that `build` reads changes.
pub fn live<V: IntoAny>(build: impl Fn() -> V + Send + 'static) -> AnyView {
    let build: Build = Box::new(move || build().into_any());
    build.into_any()
}

/// Built each time that `holds` turns true, and at no other time.
pub fn when<V: IntoAny>(
    holds: impl Fn() -> bool + Send + Sync + 'static,
    build: impl Fn() -> V + Send + 'static,
) -> AnyView {
    fn erased(holds: Box<dyn Fn() -> bool + Send + Sync>, build: Build) -> AnyView {
        let holds = Memo::new(move |_| holds());
        live(move || holds.get().then(|| untrack(&build)))
    }
    erased(Box::new(holds), Box::new(move || build().into_any()))
}

/// Built once this many frames have been painted, so that a long view does not block the page in one task.
pub fn after_frames(frames: u32, build: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    fn count_down(frames: u32, is_due: RwSignal<bool>) {
        match frames {
            // A frame's callback comes before its painting, and a timer after.
            0 => set_timeout(move || _ = is_due.try_set(true), Duration::ZERO),
            _ => request_animation_frame(move || count_down(frames - 1, is_due)),
        }
    }
    let is_due = RwSignal::new(false);
    count_down(frames, is_due);
    when(move || is_due.get(), build)
}
