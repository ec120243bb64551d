"""Builds Rust exports for a Cortex-M4F, runs their self-tests under QEMU, and checks their READMEs' memory.

Usage: rust_on_board.py EXPORT...    It needs rust-src, arm-none-eabi-gcc and qemu-system-arm.
"""

import os
import re
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

TARGET = "thumbv7em-none-eabihf"
BOARD = Path(__file__).parent / "c" / "harness" / "board.c"
STATES = {
    "monitor": "exported::Monitor",
    "fleet": "(exported::Agent, exported::Detector, [f32; exported::SCRATCH_LEN])",
    "link": "exported::Receiver",
}
MANIFEST = """
[package]
name = "board"
edition = "2024"
[lib]
path = "lib.rs"
crate-type = ["staticlib"]
[dependencies]
exported = {{ package = "{name}", path = "{path}", features = ["self-test"] }}
[profile.release]
opt-level = "s"
lto = true
codegen-units = 1
panic = "abort"
"""
LIBRARY = """#![no_std]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {{ loop {{}} }}
#[unsafe(no_mangle)]
extern "C" fn state_bytes() -> usize {{ size_of::<{state}>() }}
#[unsafe(no_mangle)]
extern "C" fn passes() -> bool {{ exported::self_test::run().is_ok() }}
"""
PROGRAM = r"""#include <stdbool.h>
#include <stdio.h>
extern bool passes(void);
extern unsigned state_bytes(void);
int main(void) { printf("%u", state_bytes()); return !passes(); }
"""
GCC = "arm-none-eabi-gcc -O2 -mcpu=cortex-m4 -mthumb -mfpu=fpv4-sp-d16 -mfloat-abi=hard -Wl,-z,noexecstack"
QEMU = "timeout 60 qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -nic none -semihosting"


def run(folder: Path, line: str) -> str:
    done = subprocess.run(line.split(), cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{line} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def frame_bytes(code: str) -> int:
    """All that a function ever takes from the stack pointer."""
    if re.search(r"\tsub\S*\tsp, (sp, )?r", code):
        sys.exit("a function's frame has no fixed size")
    total = sum(map(int, re.findall(r"\tsub\S*\tsp, (?:sp, )?#(\d+)", code) + re.findall(r"\[sp, #-(\d+)\]!", code)))
    total += sum(4 * len(saved.split(",")) for saved in re.findall(r"\t(?:push\S*\t|stmdb\tsp!, )\{(.*)\}", code))
    doubles = re.findall(r"\tvpush\t\{d(\d+)(?:-d(\d+))?\}", code)
    return total + sum(8 * (int(last or first) - int(first) + 1) for first, last in doubles)


def deepest_stack(listing: str) -> int:
    """The deepest path through the call graph. A call through a pointer may reach any function that none names."""
    functions = dict(re.findall(r"^[0-9a-f]+ <(.+)>:\n((?:.+\n)*)", listing, re.MULTILINE))
    named = {name: set(re.findall(r"\tb\S*\t[0-9a-f]+ <([^+>]+)>", code)) - {name} for name, code in functions.items()}
    unnamed = set(functions) - {"passes"} - set().union(*named.values())

    @cache
    def depth(name: str, callers: frozenset[str]) -> int:
        pointed = unnamed if re.search(r"\tbl?x\t(?!lr)", functions[name]) else set()
        callees = (named[name] | pointed) - callers - {name}
        return frame_bytes(functions[name]) + max((depth(callee, callers | {name}) for callee in callees), default=0)

    return depth("passes", frozenset())


def measure(export: Path, folder: Path) -> dict[str, int]:
    name = re.findall(r'name = "(\w+)"', (export / "Cargo.toml").read_text())[0]
    (folder / "Cargo.toml").write_text(MANIFEST.format(name=name, path=export.resolve()))
    (folder / "lib.rs").write_text(LIBRARY.format(state=STATES[name.rsplit("_")[-1]]))
    (folder / "main.c").write_text(BOARD.read_text() + PROGRAM)
    run(folder, f"cargo build --release -Zbuild-std=core --target {TARGET} --target-dir target")
    library = f"target/{TARGET}/release/libboard.a"
    run(folder, f"{GCC} --specs=rdimon.specs -Wl,--section-start=.vectors=0 main.c {library} -o test.elf")
    ram = int(run(folder, f"{QEMU} -kernel test.elf"))
    run(folder, f"{GCC} -nostdlib -Wl,--gc-sections,--entry=passes,--undefined=passes {library} -o alone.elf")
    total = int(run(folder, "arm-none-eabi-size alone.elf").split()[6])
    vectors = re.findall(r"(\w+) \w .*vectors", run(folder, "arm-none-eabi-nm --print-size --size-sort alone.elf"))
    # The self-test keeps the state on its stack.
    stack = deepest_stack(run(folder, "arm-none-eabi-objdump -d alone.elf")) - ram
    return {"flash": total - sum(int(size, 16) for size in vectors), "RAM": ram, "stack": stack}


def main() -> int:
    os.environ["RUSTC_BOOTSTRAP"] = "1"
    holds = True
    with tempfile.TemporaryDirectory() as folder:
        for export in map(Path, sys.argv[1:]):
            stated = dict(re.findall(r"\| (\w+) \| (\d+) bytes", (export / "README.md").read_text()))
            found = measure(export, Path(folder))
            print(f"{export} passed:", ", ".join(f"{part} {size} of {stated[part]}" for part, size in found.items()))
            holds &= all(size <= int(stated[part]) for part, size in found.items())
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
