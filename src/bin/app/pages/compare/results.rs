//! An experiment's tables and charts, each with its way to be saved.

use lapwing::job::compare::{self, Draw, Role, file_stem};
use leptos::prelude::*;

use super::session::Session;
use crate::browser::download;
use crate::components::{self, Activity, Glyph, Icon, Tone, activity_panel, live, notice, remark, save_png, sentence};

const CHART_HEIGHT: u32 = 260;

pub fn section(session: Session) -> AnyView {
    let report = Memo::new(move |_| {
        let finished: Vec<_> = session.ended.read().iter().flatten().flatten().cloned().collect();
        session.asked.read().as_ref().map(|asked| asked.report(&finished)).unwrap_or_default()
    });
    let failures = Memo::new(move |_| {
        let mut failures = Vec::new();
        for error in session.ended.read().iter().flatten().filter_map(|result| result.as_ref().err()) {
            let text = format!("A run failed, and is left out. {}", sentence(&error.0));
            failures.extend(Some(text).filter(|text| !failures.contains(text)));
        }
        failures
    });
    let notices = |tone, texts: Vec<String>| texts.into_iter().map(|text| notice(tone, text.into_any())).collect_view();
    // The first is the preset's own, which stands above.
    let notes = move || notices(Tone::Plain, report.read().notes.iter().skip(1).cloned().collect());
    let saving = Activity::default();
    view! {
        <div class="stack" role="alert" hidden=move || failures.read().is_empty()>{live(move || notices(Tone::Bad, failures.get()))}</div>
        {live(move || report.get().tables.into_iter().map(table).collect_view())}
        <div class="columns">{live(move || report.get().charts.into_iter().map(|each| chart(each, saving)).collect_view())}</div>
        {activity_panel(saving)}
        {live(notes)}
    }
    .into_any()
}

fn save_button(format: &'static str, title: &str, save: Box<dyn Fn(String)>) -> AnyView {
    let name = format!("{}.{}", file_stem(title), format.to_ascii_lowercase());
    view! {
        <button class="chip" aria-label=format!("{format} of {title}") on:click=move |_| save(name.clone())>
            <Icon glyph=Glyph::Download /> {format}
        </button>
    }
    .into_any()
}

fn table(table: compare::Table) -> AnyView {
    let headings: Vec<String> =
        [&table.heading].into_iter().chain(table.columns.iter().map(|column| &column.label)).cloned().collect();
    let row = |row: &compare::Row| {
        let cells = table.columns.iter().enumerate().map(|(index, column)| {
            let (text, role) = (table.text(index, row), column.role);
            view! { <td class:published=role == Role::Published class:timing=role == Role::Timing>{text}</td> }
        });
        view! { <tr><th scope="row">{row.label.clone()}</th> {cells.collect_view()}</tr> }
    };
    let rows = table.rows.iter().map(row).collect_view();
    let remarks = [
        (Role::Published, "The published figures come from other data than ours."),
        (Role::Timing, "Timings depend on the machine; a link repeats every other figure."),
    ];
    let remarks = remarks.into_iter().filter(|(role, _)| table.columns.iter().any(|column| column.role == *role));
    let remarks = remarks.map(|(_, text)| remark(text)).collect_view();
    let title = table.title.clone();
    let save = save_button("CSV", &title, Box::new(move |name| download(&name, table.csv().as_bytes())));
    view! {
        <section class="card scores">
            <div class="row spread"><h3>{title.clone()}</h3> {save}</div>
            {components::table(&title, &headings, rows)}
            {remarks}
        </section>
    }
    .into_any()
}

fn chart(chart: compare::Chart, saving: Activity) -> AnyView {
    let (plot, size, title) = (chart.plot(), chart.picture_size(), chart.title.clone());
    let figure = components::chart(plot.clone(), CHART_HEIGHT);
    let svg = move |name| saving.download(name, Draw(chart.clone()), Vec::new());
    let png = move |name| save_png(name, &plot, size);
    view! {
        <section class="card plotted">
            {figure}
            <div class="row">{save_button("SVG", &title, Box::new(svg))} {save_button("PNG", &title, Box::new(png))}</div>
        </section>
    }
    .into_any()
}
