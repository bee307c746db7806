"""Tries the mixes of a range of seeds: python -m tests.oracle FIRST LAST [--jobs N] [--keep DIR]"""

import argparse
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.oracle.trial import try_seed


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.oracle", description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the files and project of each failure")
    parser.add_argument(
        "--fix", action="append", default=[], metavar="OPTION=VALUE", help="as in gold=quotes"
    )
    parser.add_argument("--quiet", action="store_true", help="print only the tally")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.last + 1)
    attempt = partial(try_seed, keep=arguments.keep, **dict(pair.split("=") for pair in arguments.fix))
    failed, left_out = defaultdict(list), defaultdict(list)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for seed, (why_left_out, kinds, report) in zip(seeds, pool.map(attempt, seeds), strict=True):
            if why_left_out:
                left_out[why_left_out].append(seed)
            for kind in kinds:
                failed[kind].append(seed)
            if kinds and not arguments.quiet:
                print(report, end="\n\n", flush=True)
    failures, skipped = (len(set().union(*tally.values())) for tally in (failed, left_out))
    print(
        f"{len(seeds)} mixes: {len(seeds) - failures - skipped} pass, {failures} fail, {skipped} are left out."
    )
    for heading, tally in (("failed", failed), ("left out", left_out)):
        for kind, own in sorted(tally.items(), key=lambda pair: -len(pair[1])):
            print(f"{len(own):5} {heading}: {kind}. Seeds {' '.join(map(str, own[:8]))}")
    return int(bool(failures))


if __name__ == "__main__":
    sys.exit(main())
