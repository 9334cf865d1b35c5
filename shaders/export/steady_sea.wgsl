// In seconds.
alias SeaMoment = Fixed;

fn moment_at(time: Fixed) -> SeaMoment {
    return time;
}

fn ocean_jet(rest: Fixed, moment: SeaMoment) -> WaveJet {
    var jet = WaveJet();
    for (var index = 0u; index != SINUSOID_COUNT; index++) {
        jet += sinusoid_jet(index, rest, moment);
    }
    return jet;
}

fn surface_at(rest: Fixed, moment: SeaMoment) -> eddyline_Surface {
    return surface_of(ocean_jet(rest, moment), 0.0);
}
