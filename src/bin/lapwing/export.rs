//! `lapwing export`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use lapwing::export::{DEFAULT_PREFIX, Exported, File, Loss, Memory, Options, Target};
use lapwing::job::export::Export;
use serde_json::json;

use crate::output::{Outputs, together};
use crate::terminal::{print, print_json, run_task, shown};

const AFTER_HELP: &str = "\
`lapwing train` saves a vehicle, and `lapwing fleet` and `lapwing link` save their models with --save.
Each export has a README, test vectors, a self-test and an example.

Examples:
  lapwing export hexa.lapwing --to c --prefix hexa -o firmware/hexa
  lapwing export link.lapwing --to rust --int8 -o link";

/// Write a trained model as C or no_std Rust for a microcontroller, or its networks as ONNX
#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Arguments {
    /// A vehicle, a fleet model or a link model
    #[arg(value_name = "FILE.lapwing")]
    model: PathBuf,
    /// What to write
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(["c", "rust", "onnx"]).try_map(|name| name.parse::<Target>()))]
    to: Target,
    /// The folder to write to, which is made if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Starts every name in C, the crate's name in Rust, and the files' names in ONNX
    #[arg(long, value_name = "NAME", default_value = DEFAULT_PREFIX)]
    prefix: String,
    /// Store the weights as int8, and print what accuracy that costs
    #[arg(long)]
    int8: bool,
    /// Replace files in the folder that have the same names as the export's
    #[arg(long)]
    force: bool,
    /// Print the files, the memory and the cost of int8 as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { model, to, output, prefix, int8, force, json } = arguments;
    if model.is_dir() {
        bail!("{} is a folder; give the path of a .lapwing file", model.display());
    }
    let (task, inputs) = (Export(Options { target: to, prefix, int8 }), [model]);
    let exported = run_task(&task, &inputs).with_context(|| format!("cannot export {}", inputs[0].display()))?;
    check_room(&output, &exported.files, &inputs[0], force)?;
    together(|drafts| {
        exported.files.iter().try_for_each(|file| {
            let path = output.join(&file.path);
            drafts.folder(path.parent().unwrap_or(&output))?;
            // An earlier export's README and test vectors hold tables.
            let place = Outputs::default().table(&path, |_| true)?;
            place.draft(drafts, |writer| Ok(writer.write_all(&file.bytes)?))
        })
    })?;
    if json {
        let Exported { summary, files } = &exported;
        print_json(&json!({
            "name": summary.name, "files": files.iter().map(|file| &file.path).collect::<Vec<_>>(),
            "memory": summary.memory, "losses": summary.losses, "version": lapwing::VERSION, "settings": task.0,
        }))?;
    } else {
        print(text(&exported, &output))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Refuses a folder that holds something else where a file of the export belongs.
fn check_room(folder: &Path, files: &[File], model: &Path, force: bool) -> Result<()> {
    for file in files {
        let path = folder.join(&file.path);
        let nearest = path.ancestors().skip(1).find(|above| above.exists());
        if let Some(above) = nearest.filter(|above| !above.is_dir()) {
            bail!("{} is a file, and the export needs a folder there; choose another folder", above.display());
        } else if path.symlink_metadata().is_err() {
            continue;
        } else if same_file::is_same_file(model, &path).unwrap_or(false) {
            bail!("{} is the model itself; choose another folder", path.display());
        } else if !path.is_file() {
            bail!("{} is in the way of a file of the export; choose another folder", path.display());
        } else if !force && !fs::read(&path).is_ok_and(|bytes| bytes == file.bytes) {
            bail!("{} exists and differs; choose another folder, or add --force to replace it", path.display());
        }
    }
    Ok(())
}

fn text(Exported { summary, files }: &Exported, folder: &Path) -> String {
    let mut lines = vec![format!(
        "Wrote {} as {} files in {}. Start with its README.md.",
        summary.name,
        files.len(),
        shown(folder)
    )];
    if let Some(Memory { flash, ram, stack }) = summary.memory {
        lines.push(format!(
            "On a Cortex-M4F it needs at most {flash} bytes of flash, {ram} of RAM and {stack} of stack."
        ));
    }
    lines.push(summary.weights.clone());
    if !summary.losses.is_empty() {
        let width = summary.losses.iter().map(|loss| loss.measure.chars().count()).max().unwrap_or(0);
        let rows = [Loss::HEADINGS.map(String::from)].into_iter().chain(summary.losses.iter().map(Loss::cells));
        lines.extend(rows.map(|[measure, exact, int8]| format!("  {measure:width$}  {exact:>8}  {int8:>8}")));
    }
    lines.join("\n")
}
