"""Every figure of speed and memory in docs/results.md. Run it on an idle machine.

python benchmarks/speed.py [PART…]
"""

import argparse
from functools import partial

import commands
import matching
import scoring
from measuring import hardware

PARTS = {
    "scoring": scoring.main,
    "starting": commands.starting,
    "training": commands.training,
    "streaming": commands.streaming,
    "large-training": commands.large_training,
    "partners": matching.partners,
    "groups": matching.groups,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} [all]")
    parser.add_argument("--no-transformer", action="store_true", help="leave out the slow peers")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {min(unknown)}")
    PARTS["scoring"] = partial(scoring.main, not arguments.no_transformer)
    print(hardware())
    for part in arguments.parts or PARTS:
        PARTS[part]()
