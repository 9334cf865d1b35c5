"""Prints the values that src/ocean/spectrum_tests.rs expects, from PyPI's wavespectra."""

import math

import numpy as np
import xarray as xr
from wavespectra.construct.direction import cartwright
from wavespectra.construct.frequency import jonswap, pierson_moskowitz, tma

HEIGHT, PERIOD, DEPTH = 2.0, 8.0, 10.0
RATIOS = [0.7, 0.8, 0.9, 1.0, 1.1, 1.5, 2.0, 4.0]


def main() -> None:
    hertz = np.arange(0.02, 12.5, 0.000125)
    freq = xr.DataArray(hertz, {"freq": hertz}, "freq")
    spectra = {
        "pierson-moskowitz": pierson_moskowitz(freq, fp=1 / PERIOD, hs=HEIGHT),
        "jonswap": jonswap(freq, fp=1 / PERIOD, hs=HEIGHT),
        "tma": tma(freq, fp=1 / PERIOD, hs=HEIGHT, dep=DEPTH),
    }
    for name, spectrum in spectra.items():
        # wavespectra's densities are per hertz.
        values = np.interp(np.array(RATIOS) / PERIOD, hertz, spectrum.to_numpy()) / math.tau
        print(name, ", ".join(f"{value:.6g}" for value in values))

    degrees = np.arange(0.0, 360.0, 0.5)
    exponent = 10
    width = math.degrees(math.sqrt(2 / (exponent + 1)))
    spread = cartwright(xr.DataArray(degrees, {"dir": degrees}, "dir"), dm=0.0, dspr=width).to_numpy()
    print("spreading", ", ".join(f"{math.degrees(spread[2 * angle]):.6g}" for angle in (0, 20, 45, 90)))


if __name__ == "__main__":
    main()
