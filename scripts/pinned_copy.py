#!/usr/bin/env python3
"""Times one copy from GPU 0 to pinned memory: the least that a result of that size can cost."""

import argparse
import time

import torch

TRIALS = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bytes", type=int)
    size = parser.parse_args().bytes
    source = torch.ones(size, dtype=torch.uint8, device="cuda:0")
    target = torch.zeros(size, dtype=torch.uint8, pin_memory=True)
    times = []
    for _ in range(TRIALS):
        torch.cuda.synchronize()
        start = time.perf_counter()
        target.copy_(source, non_blocking=True)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    best = min(times)
    print(
        f"{size / 1e6:.1f} MB to pinned memory: {best * 1e3:.3f} ms, {size / best / 1e9:.1f} GB/s"
    )


if __name__ == "__main__":
    main()
