//! Flights with faults go through the command line and through the exported C, which must raise the same alarms.

use std::collections::BTreeSet;

use lapwing::diagnose::assess::judged;
use lapwing::diagnose::sensors::feed::Feed;
use lapwing::export::vectors::Script;
use lapwing::job::model_file::load;
use lapwing::job::operator::Vehicle;
use lapwing::onboard::monitor::Monitor;

use super::tools::{HARNESS, Project, expect_all, player};
use crate::common::{lapwing_in, read_bytes, real_log};

/// Replacements are compared after this many inputs, which is prime so that it meets every sensor.
const INPUTS_BETWEEN_CHECKS: usize = 211;

/// A vehicle's monitor, trained and exported by the command line.
struct Bench {
    project: Project,
    vehicle: Vehicle,
    /// Each symptom that has been confirmed, by name.
    symptoms: BTreeSet<String>,
}

#[track_caller]
fn lapwing(project: &Project, arguments: &[&str]) -> String {
    let run = lapwing_in(project.0.path(), arguments);
    assert!(run.status <= 1, "{arguments:?}: {}", run.stderr);
    run.stdout
}

impl Bench {
    fn new(project: Project, healthy: &str) -> Self {
        lapwing(&project, &["train", healthy, "-o", "vehicle.lapwing"]);
        lapwing(&project, &["export", "vehicle.lapwing", "--to", "c", "-o", "c"]);
        project.run("mv c/* .");
        let wraps = "-Wl,--wrap=lapwing_take_step,--wrap=lapwing_monitor_init";
        project.build_sanitised(&format!("{} '{HARNESS}/alarms.c' {wraps}", player()));
        let vehicle = load(&std::fs::read(project.0.path().join("vehicle.lapwing")).unwrap()).unwrap();
        Self { project, vehicle, symptoms: BTreeSet::new() }
    }

    /// Writes a log with this command, and checks the C against its diagnosis. Gives the channels that raised alarms.
    fn replay(&mut self, command: &[&str], faults: &[&str]) -> Vec<String> {
        let injections = faults.iter().flat_map(|&fault| ["--inject", fault]);
        let arguments: Vec<&str> = command.iter().copied().chain(["-o", "faulty.csv"]).chain(injections).collect();
        self.project.run("rm -f faulty.csv");
        lapwing(&self.project, &arguments);
        let report = lapwing(&self.project, &["diagnose", "faulty.csv", "--model", "vehicle.lapwing", "--json"]);
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report["self_trained"], false);
        let alarms = report["onboard_alarms"].as_array().unwrap();
        let mut reported = BTreeSet::new();
        for (alarm, event) in
            alarms.iter().flat_map(|alarm| ["raised", "confirmed", "cleared"].map(|event| (alarm, event)))
        {
            let channel = alarm[if event == "confirmed" { "confirmed_channel" } else { "channel" }].as_str();
            let happened = channel.zip(alarm[format!("{event}_s")].as_f64());
            reported
                .extend(happened.map(|(channel, time_s)| format!("{channel} {} {event} {time_s}", alarm["instance"])));
        }
        assert_eq!(self.events_in_c(), reported, "{faults:?}");
        alarms.iter().map(|alarm| alarm["channel"].as_str().unwrap().to_owned()).collect()
    }

    /// Each raising, confirming and clearing of an alarm, with the time of its sample on the log's clock.
    fn events_in_c(&mut self) -> BTreeSet<String> {
        let flight = read_bytes(self.project.read("faulty.csv")).unwrap().flights.swap_remove(0);
        let (model, spans) = (self.vehicle.model.onboard(), judged(&flight));
        let (mut script, mut monitor, mut step_times_s) = (Script::default(), Monitor::new(model), Vec::new());
        let mut inputs = 0;
        Feed::new(&flight, &spans).play(&model.params.timing, |time_s, time_us, input| {
            script.monitor_input(time_us, input);
            monitor.push(model, time_us, input);
            inputs += 1;
            if inputs % INPUTS_BETWEEN_CHECKS == 0 {
                expect_all(&mut script, &monitor, model);
                self.symptoms.extend(monitor.confirmed_alarms().map(|alarm| format!("{:?}", alarm.symptom)));
            }
            step_times_s.resize(script.steps.len(), time_s);
        });
        let output = self.project.play(&[script]);
        let events = output.lines().filter(|line| !line.starts_with("took")).map(|line| line.rsplit_once(' ').unwrap());
        events.map(|(event, step)| format!("{event} {}", step_times_s[step.parse::<usize>().unwrap()])).collect()
    }
}

