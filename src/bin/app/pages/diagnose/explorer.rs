//! Any numeric field of a log: search for it, plot it, save it.

use std::collections::BTreeMap;

use lapwing::chart::{Colour, Curve, TimePlot};
use lapwing::flight::Span;
use lapwing::job::logs::{FieldsCsv, ListFields, ReadFields};
use lapwing::log::ReadOptions;
use leptos::prelude::*;
use web_sys::File;

use super::shared::View;
use crate::browser::{download, name_after};
use crate::components::{Activity, ActivityPanel, Folded, Glyph, Icon, Search, TimeAxis, TimeChart, ZoomButtons};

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
    let (listing, names) = (Activity::default(), RwSignal::new(None::<Vec<String>>));
    let (file, task) =
        (source.file.clone(), ListFields { read: source.read.clone(), flight: source.flight, search: String::new() });
    let list = move || {
        let (task, file) = (task.clone(), file.clone());
        listing.start(async move {
            names.set(Some(listing.run(task, &[file]).await?.into_iter().map(|field| field.name).collect()));
            Ok(())
        });
    };
    list();
    let explorer = Explorer {
        source: StoredValue::new(source),
        activity: Activity::default(),
        chosen: view.fields,
        zoom: view.fields_zoom,
        plots: RwSignal::default(),
    };
    Effect::watch(move || view.fields.track(), move |(), _, _| explorer.read_chosen(), true);
    view! {
        <ActivityPanel activity=listing />
        <div hidden=move || listing.is_running() || names.read().is_some()>
            <button on:click=move |_| list()>"List the fields"</button>
        </div>
        {move || names.get().map(|names| explorer.picker(names))}
        <ActivityPanel activity=explorer.activity />
        {explorer.charts()}
    }
    .into_any()
}

impl Explorer {
    fn picker(self, names: Vec<String>) -> AnyView {
        let texts = names.clone();
        let chips = move |found: Vec<usize>| {
            let chips = found.into_iter().map(|index| self.chip(names[index].clone()));
            view! { <div class="row fields-found" role="group" aria-label="Fields">{chips.collect_view()}</div> }
        };
        view! { <Search label="Search the fields" texts most=FIELDS_SHOWN show=chips /> }.into_any()
    }

    fn chip(self, name: String) -> impl IntoView + use<> {
        let (shown, toggled) = (name.clone(), name.clone());
        let pressed = move || self.chosen.read().contains(&shown).to_string();
        view! { <button class="chip" aria-pressed=pressed on:click=move |_| self.toggle(&toggled)>{name}</button> }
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

    fn charts(self) -> impl IntoView {
        let saving = Activity::default();
        let save = move |_| {
            let (task, file) = self.task(self.chosen.get_untracked());
            saving.start(async move {
                let name = name_after(&file.name(), "fields.csv");
                download(&name, saving.run(FieldsCsv(task), &[file]).await?.as_bytes());
                Ok(())
            });
        };
        move || {
            let plots = self.plots.read();
            let plots: Vec<&TimePlot> =
                self.chosen.read_untracked().iter().filter_map(|name| plots.get(name)).collect();
            let spans = plots.iter().filter_map(|plot| plot.span());
            let whole = spans.reduce(|a, b| Span::new(a.start_s.min(b.start_s), a.end_s.max(b.end_s)))?;
            let axis = TimeAxis::kept(whole, whole, self.zoom);
            let charts = plots.iter().map(|&plot| view! { <TimeChart plot=plot.clone() axis height=160 /> });
            Some(view! {
                <div class="row spread">
                    <div class="row" role="group" aria-label="Plotted fields">
                        {plots.iter().map(|plot| self.chip(plot.title.clone())).collect_view()}
                        <button on:click=save><Icon glyph=Glyph::Download /> "These fields as CSV"</button>
                    </div>
                    <ZoomButtons axis />
                </div>
                <ActivityPanel activity=saving />
                {charts.collect_view()}
            })
        }
    }
}
