"""Times a compiled kmcos model. Runs under kmcos's own Python (3.9), in the model's folder.

Arguments: edge of the lattice in cells, simulated time, first seed, least seconds to time.
Runs replicas until those have passed, and prints "timed EVENTS SECONDS" for each, without set-up.
"""

import importlib
import itertools
import os
import sys
import time

# kmcos's loop to a given time saves the generator's state at every event, so its loop over a given
# number of events is the faster one. The last batch overshoots the end, and is counted in full.
BATCH_EVENTS = 1000


def main() -> None:
    edge, end, first_seed, least_seconds = sys.argv[1:]
    end_time = float(end)
    seconds_left = float(least_seconds)
    sys.path.insert(0, os.getcwd())
    kmcos = importlib.import_module("kmcos.run")
    for seed in itertools.count(int(first_seed)):
        with kmcos.KMC_Model(size=int(edge), random_seed=seed, banner=False) as model:
            start = time.perf_counter()
            while model.base.get_kmc_time() < end_time:
                model.do_steps(BATCH_EVENTS)
            seconds = time.perf_counter() - start
            print("timed", model.base.get_kmc_step(), seconds, flush=True)
        seconds_left -= seconds
        if seconds_left <= 0:
            return


if __name__ == "__main__":
    main()
