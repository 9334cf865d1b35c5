//! Prints the sea's height above each point, as a game's server finds it.
//!
//! cargo run --example server -- RECIPE SECONDS X Z [X Z ...]

use eddyline::{Backend, Recipe};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const USAGE: &str = "usage: server RECIPE SECONDS X Z [X Z ...]";
    let mut words = std::env::args().skip(1);
    let ocean = Recipe::load(words.next().ok_or(USAGE)?)?.build_ocean()?;
    let numbers: Vec<f64> = words.map(|word| word.parse()).collect::<Result<_, _>>()?;
    let (&time, coordinates) = numbers.split_first().ok_or(USAGE)?;
    let (points, []) = coordinates.as_chunks::<2>() else {
        return Err(USAGE.into());
    };
    for water in ocean.query_samples(&Backend::cpu(), points, time)? {
        println!("{:.5}", ocean.level() + f64::from(water.height));
    }
    Ok(())
}
