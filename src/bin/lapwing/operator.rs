//! Commands.

#[derive(clap::Subcommand)]
pub enum Command {
    Diagnose,
}

pub fn run(_command: Command) -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("this command is not built yet")
}
