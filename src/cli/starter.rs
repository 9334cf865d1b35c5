//! `eddyline new`, `eddyline schema` and `eddyline completions`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::CommandFactory;

use super::args::{Command, Kind};
use super::bake::wrote;
use super::claims::Claims;
use super::{say, tell};
use crate::formats::staged::Staged;
use crate::{Result, check, recipe};

const SCHEMA_NAME: &str = "eddyline.schema.json";

pub(super) fn new(kind: Kind, path: Option<PathBuf>) -> Result<()> {
    let (name, text) = match kind {
        Kind::Flow => ("flow.toml", include_str!("starters/flow.toml")),
        Kind::Ocean => ("ocean.toml", include_str!("starters/ocean.toml")),
        Kind::Noise => ("noise.toml", include_str!("starters/noise.toml")),
        Kind::Particles => ("particles.toml", include_str!("starters/particles.toml")),
    };
    let path = path.unwrap_or_else(|| name.into());
    Claims::default().claim(&path, &["toml"])?;
    check::that(!path.exists(), &path.display().to_string(), "is already there; choose another name with -o")?;
    Claims::default().claim(&path.with_file_name(SCHEMA_NAME), &["json"])?;
    let own_name = path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
    // Editors that use Taplo, such as VS Code with Even Better TOML, read this first line.
    write(&path, &format!("#:schema ./{SCHEMA_NAME}\n{}", text.replace(name, &own_name)))?;
    write(&path.with_file_name(SCHEMA_NAME), &recipe::schema())?;
    tell(format_args!("see it with: eddyline view {}", path.display()));
    Ok(())
}

fn write(path: &Path, text: &str) -> Result<()> {
    Staged::with(path, |writer| Ok(writer.write_all(text.as_bytes())?))?.commit().map(|()| wrote(path))
}

pub(super) fn completions(shell: clap_complete::Shell) {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "eddyline", &mut script);
    say(String::from_utf8_lossy(&script));
}
