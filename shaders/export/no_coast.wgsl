fn swell_at(rest: Fixed, moment: SeaMoment) -> Swell {
    return Swell(layers_jet(rest, moment, 0u), OPEN_SEA);
}
