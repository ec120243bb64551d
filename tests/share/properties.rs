use lapwing::fleet::{Fleet, GainFault, Quantity};
use lapwing::job::share::{FleetState, Identify, Injection, Shared, State};
use lapwing::job::{Job, decode};
use lapwing::log::MemoryFile;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::{leaves, read, stored};

fn any_value() -> impl Strategy<Value = Value> {
    prop_oneof![
        (0..300u64).prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        (-1.0..2.0).prop_map(|number: f64| number.into()),
        any::<f64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        ".{0,20}".prop_map(Value::from),
        prop::sample::select(vec![json!(null), json!([]), json!({}), json!([[0]])]),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_state_is_refused_or_comes_back_the_same(which: Index, edits in prop::collection::vec((any::<Index>(), any_value()), 0..3)) {
        let mut file = which.get(&stored::links()).1.clone();
        for (leaf, value) in edits {
            let leaf = leaf.get(&leaves(&file["state"])).clone();
            *file["state"].pointer_mut(&leaf).unwrap() = value;
        }
        if let Ok(state) = read(file["page"].as_str().unwrap(), file["state"].clone()) {
            prop_assert_eq!(&Shared::from_link(&state.to_link().unwrap()).unwrap().state, &state);
            prop_assert_eq!(&Shared::from_json(&state.to_json()).unwrap().state, &state);
            if let State::Fleet(state) = state {
                prop_assert!(Fleet::new(&state.settings, state.squads).is_ok());
            }
        }
    }

    #[test]
    fn an_edited_link_is_refused(which: Index, place: Index, letter in "[A-Za-z0-9_]") {
        let link = which.get(&stored::links()).0.clone();
        let (mut edited, place) = (link.clone(), 1 + place.index(link.len() - 1));
        edited.replace_range(place..=place, &letter);
        prop_assert_eq!(Shared::from_link(&edited).is_ok(), edited == link);
    }

    #[test]
    fn any_text_is_refused(text in "(#fleet/1\\.)?.{0,60}") {
        prop_assert!(Shared::from_link(&text).is_err() && Shared::from_json(&text).is_err());
    }
}

#[test]
fn a_replayed_fleet_is_the_live_one() {
    let mut state = FleetState::default();
    let [mut live, mut replayed] = [(); 2].map(|()| Fleet::new(&state.settings, state.squads).unwrap());
    for frame in 1..=900 {
        live.advance(0.0167);
        if frame % 200 == 0 {
            let fault = (frame != 600).then_some(GainFault { quantity: Quantity::Velocity, size: 0.05 });
            state.injections.push(Injection { time_s: live.time_s(), vehicle: frame % 3, fault });
            live.inject(frame % 3, fault);
        }
    }
    let mut made = 0;
    while state.replay_step(&mut replayed, &mut made, live.time_s()) {}
    assert_eq!((replayed.time_s(), &replayed.events), (15.0, &live.events));
    assert!(replayed.members.iter().zip(&live.members).all(|(a, b)| (a.position, a.fault) == (b.position, b.fault)));

    state.rewind();
    let standing: Vec<_> = state.injections.iter().map(|injection| (injection.time_s, injection.vehicle)).collect();
    assert_eq!(standing, [(0.0, 1), (0.0, 2)]);
}

#[test]
fn a_fingerprint_is_the_start_of_the_sha256() {
    let file = MemoryFile { name: "log".into(), bytes: b"abc".into() };
    let reply = Job::from(Identify {}).reply(&[&file], &mut |_| {}).unwrap().output;
    let prints: Vec<lapwing::job::share::Fingerprint> = decode(&reply).unwrap();
    assert_eq!(json!(prints), json!(["ba7816bf8f01cfea"]));
}
