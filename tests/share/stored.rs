//! What the first release made must mean the same in every later one. Never edit `links-1.json`.

use lapwing::job::compare::{Experiment, PRESETS};
use lapwing::job::model_file;
use lapwing::job::share::{CompareState, Fingerprint, Page, Shared, State};
use serde_json::{Value, json};
use strum::VariantArray;

use crate::{fields, forged, leaves};

/// A link of each page, with the JSON that it stood for.
pub fn links() -> Vec<(String, Value)> {
    serde_json::from_str(include_str!("links-1.json")).unwrap()
}

#[test]
fn a_stored_link_of_each_page_keeps_its_meaning() {
    let mut pages = Vec::new();
    for (link, file) in links() {
        let shared = Shared::from_link(&format!("https://example.org/lapwing/{link}")).unwrap();
        assert_eq!(shared, Shared::from_json(&file.to_string()).unwrap());
        let now = fields(&shared.state);
        for leaf in leaves(&file["state"]) {
            assert_eq!(now.pointer(&leaf), file["state"].pointer(&leaf), "{leaf} of {link}");
        }
        pages.push(shared.state.page());
    }
    assert_eq!(pages, Page::VARIANTS);
}

#[test]
fn the_stored_vehicle_keeps_its_fingerprint() {
    let vehicle = model_file::load(include_bytes!("../sensors/vehicle-1.lapwing")).unwrap();
    assert_eq!(Fingerprint::of_vehicle(&vehicle).to_string(), "8f28d3f92465c940");
}

/// A field that the baseline lacks would take whatever the default is when an old link is opened.
#[test]
fn the_baseline_pins_every_field() {
    let baseline: Value = serde_json::from_str(include_str!("../../src/job/share/baseline-1.json")).unwrap();
    let pages = Page::VARIANTS.iter().map(|&page| (format!("/pages/{}", page.name()), fields(&State::new(page))));
    let presets = PRESETS.iter().map(|preset| {
        (format!("/presets/{}", preset.id), json!(CompareState::of(Experiment::of(preset), Vec::new(), None).settings))
    });
    for (part, now) in pages.chain(presets) {
        for leaf in leaves(&now) {
            let advice = "add it to baseline-1.json, with the value that gives the earlier behaviour";
            assert!(baseline.pointer(&format!("{part}{leaf}")).is_some(), "{part}{leaf} is new: {advice}");
        }
    }
}

#[test]
fn the_reader_is_told_of_another_release() {
    let open =
        |release: &str, state| Shared::from_link(&forged("fleet", json!([release, state]).to_string().as_bytes()));
    assert_eq!(open(lapwing::VERSION, json!({})).unwrap().release_note(), None);
    let note = open("9.1.0", json!({"squads": 2})).unwrap().release_note().unwrap();
    assert!(note.starts_with("Lapwing 9.1.0 made this link"), "{note}");
    let error = open("9.1.0", json!({"wind": 2})).unwrap_err().to_string();
    assert!(error.starts_with("Lapwing 9.1.0 made this link") && error.contains("state.wind"), "{error}");
}
