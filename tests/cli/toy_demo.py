"""Run `nogo` with a synthetic organism as the demo's data. The builder process imports this too.

TOY_FILES is the path of the pickled later and earlier files.
"""

import os
import pickle
from dataclasses import replace
from pathlib import Path

from nogo.build import demo
from nogo.cli import main

later, earlier = pickle.loads(Path(os.environ["TOY_FILES"]).read_bytes())
os.nice = lambda increment: 0  # or other tests would starve the builder
demo.ORGANISMS, demo.RELEASE_NAME = ["toy"], "2026-01-01"
demo.CONFIG = replace(demo.CONFIG, methods=("ensemble", "snob"), borrow_from=("none",))
setattr(demo, demo.get_bundled_files.__name__, lambda _, year: later if year == 2019 else earlier)

if __name__ == "__main__":
    main()
