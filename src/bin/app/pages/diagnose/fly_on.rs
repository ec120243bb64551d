//! A sample flown again, with the reconstruction fed back to its autopilot.

use lapwing::chart::{Colour, Curve, Line, LinePlot, Marker, Stroke, TimePlot};
use lapwing::flight::Signal as Samples;
use lapwing::job::simulation::{FlownOn, FlownTrack, FlyOn};
use lapwing::sim::Sample;
use leptos::prelude::*;

use crate::components::{Folded, TimeAxis, chart, fetched, time_chart};

/// For no fault, the fault, and the reconstruction.
const STYLES: [(Colour, Stroke); 3] =
    [(Colour::Grey, Stroke::Dashed), (Colour::Red, Stroke::Thin), (Colour::Green, Stroke::Thick)];
const HEIGHT: u32 = 300;

/// The flights are simulated when this is opened. A sample with no fault has nothing to show.
pub fn section(sample: Sample) -> Option<AnyView> {
    let content = move || fetched(FlyOn { scenario: sample.scenario() }, None, "Fly it again", comparison);
    let section = || {
        view! { <Folded title="Could it have flown on?" note="Feed the reconstruction back to the autopilot">{content()}</Folded> }
    };
    (!sample.scenario().faults.is_empty()).then(|| section().into_any())
}

fn comparison(flown: &FlownOn) -> Option<AnyView> {
    let place = |&[north, east, _]: &[f32; 3]| (f64::from(east), f64::from(north));
    let line = |(track, (colour, stroke)): (&FlownTrack, _)| {
        Line::new(&track.label, colour, track.position.iter().map(place).collect()).with_stroke(stroke)
    };
    let crash = |(track, (colour, _)): (&FlownTrack, (Colour, Stroke))| {
        Some(Marker { at: place(track.impact_s.and(track.position.last())?), label: "Crash".into(), colour })
    };
    let height = |(track, (colour, stroke)): (&FlownTrack, _)| {
        let values: Vec<f32> = track.position.iter().map(|[_, _, down]| -down).collect();
        Curve::of_signal(&track.label, colour, Samples { time_s: &track.time_s, values: &values }).with_stroke(stroke)
    };
    let styled = || flown.tracks.iter().zip(STYLES);
    let map = LinePlot::track("True track (m)", styled().map(line).collect());
    let map = LinePlot { markers: styled().filter_map(crash).collect(), ..map };
    let heights = TimePlot::new("True height", "m", styled().map(height).collect());
    let axis = TimeAxis::new(heights.span()?);
    let view = view! {
        <p>{flown.text.clone()}</p>
        <div class="columns">{time_chart(heights, axis, HEIGHT)} {chart(map, HEIGHT)}</div>
    };
    Some(view.into_any())
}
