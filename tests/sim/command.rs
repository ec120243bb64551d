//! `lapwing simulate`.

use crate::common::lapwing_in;

#[test]
fn impossible_settings_name_the_limit_and_write_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for (settings, cause) in [
        ("--seconds 1e9", "from 5 to 7200 seconds"),
        ("--seconds NaN", "from 5 to 7200 seconds"),
        ("--inject pitch:bias@500", "from 0 to under 120 s"),
        ("--inject airspeed:bias@10", "only a plane"),
        ("--inject gyro_x.2:bias@10", "sensors 0 and 1"),
        ("--airframe boat", "multirotor, plane, rover"),
    ] {
        let run = lapwing_in(folder.path(), format!("simulate -o a.csv {settings}").split(' '));
        assert!(run.status == 2 && run.stderr.contains(cause), "{settings}: {}", run.stderr);
        assert!(!folder.path().join("a.csv").exists());
    }
}