fn empty_project() -> Project {
    Project(tempfile::tempdir().unwrap())
}

/// Keeps a comparison from being empty: each fault must raise an alarm on the channel or the sensor that it names.
#[track_caller]
fn assert_found(channels: &[String], faults: &[&str]) {
    for fault in faults {
        let named = fault.split([':', '.']).next().unwrap();
        assert!(channels.iter().any(|channel| channel.starts_with(named)), "{fault} raised only {channels:?}");
    }
}

fn replay_real(training: &str, log: &str, cases: &[&[&str]]) {
    let [training, log] = [training, log].map(real_log);
    let mut bench = Bench::new(empty_project(), training.to_str().unwrap());
    for faults in cases {
        assert_found(&bench.replay(&["convert", log.to_str().unwrap()], faults), faults);
    }
}

fn replay_simulated(vehicle: &[&str], cases: &[&[&str]]) -> BTreeSet<String> {
    let (project, command) = (empty_project(), [&["simulate", "--seconds", "100"], vehicle].concat());
    lapwing(&project, &[&command[..], &["-o", "healthy.csv"]].concat());
    let mut bench = Bench::new(project, "healthy.csv");
    for faults in cases {
        assert_found(&bench.replay(&command, faults), faults);
    }
    bench.symptoms
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn a_real_copter_with_two_imus() {
    let cases: [&[&str]; 3] = [
        &["gyro_y:bias@500s"],
        &["baro_height:bias@490s", "mag_x:stuck@530s"],
        &["accel_z:noise@490s", "gnss:dropout@540s"],
    ];
    replay_real("dataflash/copter_3.5.5_acuasi_3.bin", "dataflash/copter_3.5.5_acuasi_4.bin", &cases);
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn a_real_octocopter_with_a_200_hz_imu() {
    replay_real("ulog/octo_v1.14_cube_b.ulg", "ulog/octo_v1.14_cube_a.ulg", &[&["baro_height:bias=15@1065s"]]);
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn a_real_plane_with_airspeed() {
    let log = "tlog/plane_2012_arduleader.tlog";
    replay_real(log, log, &[&["airspeed:bias=10@1060s"]]);
}

#[test]
#[ignore = "needs LAPWING_LOGS"]
fn a_real_dji_with_no_imu() {
    let cases: [&[&str]; 2] = [&["gnss_east:bias=30@100s"], &["pitch:bias=25deg@250s"]];
    replay_real("dji/airdata_uiuc_a.csv", "dji/airdata_uiuc_b.csv", &cases);
}

#[test]
fn a_simulated_multirotor_with_every_symptom() {
    let cases: [&[&str]; 4] = [
        &["gyro_x:bias@40s", "baro:dropout@60s"],
        &["pitch:bias=5deg@40s", "mag_y:stuck@60s"],
        &["accel_x:bias=2@35s", "gyro_z.1:noise=20deg/s@60s"],
        &["gnss_north:drift@35s", "accel_z:noise@65s"],
    ];
    let symptoms = replay_simulated(&["--spare-sensors"], &cases);
    assert_eq!(Vec::from_iter(symptoms), ["Disagrees", "Frozen", "Jumps", "Noisy", "Silent"]);
}

#[test]
fn a_simulated_plane_and_rover() {
    replay_simulated(&["--airframe", "plane"], &[&["airspeed:bias=6@60s"]]);
    replay_simulated(&["--airframe", "rover"], &[&["mag_x:bias=0.2@50s"]]);
}
