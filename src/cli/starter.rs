//! `eddyline new`, `eddyline schema` and `eddyline completions`

use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::Command;
use super::messages::{say, tell, wrote};
use crate::bake::Subject;
use crate::formats::claims::Claims;
use crate::formats::sink::Sink;
use crate::{Result, check};

pub(super) const SCHEMA: &str = include_str!("../../schema/recipe.schema.json");
pub(super) const RIVER: &str = include_str!("starters/river.toml");
const SCHEMA_NAME: &str = "eddyline.schema.json";

pub(super) fn new(kind: Subject, path: Option<PathBuf>) -> Result<()> {
    let (name, text) = match kind {
        Subject::Flow => ("flow.toml", include_str!("starters/flow.toml")),
        Subject::River => ("river.toml", RIVER),
        Subject::Ocean => ("ocean.toml", include_str!("starters/ocean.toml")),
        Subject::Noise => ("noise.toml", include_str!("starters/noise.toml")),
        Subject::Particles => ("particles.toml", include_str!("starters/particles.toml")),
    };
    let path = path.unwrap_or_else(|| name.into());
    Claims::new(&Sink::disk()).claim(&path, &["toml"])?;
    check::that(
        !path.exists(),
        &path.display().to_string(),
        "is already there; choose another name with -o",
    )?;
    Claims::new(&Sink::disk()).claim(&path.with_file_name(SCHEMA_NAME), &["json"])?;
    let own_name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(char::is_control, " ");
    // Editors that use Taplo, such as VS Code with Even Better TOML, read this first line.
    write(
        &path,
        &format!(
            "#:schema ./{SCHEMA_NAME}\n{}",
            text.replace(name, &own_name)
        ),
    )?;
    write(&path.with_file_name(SCHEMA_NAME), SCHEMA)?;
    tell(format_args!(
        "see it with: eddyline view {}",
        path.display()
    ));
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    Sink::disk()
        .write_bytes(path, text.as_bytes())
        .map(|()| wrote(path))
}

pub(super) fn completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "eddyline", &mut script);
    say(String::from_utf8_lossy(&script));
}
