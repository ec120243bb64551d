use lapwing::fleet;
use lapwing::job::compare::PRESETS;
use lapwing::job::share::{JSON_LIMIT, LINK_LIMIT, Page, ShareError, Shared, State};
use lapwing::link::LinkParams;
use serde_json::json;

use crate::{forged, read, stored};

#[test]
fn settings_that_are_each_allowed_but_take_hours_together_are_refused() {
    let network = json!({"layers": 8, "units": 128, "passes": 200, "simulated_passes": 200, "batch": 1});
    let nodes = json!({"feature_nodes": 1000, "enhancement_nodes": 4000});
    let states = [
        ("link", json!({"settings": {"network": network}})),
        ("fleet", json!({"squads": 200, "view": {"paused_at_s": 86_000.0}})),
        // Every vehicle runs this trigger in every window.
        (
            "fleet",
            json!({"settings": {"samples": 2000, "trigger": {"uav": nodes}}, "squads": 50, "view": {"paused_at_s": 20_000.0}}),
        ),
    ];
    for (page, state) in states {
        let error = read(page, state).unwrap_err().to_string();
        assert!(error.contains("minutes of one core"), "{error}");
    }
}

#[test]
fn long_work_is_told_from_what_any_page_offers() {
    let published = json!({"diagnoser": fleet::Settings::default().published().diagnoser});
    let mut offered = vec![("fleet", json!({"settings": published}))];
    // The baselines run only in the experiment.
    offered.push(("fleet", json!({"settings": {"samples": 60_000, "svm": {"cost": 400}}})));
    offered.push(("link", json!({"settings": {"network": LinkParams::published()}})));
    offered.extend(PRESETS.iter().map(|preset| ("compare", json!({"preset": preset.id, "seeds": preset.seeds}))));
    for (page, state) in offered {
        assert!(!read(page, state.clone()).unwrap().is_long_work(), "{state}");
    }
    for (page, state) in [
        ("fleet", json!({"settings": {"samples": 60_000, "diagnoser": {"uav": {"enhancement_nodes": 4900}}}})),
        ("fleet", json!({"squads": 100, "view": {"paused_at_s": 40_000.0}})),
        ("link", json!({"settings": {"network": {"layers": 4, "units": 128, "simulated_passes": 200}}})),
        ("compare", json!({"preset": "dbn", "seeds": 15})),
    ] {
        assert!(read(page, state.clone()).unwrap().is_long_work(), "{state}");
    }
}

#[test]
fn a_link_cut_anywhere_is_refused() {
    for (link, _) in stored::links() {
        for end in 0..link.len() {
            let error = Shared::from_link(&link[..end]).unwrap_err();
            assert!(matches!(error, ShareError::Damaged | ShareError::NotALink), "{error}");
        }
    }
}

#[test]
fn a_link_survives_mail_and_a_sentence() {
    let (link, _) = &stored::links()[0];
    let (start, end) = link.split_at(30);
    for mangled in
        [format!("<http://a/{link}>."), format!("{start}\r\n {end}"), format!("{start}%20{end})"), link[1..].into()]
    {
        assert_eq!(Shared::from_link(&mangled), Ok(Shared::from_link(link).unwrap()));
    }
}

#[test]
fn json_may_be_written_by_hand() {
    let typed = Shared::from_json(r#"{"format": 1.0, "page": "Fleet", "state": {"squads": 2.0}}"#).unwrap();
    assert_eq!(Ok(typed.state), read("fleet", json!({"squads": 2})));
}

#[test]
fn a_newer_format_says_so() {
    let link = State::new(Page::Fleet).to_link().unwrap();
    assert_eq!(Shared::from_link(&link.replace("/1.", "/2.")), Err(ShareError::Newer(2)));
    assert_eq!(Shared::from_json(r#"{"format": 2, "anything": 0}"#), Err(ShareError::Newer(2)));
}

#[test]
fn size_and_nesting_are_limited() {
    let bomb = forged("fleet", &vec![b' '; 64 * JSON_LIMIT]);
    assert!(bomb.len() < LINK_LIMIT);
    assert_eq!(Shared::from_link(&bomb), Err(ShareError::TooLarge));
    assert_eq!(Shared::from_link(&format!("#fleet/1.{}.0", "A".repeat(LINK_LIMIT))), Err(ShareError::TooLarge));
    assert_eq!(Shared::from_link(&forged("fleet", &[b'['; 100_000])), Err(ShareError::Damaged));
    let log = Shared::from_json(&"0.02,1.5\n".repeat(JSON_LIMIT)).unwrap_err().to_string();
    assert!(log.starts_with("this is not the JSON of a link (it is over 256 KiB)"), "{log}");
}

#[test]
fn a_setting_beyond_its_limit_is_named() {
    let fault = json!({"channel": "roll", "kind": "stuck", "start_s": 1});
    let injection = |time_s, vehicle| json!({"injections": [{"time_s": time_s, "vehicle": vehicle, "fault": null}]});
    for (page, state, words) in [
        ("diagnose", json!({"options": {"faults": vec![fault; 33]}}), "at most 32 faults"),
        (
            "diagnose",
            json!({"options": {"faults": [{"channel": "roll", "kind": "stuck", "start_s": 1, "end": 2}]}}),
            "faults.end",
        ),
        ("diagnose", json!({"options": {"sensors": {"threshold_scale": 0}}}), "from 0.25 to 4"),
        ("diagnose", json!({"options": {"sensors": {"seed": "one"}}}), "sensors.seed must be a whole number"),
        ("diagnose", json!({"logs": ["flight.bin"]}), "hexadecimal"),
        ("diagnose", json!({"view": {"zoom": {"start_s": 2, "end_s": 1}}}), "zoom"),
        ("vehicles", json!({"logs": vec!["0123456789abcdef"; 2001]}), "at most 2000 logs"),
        ("fleet", json!({"settings": {"samples": 1_000_000}}), "from 2000 to 60000"),
        ("fleet", json!({"squads": 251}), "at most 250 squads"),
        ("fleet", json!({"view": {"paused_at_s": 1e12}}), "24 hours"),
        ("fleet", json!({"view": {"speed": 1e9}}), "speed"),
        ("fleet", injection(-1, 0), "in order"),
        ("fleet", injection(1, 16), "on the map"),
        ("link", json!({"settings": {"network": {"passes": 201}}}), "from 1 to 200"),
        ("compare", json!({"preset": "fleet", "seeds": 21}), "from 1 to 20"),
        ("compare", json!({"preset": "fleet", "settings": {"samples": 1e9}}), "from 2000 to 60000"),
        (
            "compare",
            json!({"preset": "link", "seeds": 20, "settings": {"layers": 8, "units": 128}}),
            "minutes of one core",
        ),
        ("compare", json!({"preset": "fleet", "only": [1]}), "runs 0 to 0"),
        ("settings", json!({}), "no page"),
    ] {
        let error = read(page, state.clone()).unwrap_err().to_string();
        assert!(error.contains(words), "{state}: {error}");
    }
}

#[test]
fn a_message_quotes_little_and_no_control_character() {
    let error = read("fleet", json!({"\u{1b}[2J".repeat(5000): 1})).unwrap_err().to_string();
    assert!(error.len() < 400 && !error.contains(char::is_control), "{error}");
}
