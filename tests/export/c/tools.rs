//! Compilers and the emulator.

use std::fs;

use lapwing::export::vectors::{Script, Step};
use lapwing::export::{Options, Target};
use lapwing::flight::Channel;
use lapwing::onboard::monitor::{Model, Monitor};
use tempfile::TempDir;

use crate::models::{export, on_disk, run, shell};

pub const STRICT: &str = "-Wall -Wextra -Wpedantic -Werror";
pub const M4F: &str = "arm-none-eabi-gcc -O2 -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard";
pub const HARNESS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/export/c/harness");
/// Unoptimised, since compiling takes longer than running. Nothing allocates, so nothing can leak.
const SANITISED: &str = "cc -std=c99 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all";
const NO_LEAK_CHECK: &str = "ASAN_OPTIONS=detect_leaks=0";
const QEMU: &str = "timeout 600 qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -nic none \
                    -semihosting-config enable=on,target=native -icount shift=5 -kernel";

/// An export in a folder of its own.
pub struct Project(pub TempDir);

impl Project {
    pub fn new(model: &[u8], int8: bool) -> Self {
        Self::with_prefix(model, int8, "lapwing")
    }

    pub fn with_prefix(model: &[u8], int8: bool, prefix: &str) -> Self {
        Self(on_disk(&export(model, Options { target: Target::C, prefix: prefix.into(), int8 }).unwrap()))
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        run(self.0.path(), line)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.0.path().join(path)).unwrap()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(path), contents).unwrap();
    }

    /// Leaves an object and a call graph beside each source of the library.
    pub fn compile_for_board(&self) {
        self.run(&format!("{M4F} -std=c99 {STRICT} -fcallgraph-info=su -c *.c"));
    }

    /// Links those objects with more, and runs the program. It is an error if its status is not zero.
    pub fn run_on_board(&self, more: &str) -> Result<String, String> {
        let link = "--specs=rdimon.specs -Wl,--section-start=.vectors=0 -lm -o board.elf";
        self.run(&format!("{M4F} -std=c99 {STRICT} -I. *.o {more} '{HARNESS}/board.c' {link}"));
        shell(self.0.path(), &format!("{QEMU} board.elf"))
    }

    /// Builds the library and more for this computer, with every access and conversion checked.
    pub fn build_sanitised(&self, more: &str) {
        self.run(&format!("{SANITISED} {STRICT} -I. *.c {more} -lm -o sanitised"));
    }

    #[track_caller]
    pub fn run_sanitised(&self) -> String {
        self.run(&format!("{NO_LEAK_CHECK} ./sanitised"))
    }

    /// Writes the file that [`player`] reads, and gives how many steps it has. Each script starts from a reset.
    pub fn write_steps(&self, scripts: &[Script]) -> usize {
        const BEGIN: [u8; 8] = [0, 0, 0, 0, 255, 0, 0, 0];
        let mut bytes = Vec::new();
        for script in scripts {
            bytes.extend(BEGIN);
            for Step { time, op, index, values } in &script.steps {
                bytes.extend(time.to_le_bytes());
                bytes.extend([*op as u8, *index as u8, values.len() as u8, 0]);
                bytes.extend(values.iter().flat_map(|value| value.to_le_bytes()));
            }
        }
        self.write("steps", bytes);
        scripts.iter().map(|script| 1 + script.steps.len()).sum()
    }

    /// Plays scripts to a sanitised build of [`player`].
    #[track_caller]
    pub fn play(&self, scripts: &[Script]) -> String {
        let steps = self.write_steps(scripts);
        let output = self.run_sanitised();
        assert!(output.ends_with(&format!("took {steps} steps\n")), "{output}");
        output
    }
}

/// Expects every alarm and every replacement to be the same as this monitor's, to the bit.
pub fn expect_all(script: &mut Script, monitor: &Monitor, model: Model) {
    script.expect_alarms(monitor);
    Channel::ALL.into_iter().for_each(|channel| script.expect_replacement(monitor, model, channel));
}

/// The sources of a program that takes its steps from a file.
pub fn player() -> String {
    format!("test/lapwing_steps.c '{HARNESS}/player.c'")
}
