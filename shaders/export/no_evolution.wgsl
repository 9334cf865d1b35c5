// For noise that neither evolves nor is warped, and so draws nothing.

alias Moment = Fixed;

fn draws_at(moment: Moment, octave: u32, potential: u32) -> Draws {
    return Draws();
}
