"""What one run of the benchmark is asked to do, and where."""

import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tests.benchmarks.speed.files import Files

# Any smaller, and a project runs out of disputes to settle.
SMALLEST_SCALE = 0.005
_SAMPLES = 30
_SERIES_SECONDS = 30
_MIN_SAMPLES = 2


@dataclass
class Plan:
    scratch: Path
    scale: float = 1
    # The folder that peers are installed in. None leaves the peers out.
    peers: Path | None = None

    @cached_property
    def files(self):
        return Files(self.new_folder())

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def size(self, full):
        return round(full * self.scale)

    def few(self, full):
        """For samples and people, which only shrink in a trial at under a tenth of the scale."""
        return max(_MIN_SAMPLES, min(full, self.size(10 * full)))

    def series(self, sample):
        """What `sample` returns, after a call that warms up, until enough or time is up."""
        sample()
        deadline = time.monotonic() + _SERIES_SECONDS
        taken = [sample() for _ in range(_MIN_SAMPLES)]
        while len(taken) < self.few(_SAMPLES) and time.monotonic() < deadline:
            taken.append(sample())
        return taken


def announce(step):
    print(time.strftime("%H:%M:%S"), step, file=sys.stderr, flush=True)
