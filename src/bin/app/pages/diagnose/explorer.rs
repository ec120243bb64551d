//! Any numeric field of a log: search for it, plot it, save it.

use std::collections::BTreeMap;

use lapwing::chart::{Colour, Curve, TimePlot};
use lapwing::flight::Span;
use lapwing::job::logs::{FieldsCsv, ListFields, ReadFields};
use lapwing::log::ReadOptions;
use leptos::prelude::*;
use web_sys::File;

use super::shared::View;
use crate::browser::name_after;
use crate::components::{
    Activity, Folded, TimeAxis, activity_panel, chip, download_button, fetched, live, search, time_chart, zoom_buttons,
};

const FIELDS_SHOWN: usize = 60;

/// One flight of a log. `flight` counts from 0.
#[derive(Clone)]
pub struct Source {
    pub file: File,
    pub read: ReadOptions,
    pub flight: usize,
}

#[derive(Clone, Copy)]
struct Explorer {
    source: StoredValue<Source>,
    activity: Activity,
    /// In the order that they were picked.
    chosen: RwSignal<Vec<String>>,
    zoom: RwSignal<Option<Span>>,
    plots: RwSignal<BTreeMap<String, TimePlot>>,
}

/// The log is read again only when this is opened.
pub fn section(source: Source, view: View) -> AnyView {
    let open = !view.fields.read_untracked().is_empty();
    view! { <Folded title="Explore every field" note="Search, plot and save anything in the log" open>{content(source.clone(), view)}</Folded> }
        .into_any()
}

fn content(source: Source, view: View) -> AnyView {
    let file = Some(source.file.clone());
    let list = ListFields { read: source.read.clone(), flight: source.flight, search: String::new() };
    let explorer = Explorer {
        source: StoredValue::new(source),
        activity: Activity::default(),
        chosen: view.fields,
        zoom: view.fields_zoom,
        plots: RwSignal::default(),
    };
    Effect::new(move || {
        view.fields.track();
        untrack(|| explorer.read_chosen());
    });
    let picker = fetched(list, file, "List the fields", move |fields| {
        Some(explorer.picker(fields.iter().map(|field| field.name.clone()).collect()))
    });
    vec![picker, activity_panel(explorer.activity), explorer.charts()].into_any()
}

impl Explorer {
    fn picker(self, names: Vec<String>) -> AnyView {
        let texts = names.clone();
        let chips = move |found: &[usize]| {
            let chips = found.iter().map(|&index| self.chip(&names[index])).collect_view();
            view! { <div class="row fields-found" role="group" aria-label="Fields">{chips}</div> }.into_any()
        };
        search("fields", &texts, FIELDS_SHOWN, Box::new(chips))
    }

    fn chip(self, name: &str) -> AnyView {
        let (shown, toggled) = (name.to_owned(), name.to_owned());
        chip(name, move || self.chosen.read().contains(&shown), move || self.toggle(&toggled))
    }

    fn toggle(self, name: &str) {
        self.chosen.update(|chosen| match chosen.iter().position(|other| other == name) {
            Some(place) => _ = chosen.remove(place),
            None => chosen.push(name.into()),
        });
    }

    fn read_chosen(self) {
        let mut missing = self.chosen.get_untracked();
        self.plots.write().retain(|name, _| missing.contains(name));
        missing.retain(|name| !self.plots.read_untracked().contains_key(name));
        if missing.is_empty() {
            return self.activity.cancel();
        }
        self.activity.start(async move {
            let (task, file) = self.task(missing.clone());
            let read = self.activity.run(task, &[file]).await?;
            self.plots.write().extend(missing.into_iter().zip(read).map(|(name, series)| {
                (name.clone(), TimePlot::new(name, "", vec![Curve::of_signal("", Colour::Blue, series.signal())]))
            }));
            Ok(())
        });
    }

    fn task(self, names: Vec<String>) -> (ReadFields, File) {
        let Source { file, read, flight } = self.source.get_value();
        (ReadFields { read, flight, names }, file)
    }

    fn charts(self) -> AnyView {
        let saving = Activity::default();
        let save = move || {
            let (task, file) = self.task(self.chosen.get_untracked());
            saving.download(name_after(&file.name(), "fields.csv"), FieldsCsv(task), vec![file]);
        };
        live(move || {
            let plots = self.plots.read();
            let plots: Vec<&TimePlot> =
                self.chosen.read_untracked().iter().filter_map(|name| plots.get(name)).collect();
            let spans = plots.iter().filter_map(|plot| plot.span());
            let whole = spans.reduce(|a, b| Span::new(a.start_s.min(b.start_s), a.end_s.max(b.end_s)))?;
            let axis = TimeAxis::kept(whole, whole, self.zoom);
            let charts = plots.iter().map(|&plot| time_chart(plot.clone(), axis, 160));
            let all = view! {
                <div class="row spread">
                    <div class="row" role="group" aria-label="Plotted fields">
                        {plots.iter().map(|plot| self.chip(&plot.title)).collect_view()}
                        {download_button("These fields as CSV", save)}
                    </div>
                    {zoom_buttons(axis)}
                </div>
                {activity_panel(saving)}
                {charts.collect_view()}
            };
            Some(all.into_any())
        })
    }
}
