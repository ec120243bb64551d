//! Confirming which column of a CSV is which channel.

use std::sync::Arc;

use lapwing::log::{MappedColumn, Mapping, Proposal};
use leptos::prelude::*;
use web_sys::File;

use crate::browser::download;
use crate::components::{cells, choice, download_button, live, search, sentence, table};

const COLUMNS_SHOWN: usize = 60;

/// What is known of the CSVs that have been asked about since the page was loaded.
#[derive(Clone, Copy, Default)]
pub struct Mappings(RwSignal<Vec<Csv>>);

#[derive(Clone)]
pub struct Csv {
    pub file: File,
    /// Empty until it has had a proposal.
    pub header: Vec<String>,
    pub confirmed: Option<Mapping>,
}

impl Mappings {
    pub fn of(self, file: &File) -> Option<Csv> {
        self.0.read().iter().find(|csv| csv.file == *file).cloned()
    }

    pub fn confirmed(self, file: &File) -> Option<Mapping> {
        self.of(file)?.confirmed
    }

    pub fn confirm(self, file: &File, mapping: Mapping) {
        self.change(file, &|csv| csv.confirmed = Some(mapping.clone()));
    }

    pub fn note_header(self, file: &File, proposal: &Proposal) {
        self.change(file, &|csv| csv.header = header(proposal));
    }

    /// The latest that was confirmed for a file with the same columns.
    fn for_alike(self, proposal: &Proposal) -> Option<Mapping> {
        let header = header(proposal);
        self.0.read().iter().rev().filter(|csv| csv.header == header).find_map(|csv| csv.confirmed.clone())
    }

    fn change(self, file: &File, change: &dyn Fn(&mut Csv)) {
        let unknown = Csv { file: file.clone(), header: Vec::new(), confirmed: None };
        let mut csv = untrack(|| self.of(file)).unwrap_or(unknown);
        change(&mut csv);
        let all = &mut self.0.write();
        all.retain(|other| other.file != *file);
        all.push(csv);
    }
}

fn header(proposal: &Proposal) -> Vec<String> {
    proposal.columns.iter().map(|column| column.name.clone()).collect()
}

/// The card that asks before a file can be read.
pub fn question(file: &File, proposal: &Proposal, form: AnyView) -> AnyView {
    let doubts = proposal.doubts.iter().map(|doubt| view! { <li>{sentence(doubt)}</li> }).collect_view();
    view! {
        <section class="card">
            <h1>"Which column is which?"</h1>
            <p class="muted about">{file.name()}</p>
            <ul class="doubts">{doubts}</ul>
            {form}
        </section>
    }
    .into_any()
}

/// Starts from the mapping `in_use`, if there is one.
pub fn form(
    proposal: Arc<Proposal>,
    in_use: Option<Mapping>,
    action: &'static str,
    confirm: Box<dyn Fn(Mapping)>,
) -> AnyView {
    let (origin, mapping) = match (in_use, untrack(|| expect_context::<Mappings>().for_alike(&proposal))) {
        (Some(mapping), _) => ("This is your mapping.", mapping),
        _ if proposal.doubts.is_empty() => ("This is how Lapwing reads the file.", proposal.mapping.clone()),
        (None, Some(mapping)) => ("This is the mapping that you confirmed for a file with the same columns.", mapping),
        (None, None) => ("This is Lapwing's best guess.", proposal.mapping.clone()),
    };
    let (names, mapping, proposal) = (header(&proposal), RwSignal::new(mapping), StoredValue::new(proposal));
    let show = move |shown: &[usize]| {
        let rows = shown.iter().map(|&column| row(proposal, column, mapping)).collect_view();
        table("Columns", &["Column", "Range", "First values", "Channel", "Unit", "Reversed"], rows)
    };
    let columns = search("columns", &names, COLUMNS_SHOWN, Box::new(show));
    let save =
        move || download("mapping.json", &serde_json::to_vec_pretty(&mapping.get()).expect("a mapping is plain data"));
    view! {
        <p class="muted">
            {origin} " Check each unit against the column's range, then confirm. Axes point forward, right and down, or "
            "north, east and down; tick Reversed for one that points the other way."
        </p>
        <div class="stack tight mapping">{columns}</div>
        <div class="row">
            <button class="primary" on:click=move |_| confirm(mapping.get())>{action}</button>
            {download_button("Mapping for the command line", save)}
        </div>
    }
    .into_any()
}

fn row(proposal: StoredValue<Arc<Proposal>>, index: usize, mapping: RwSignal<Mapping>) -> AnyView {
    let sample = proposal.read_value().columns[index].clone();
    let name = StoredValue::new(sample.name.clone());
    let current = Memo::new(move |_| {
        let mapped = mapping.read().columns.iter().find(|mapped| mapped.column == *name.read_value()).cloned();
        mapped.unwrap_or(MappedColumn { column: name.get_value(), ..MappedColumn::default() })
    });
    let replace = move |new: MappedColumn| {
        let columns = &mut mapping.write().columns;
        // A channel has one column, so giving it to this one takes it from any other.
        columns.retain(|other| other.column != new.column && other.channel != new.channel);
        columns.extend(Some(new).filter(|new| !new.channel.is_empty()));
    };
    let channel = Memo::new(move |_| current.read().channel.clone());
    // Each name is its own label, and the empty one comes first.
    let options = |blank: &str, names: Vec<String>| {
        [(String::new(), blank.to_owned())].into_iter().chain(names.into_iter().map(|name| (name.clone(), name)))
    };
    let channel_choice = choice(
        &format!("Channel of {}", sample.name),
        options("Not used", proposal.read_value().targets.iter().map(|target| target.channel.clone()).collect()),
        move || channel.get(),
        move |channel| replace(MappedColumn { column: name.get_value(), channel, ..MappedColumn::default() }),
    );
    let unit_choice = move || {
        let proposal = proposal.get_value();
        let units = &proposal.targets.iter().find(|target| target.channel == *channel.read())?.units;
        (!units.is_empty()).then(|| {
            choice(
                &format!("Unit of {}", name.read_value()),
                options("Choose…", units.clone()),
                move || current.read().unit.clone(),
                move |unit| replace(MappedColumn { unit, ..current.get() }),
            )
        })
    };
    let reversed = view! {
        <input
            type="checkbox"
            aria-label=format!("{} is reversed", sample.name)
            hidden=move || channel.read().is_empty()
            prop:checked=move || current.read().reversed
            on:change=move |event| replace(MappedColumn { reversed: event_target_checked(&event), ..current.get() })
        />
    };
    let values = view! { <span class="muted">{sample.values.join("  ·  ")}</span> };
    cells([
        sample.name.into_any(),
        sample.range.into_any(),
        values.into_any(),
        channel_choice,
        live(unit_choice),
        reversed.into_any(),
    ])
}
