//! What the command line refuses to replace, and what it leaves behind when it is stopped.
#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Stdio};

use lapwing::flight::{Event, EventLevel};
use tempfile::{TempDir, tempdir};

use crate::common::{Run, lapwing_in};
use crate::flights::*;

fn folder_with_log() -> TempDir {
    let folder = tempdir().unwrap();
    save(folder.path(), "log.csv", &healthy());
    folder
}

fn run(folder: &TempDir, line: &str) -> Run {
    lapwing_in(folder.path(), line.split(' '))
}

/// A shell script in which `$0` is the program.
fn shell(folder: &TempDir, script: &str) -> Command {
    let mut command = Command::new("sh");
    command.current_dir(folder).args(["-c", script, env!("CARGO_BIN_EXE_lapwing")]).stdout(Stdio::null());
    command
}

fn names(folder: &Path) -> Vec<String> {
    let entries = folder.read_dir().into_iter().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn no_flight_log_is_replaced_whatever_its_name() {
    let folder = folder_with_log();
    let logs: [(&str, &[u8]); 6] = [
        ("px4", b"ULog\x01\x12\x35\x01\0\0\0\0\0\0\0\0"),
        ("encrypted", b"ULogEnc\x01"),
        ("packed", b"PK\x03\x04"),
        ("damaged.bin", b"\0\0\x01\x02"),
        ("table", b"time_s,roll,pitch\n0,0.1,0.2\n0.1,0.1,0.2\n"),
        ("unmapped", b"a;b\n0;1\n1;2\n"),
    ];
    for (name, bytes) in logs {
        fs::write(folder.path().join(name), bytes).unwrap();
        for command in [
            "diagnose log.csv --report",
            "diagnose log.csv --repaired",
            "train log.csv -o",
            "convert log.csv -o",
            "fields log.csv yaw -o",
            "inspect log.csv --propose-mapping",
            "simulate -o",
            "fleet --save",
            "link --save",
            "link --filled",
        ] {
            let run = run(&folder, &format!("{command} {name}"));
            assert!(run.status == 2 && run.stderr.contains("flight log"), "{command} {name}: {}", run.stderr);
        }
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), bytes);
    }
}

#[test]
fn a_command_can_be_run_again_but_only_a_flight_replaces_lapwings_csv() {
    let folder = folder_with_log();
    for line in [
        "simulate --seconds 30 -o flight.csv",
        "convert log.csv -o flight.csv",
        "diagnose log.csv --report flight.html --repaired repaired.csv",
        "train log.csv -o quad.bin",
        "fields log.csv roll pitch -o fields.csv",
        "export quad.bin --to c -o c --force",
        "export quad.bin --to rust -o rust --force",
        "export quad.bin --to onnx -o onnx --force",
    ] {
        for run in [run(&folder, line), run(&folder, line)] {
            assert_eq!(run.status, 0, "{line}: {}", run.stderr);
        }
    }
    for line in [
        "diagnose --report flight.csv log.csv",
        "diagnose --repaired flight.csv log.csv",
        "train -o flight.csv log.csv",
        "fields log.csv roll -o flight.csv",
    ] {
        assert!(run(&folder, line).stderr.contains("flight log"), "{line}");
    }
}

#[test]
fn a_read_only_file_stays_and_a_replaced_one_keeps_its_mode_and_its_links() {
    let folder = folder_with_log();
    let path = folder.path().join("out.csv");
    let mode = || path.metadata().unwrap().permissions().mode() & 0o777;
    assert!(shell(&folder, "umask 027; $0 fields log.csv roll -o out.csv").status().unwrap().success());
    assert_eq!(mode(), 0o640);

    fs::write(&path, "mine").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    assert!(run(&folder, "convert log.csv -o out.csv").stderr.contains("read-only"));
    assert_eq!(fs::read(&path).unwrap(), b"mine");

    fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
    symlink("out.csv", folder.path().join("link.csv")).unwrap();
    assert_eq!(run(&folder, "convert log.csv -o link.csv").status, 0);
    assert!(mode() == 0o600 && fs::read(&path).unwrap().starts_with(b"time_s,"));
}

