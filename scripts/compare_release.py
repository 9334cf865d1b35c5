"""Times the WGSL grid kernels and the Danish straits' flow in two builds of eddyline, by turns, at 1024².

Usage: python scripts/compare_release.py target/release/eddyline EARLIER_BINARY
"""

import sys

from racing import HEADER, RUNS, bench, row

KERNELS = ["noise 2D, grid", "noise 3D, grid", "curl 2D, grid", "curl 3D, grid", "Gerstner x32, grid"]


def kernel_ms(binary: str, kernel: str) -> float:
    (timed,) = bench(binary, "--only", kernel, "--sizes", "1024")["kernels"]
    return float(timed["sizes"][0]["adapter"]["kernel_ms"])


def flow_ms(binary: str) -> float:
    return float(bench(binary, "--only", "Danish", "--sizes", "1024")["solves"][0]["flow_ms"])


def main() -> None:
    newer, earlier = sys.argv[1:]
    print(HEADER)
    for kernel in KERNELS:
        runs = [(kernel_ms(newer, kernel), kernel_ms(earlier, kernel)) for _ in range(RUNS)]
        print(row(f"WGSL {kernel}", "the earlier build", runs), flush=True)
    runs = [(flow_ms(newer), flow_ms(earlier)) for _ in range(RUNS)]
    print(row("The whole Danish flow", "the earlier build", runs))


if __name__ == "__main__":
    main()
