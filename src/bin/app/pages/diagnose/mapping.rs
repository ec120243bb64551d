//! Confirming which column of a CSV is which channel.

use std::sync::Arc;

use lapwing::log::{MappedColumn, Mapping, Proposal};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::download;
use crate::components::{Folded, cells, choice, download_button, live, search, sentence, table};

const COLUMNS_SHOWN: usize = 60;

/// Open until the mapping has given a result, and folded away after that.
pub fn section(proposal: Arc<Proposal>) -> AnyView {
    let session = expect_context::<Session>();
    let mapping = RwSignal::new(proposal.mapping.clone());
    let proposal = StoredValue::new(proposal);
    let worked = Memo::new(move |_| session.opened.read().is_some());
    let question = move || {
        let doubts =
            proposal.read_value().doubts.iter().map(|doubt| view! { <li>{sentence(doubt)}</li> }).collect_view();
        view! {
            <section class="card">
                <h1>"Which column is which?"</h1>
                <ul class="doubts">{doubts}</ul>
                {form(session, proposal, mapping)}
            </section>
        }
    };
    live(move || match worked.get() {
        true => view! { <Folded title="Column mapping">{form(session, proposal, mapping)}</Folded> }.into_any(),
        false => question().into_any(),
    })
}

fn form(session: Session, proposal: StoredValue<Arc<Proposal>>, mapping: RwSignal<Mapping>) -> AnyView {
    let names: Vec<String> = proposal.read_value().columns.iter().map(|column| column.name.clone()).collect();
    let show = move |shown: &[usize]| {
        let rows = shown.iter().map(|&column| row(proposal, column, mapping)).collect_view();
        table("Columns", &["Column", "First values", "Channel", "Unit", "Reversed"], rows)
    };
    let columns = search("columns", &names, COLUMNS_SHOWN, Box::new(show));
    let save =
        move || download("mapping.json", &serde_json::to_vec_pretty(&mapping.get()).expect("a mapping is plain data"));
    view! {
        <p class="muted">
            "This is Lapwing's best guess. Correct it, then confirm. Axes point forward, right and down, or north, east "
            "and down; tick Reversed for one that points the other way."
        </p>
        <div class="stack tight mapping">{columns}</div>
        <div class="row">
            <button class="primary" on:click=move |_| session.change_log(|options| options.read.mapping = Some(mapping.get()))>
                "Confirm and diagnose"
            </button>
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
    cells([sample.name.into_any(), values.into_any(), channel_choice, live(unit_choice), reversed.into_any()])
}
