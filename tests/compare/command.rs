//! `lapwing compare`.

use std::fs;

use super::common::{lapwing, lapwing_in};

#[test]
fn logs_take_the_place_of_the_simulator_in_any_order_and_tables_are_saved() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| lapwing_in(folder.path(), line.split(' '));
    run("simulate -o a.csv --seed 5 --seconds 80");
    run("simulate -o b.csv --seed 6 --seconds 80");
    fs::write(folder.path().join("notes.txt"), "no log").unwrap();
    let options = "--set deepest=0 --set cases=2 --sweep margin=2,4 --seeds 2 --json";
    let result = run(&format!("compare depth a.csv notes.txt b.csv {options} --csv tables")).json();
    assert_eq!(result, run(&format!("compare depth b.csv a.csv b.csv notes.txt {options}")).json());
    assert_eq!(result["logs"].as_array().unwrap().len(), 3);
    assert_eq!(result["settings"]["changes"]["cases"], "2");
    assert!(result["notes"][1].as_str().unwrap().starts_with("Left out notes.txt"));

    let saved = folder.path().join("tables/r2-running-free-by-depth-and-training-flight.csv");
    let row = csv::Reader::from_path(saved).unwrap().records().next().unwrap().unwrap();
    let cell = &result["tables"][1]["rows"][0]["cells"][0];
    assert_eq!((&row[0], cell["seeds"].as_u64()), ("Depth 0, margin = 2", Some(2)));
    assert_eq!(row[1].parse::<f32>().unwrap(), cell["mean"].as_f64().unwrap() as f32);

    for (line, message) in [
        ("compare dbn notes.txt", "no log can be used"),
        ("compare fleet a.csv", "takes no logs"),
        ("compare cases a.csv --sweep noise=typical,rough", "only simulated flights"),
    ] {
        let run = run(line);
        assert!(run.status == 2 && run.stderr.contains(message), "{line}: {}", run.stderr);
    }
}

#[test]
fn it_lists_presets_and_settings_and_prints_tables() {
    assert!(lapwing(["compare"]).stdout.lines().any(|line| line.starts_with("link_published")));
    assert!(lapwing(["compare", "dbn", "--settings"]).stdout.contains("a whole number from 60 to 6000"));
    let run = lapwing("compare rbm --set training_s=60 --set published-rbm-passes=2 --seeds 2".split(' '));
    assert!(run.stdout.lines().any(|line| line.starts_with("RBM 6") && line.contains(" ± ")), "{}", run.stdout);
    let refused = lapwing(["compare", "dbn", "--set", "passes=0"]);
    assert!(refused.status == 2 && refused.stderr.contains("passes is \"0\", but must be"), "{}", refused.stderr);
}
