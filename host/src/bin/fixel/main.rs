//! The `fixel` command. Each subcommand has a module, with its arguments and its `run`.

mod bake;
mod bench;
mod chip;
mod compare;
mod info;
mod init;
mod input;
mod pack;
mod render;
mod signals;
mod terminal;
#[cfg(feature = "view")]
mod view;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use fixel_host::Result;

/// Draw 3D scenes and models as a microcontroller will, and bake them for flashing
#[derive(Parser)]
#[command(name = "fixel", version, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    Render(render::Args),
    #[cfg(feature = "view")]
    View(view::Args),
    Init(init::Args),
    Bake(bake::Args),
    Info(info::Args),
    Compare(compare::Args),
    Bench(bench::Args),
    /// Print a tab-completion script for a shell
    #[command(after_help = COMPLETING)]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  fixel render ship.obj -o ship.png                  a picture; no scene file is needed
  fixel init ship.obj                                ship.json: camera, lights and style to edit
  fixel view ship.json --format rgb565               a window that follows your edits
  fixel bake ship.json -o ship.fxl --format rgb565   a pack for your firmware

Exit status: 0 on success, 1 if `compare` finds a limit exceeded, 2 on any error.";

const COMPLETING: &str = "\
Add one of these to your shell's start-up file:
  source <(fixel completions bash)
  source <(fixel completions zsh)      after compinit
  fixel completions fish | source";

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        terminal::say("error", error);
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Render(args) => render::run(&args),
        #[cfg(feature = "view")]
        Command::View(args) => view::run(&args),
        Command::Bake(args) => bake::run(&args),
        Command::Bench(args) => bench::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Info(args) => info::run(&args),
        Command::Compare(args) => return compare::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "fixel", &mut script);
            terminal::print(String::from_utf8_lossy(&script))
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