#[test]
fn a_closed_output_changes_no_exit_status() {
    let folder = folder_with_log();
    for (line, status) in [("simulate --seconds 30 -o new.csv", 0), ("inspect log.csv", 0), ("inspect x", 2), ("x", 2)]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = shell(&folder, &format!("$0 {line}"));
        let ended = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status), "{line}");
    }
}

#[test]
fn a_signal_leaves_nothing_behind() {
    for signal in [1, 2, 15] {
        let folder = folder_with_log();
        let mut child = shell(&folder, "exec $0 evaluate log.csv --write new/cases").spawn().unwrap();
        while names(&folder.path().join("new/cases/flights")).is_empty() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        shell(&folder, &format!("kill -{signal} {}", child.id())).status().unwrap();
        let ended = child.wait().unwrap();
        // A test run under `nohup`, or in the background, hands on signals that are ignored.
        if !ended.success() || signal == 15 {
            assert_eq!((ended.signal(), names(folder.path())), (Some(signal), vec!["log.csv".into()]));
        }
    }
}

#[test]
fn an_export_that_runs_out_of_room_leaves_all_as_it_was() {
    let folder = folder_with_log();
    run(&folder, "train log.csv -o quad.lapwing");
    fs::create_dir(folder.path().join("old")).unwrap();
    fs::write(folder.path().join("old/README.md"), "mine").unwrap();
    for output in ["new/monitor", "old"] {
        let script = format!("ulimit -f 40; $0 export quad.lapwing --to c --force -o {output}");
        let ended = shell(&folder, &script).output().unwrap();
        assert!(ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("cannot write"));
    }
    assert_eq!(names(folder.path()), ["log.csv", "old", "quad.lapwing"]);
    assert_eq!(names(&folder.path().join("old")), ["README.md"]);
    assert_eq!(fs::read(folder.path().join("old/README.md")).unwrap(), b"mine");
}

#[test]
fn control_and_direction_characters_reach_no_terminal_or_cell() {
    const ODD: &str = "\u{1b}\u{9b}\u{7f}\t\u{202e}\u{2066}\u{200f}";
    let folder = tempdir().unwrap();
    let mut flight = healthy();
    flight.firmware = "a~b".into();
    flight.parameters.insert("a~b".into(), 1.0);
    flight.mode_names.values_mut().for_each(|name| *name = "a~b".into());
    flight.events.insert(0, Event { time_s: 0.0, level: EventLevel::Error, text: "a~b".into() });
    let text = String::from_utf8(as_file("", &flight).bytes).unwrap().replacen("voltage", "a~b", 1);
    fs::write(folder.path().join(format!("{ODD}.csv")), text.replace('~', ODD)).unwrap();
    let mut shown = String::new();
    for line in [
        "diagnose ~.csv --repaired repaired.csv",
        "diagnose ~.csv --json",
        "diagnose --~.csv",
        "inspect ~.csv",
        "inspect ~.csv --json",
        "inspect ~",
        "convert ~.csv -o converted.csv",
        "fields ~.csv",
        "fields ~.csv a~b -o fields.csv",
        "simulate --seconds 30 -o ~",
    ] {
        let Run { stdout, stderr, .. } = run(&folder, &line.replace('~', ODD));
        shown += &(stdout + &stderr);
    }
    for name in ["repaired.csv", "converted.csv", "fields.csv"] {
        shown += &fs::read_to_string(folder.path().join(name)).unwrap();
    }
    assert_eq!(shown.lines().find(|line| line.contains(|letter| ODD.contains(letter))), None);
    assert_eq!(run(&folder, &format!("diagnose {ODD}.csv --json")).json()["file"], format!("{ODD}.csv"));
}
