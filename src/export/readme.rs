//! The README of one export.

use super::names::Names;
use super::{File, Loss, Summary, Target};
use crate::VERSION;

/// Rows under a heading.
pub fn table<const COLUMNS: usize>(headings: [&str; COLUMNS], rows: impl Iterator<Item = [String; COLUMNS]>) -> String {
    let mut text = format!("| {} |\n{}|\n", headings.join(" | "), "|---".repeat(COLUMNS));
    rows.for_each(|row| add_row(&mut text, &row));
    text
}

fn add_row(text: &mut String, cells: &[String]) {
    *text += &format!("| {} |\n", cells.join(" | "));
}

pub(super) fn file(names: &Names, target: Target, manual: &str, summary: &Summary) -> File {
    let start = match target {
        Target::C => include_str!("c/readme.md"),
        Target::Rust => include_str!("rust/readme.md"),
        Target::Onnx => include_str!("onnx/readme.md"),
    };
    let mut text = format!("{}\n{manual}", start.replace("KIND", &names.kind.to_string()));
    if let Some(memory) = summary.memory {
        let rows = [("flash", memory.flash), ("RAM", memory.ram), ("stack", memory.stack)];
        let rows = rows.into_iter().map(|(name, bytes)| [name.into(), format!("{bytes} bytes")]);
        let build = if target == Target::C { "GCC's `-O2`" } else { "`opt-level = \"s\"` and LTO" };
        text += &format!(
            "\n## Memory\n\nAt most this much on a Cortex-M4F with {build}, without the self-test. Flash holds the code \
             and the model.\nRAM is one monitor, agent or receiver, and stack is what the deepest call, initialising \
             included, adds to yours.\n\n{}",
            table(["memory", "size"], rows)
        );
    }
    text += &format!("\n## Weights\n\n{}\n", summary.weights);
    if !summary.losses.is_empty() {
        text += &format!("\n{}", table(Loss::HEADINGS, summary.losses.iter().map(Loss::cells)));
    }
    let origin =
        format!("Exported by Lapwing {VERSION}. The code is under the MIT or the Apache-2.0 licence, as you choose.");
    File::new("README.md", format!("# {}\n\n{origin}\n\n{}", names.title(), names.apply(&text)))
}
