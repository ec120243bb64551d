//! Long lists, narrowed by typing.

use leptos::prelude::*;

use super::{Table, cells};

/// A [`Table`] of text that may be long, with a search box. It shows the first rows that hold every word typed.
#[component]
pub fn SearchTable(label: &'static str, headings: Vec<&'static str>, rows: Vec<Vec<String>>) -> impl IntoView {
    let texts = rows.iter().map(|row| row.join(" ")).collect();
    let rows = StoredValue::new(rows);
    let show = move |found: Vec<usize>| {
        view! {
            <Table label headings=headings.clone()>
                {found.iter().map(|&index| cells(rows.read_value()[index].clone())).collect_view()}
            </Table>
        }
    };
    view! { <Search label=format!("Search the {}", label.to_lowercase()) texts most=200 show /> }
}

/// A search box over `texts`. `show` draws the places of the first `most` that hold every word typed.
#[component]
pub fn Search<V: IntoView + 'static>(
    #[prop(into)] label: String,
    texts: Vec<String>,
    most: usize,
    show: impl Fn(Vec<usize>) -> V + Send + Sync + 'static,
) -> impl IntoView {
    let query = RwSignal::new(String::new());
    let texts: Vec<String> = texts.iter().map(|text| text.to_lowercase()).collect();
    let found = Memo::new(move |_| {
        let query = query.read().to_lowercase();
        let matches = |&index: &usize| query.split_whitespace().all(|word| texts[index].contains(word));
        (0..texts.len()).filter(matches).collect::<Vec<_>>()
    });
    let remark = move || match found.read().len() {
        0 => Some("Nothing matches.".into()),
        count => (count > most).then(|| format!("The first {most} of {count}. Search to narrow them down.")),
    };
    view! {
        <label class="field">
            <span>{label}</span>
            <input type="search" bind:value=query />
        </label>
        {move || show(found.read().iter().copied().take(most).collect())}
        <p class="muted small" role="status">{remark}</p>
    }
}
