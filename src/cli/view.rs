//! `eddyline view`

use super::args::ViewArgs;
use super::bake::overrides;
use super::messages::{busy, tell, wrote};
use crate::formats::claims::Claims;
use crate::formats::sink::Sink;
use crate::view::{self, Loader, Options};
use crate::{Error, Result, check};

pub(super) fn run(args: ViewArgs) -> Result<()> {
    let [width @ 16..=4096, height @ 16..=4096] = args.window.0[..] else {
        return Err(Error::input(
            "--window",
            "needs a width and a height from 16 to 4096, such as 1280x720",
        ));
    };
    args.time
        .map_or(Ok(()), |time| check::within("--time", time, 0.0..=1e9))?;
    let loader = Loader {
        path: args.recipe,
        overrides: overrides(&args.set),
    };
    let options = Options {
        loader,
        subject: args.show,
        size: [width, height],
        time: args.time,
        lines: args.lines,
    };
    let Some(path) = args.screenshot else {
        return view::open(options, tell).map_err(with_time_flag);
    };
    let recipe = options.loader.load()?;
    let mut claims = Claims::new(&Sink::disk());
    recipe
        .inputs()
        .iter()
        .for_each(|input| claims.protect(input));
    claims.claim(&path, &["png"])?;
    let notes =
        busy("drawing", || view::screenshot(&options, &recipe, &path)).map_err(with_time_flag)?;
    notes
        .iter()
        .for_each(|note| tell(format_args!("note: {note}")));
    wrote(&path);
    Ok(())
}

/// The viewer hands its flag straight to the particles, which name it `time`.
fn with_time_flag(error: Error) -> Error {
    match error {
        Error::Input {
            key,
            problem,
            place: None,
        } if key == "time" => Error::input("--time", problem),
        other => other,
    }
}
