//! Confirming which column of a CSV is which channel.

use std::sync::Arc;

use lapwing::log::{MappedColumn, Mapping, Proposal};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::download;
use crate::components::{Choice, Folded, Glyph, Icon, Search, Table, cells, sentence};

const COLUMNS_SHOWN: usize = 60;

/// Open until the mapping has given a result, and folded away after that.
pub fn section(proposal: Arc<Proposal>) -> AnyView {
    let session = expect_context::<Session>();
    let mapping = RwSignal::new(proposal.mapping.clone());
    let proposal = StoredValue::new(proposal);
    let worked = Memo::new(move |_| session.opened.read().is_some());
    let section = move || {
        match worked.get() {
        true => view! { <Folded title="Column mapping">{form(session, proposal, mapping)}</Folded> }.into_any(),
        false => view! {
            <section class="card">
                <h1>"Which column is which?"</h1>
                <ul class="doubts">
                    {proposal.read_value().doubts.iter().map(|doubt| view! { <li>{sentence(doubt)}</li> }).collect_view()}
                </ul>
                {form(session, proposal, mapping)}
            </section>
        }
        .into_any(),
    }
    };
    section.into_any()
}

fn form(session: Session, proposal: StoredValue<Arc<Proposal>>, mapping: RwSignal<Mapping>) -> AnyView {
    let names: Vec<String> = proposal.read_value().columns.iter().map(|column| column.name.clone()).collect();
    let many = names.len() > COLUMNS_SHOWN;
    let table = move |shown: Vec<usize>| {
        view! {
            <Table label="Columns" headings=vec!["Column", "First values", "Channel", "Unit", "Reversed"]>
                {shown.into_iter().map(|column| row(proposal, column, mapping)).collect_view()}
            </Table>
        }
    };
    let columns = match many {
        true => view! { <Search label="Search the columns" texts=names most=COLUMNS_SHOWN show=table /> }.into_any(),
        false => table((0..names.len()).collect()).into_any(),
    };
    let save =
        move |_| download("mapping.json", &serde_json::to_vec_pretty(&mapping.get()).expect("a mapping is plain data"));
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
            <button on:click=save><Icon glyph=Glyph::Download /> "Mapping for the command line"</button>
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
    let channels =
        proposal.get_value().targets.iter().map(|target| (target.channel.clone(), target.channel.clone())).collect();
    let channel_choice = view! {
        <Choice
            label=format!("Channel of {}", sample.name)
            options=[vec![(String::new(), "Not used".to_owned())], channels].concat()
            value=channel
            on_change=move |channel| replace(MappedColumn { column: name.get_value(), channel, ..MappedColumn::default() })
        />
    };
    let unit_choice = move || {
        let proposal = proposal.get_value();
        let units = &proposal.targets.iter().find(|target| target.channel == *channel.read())?.units;
        let options = units.iter().map(|unit| (unit.clone(), unit.clone()));
        let options: Vec<_> = [(String::new(), "Choose…".to_owned())].into_iter().chain(options).collect();
        (!units.is_empty()).then(|| {
            view! {
                <Choice
                    label=format!("Unit of {}", name.read_value())
                    options
                    value=Signal::derive(move || current.read().unit.clone())
                    on_change=move |unit| replace(MappedColumn { unit, ..current.get() })
                />
            }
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
        values.into_any(),
        channel_choice.into_any(),
        unit_choice.into_any(),
        reversed.into_any(),
    ])
}
