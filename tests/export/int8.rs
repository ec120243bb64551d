use lapwing::export::Target;

use crate::models::{FLEET, LINK, VEHICLE, export, options, text};

#[test]
fn int8_takes_less_flash_and_reports_a_small_loss() {
    // The monitor's network is a small part of it.
    for (model, least_saving) in [(&VEHICLE, 4_000), (&FLEET, 70_000), (&LINK, 200_000)] {
        let [exact, int8] = [false, true].map(|int8| export(model, options(Target::C, int8)).unwrap());
        assert!(exact.summary.memory.unwrap().flash - int8.summary.memory.unwrap().flash > least_saving);
        assert!(exact.summary.losses.is_empty() && !int8.summary.losses.is_empty());
        for loss in &int8.summary.losses {
            let allowed = if loss.exact == 0.0 { 1.0 } else { 0.02 * loss.exact };
            assert!((loss.int8 - loss.exact).abs() < allowed, "{loss:?}");
            assert!(text(&int8, "README.md").contains(&loss.cells().join(" | ")));
        }
    }
}

#[test]
fn the_loss_is_measured_on_the_int8_weights() {
    for model in [&VEHICLE, &LINK] {
        let losses = export(model, options(Target::Onnx, true)).unwrap().summary.losses;
        assert!(losses.iter().any(|loss| loss.int8 != loss.exact), "{losses:?}");
    }
}
