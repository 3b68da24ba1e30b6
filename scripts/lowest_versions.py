"""Print constraints.txt, with each direct dependency at the lower bound in pyproject.toml."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
# A direct dependency pins the version of each of these.
TRANSITIVELY_PINNED = {"llvmlite", "polars-runtime-32", "psycopg-binary", "pydantic-core"}


def parse_versions(requirements: list[str], operator: str) -> dict[str, str]:
    """Return the version after `operator` in each of `requirements`, by normalised package name."""
    matches = (re.match(rf"([\w-]+)(?:\[\w+])?{operator}([\w.]+)", line) for line in requirements)
    return {match[1].lower().replace("_", "-"): match[2] for match in matches if match}


if __name__ == "__main__":
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    dependencies = project["dependencies"] + project["optional-dependencies"]["benchmark"]
    lower_bounds = parse_versions(dependencies, ">=")
    pinned_versions = parse_versions((ROOT / "constraints.txt").read_text().splitlines(), "==")
    for name, version in (pinned_versions | lower_bounds).items():
        if name not in TRANSITIVELY_PINNED:
            print(f"{name}=={version}")
