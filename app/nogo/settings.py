"""Environment variables, and the paths of the package's resources."""

import os
import re
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from nogo.errors import InputError

PACKAGE_DIRECTORY = Path(__file__).parent
MAX_SEED = 2**32 - 1  # the limit of NumPy's RandomState


def get_data_directory() -> Path:
    directory = os.environ.get("NOGO_DATA_DIR")
    return Path(directory).expanduser() if directory else user_data_path("nogo")


def get_database_url() -> str:
    return (
        os.environ.get("NOGO_DATABASE_URL") or f"sqlite:///{get_data_directory() / 'nogo.sqlite'}"
    )


def get_go_url() -> str | None:
    return os.environ.get("NOGO_GO_URL", "").rstrip("/") or None


def get_ncbi_url() -> str | None:
    return os.environ.get("NOGO_NCBI_URL", "").rstrip("/") or None


def get_root_path() -> str:
    return f"/{os.environ.get('NOGO_ROOT_PATH', '').strip('/')}".rstrip("/")


def expand_exponent(value: Any) -> Any:
    """Return a whole number such as R's 1e+05 or the float 100000.0 as digits, and else `value`.

    1.000 stays as it is, since it may mean a thousand.
    """
    pattern = r"[0-9]{1,20}(\.0|(\.[0-9]{1,20})?[eE]\+?[0-9]{1,2})"
    if isinstance(value, str | float) and re.fullmatch(pattern, str(value)):
        numerator, denominator = Decimal(value).as_integer_ratio()
        return str(numerator) if denominator == 1 else value
    return value


def get_cache_bytes() -> int:
    text = expand_exponent(os.environ.get("NOGO_CACHE_MB", "").strip() or "1000")
    if not (text.isdecimal() and int(text[:12]) >= 50):
        raise InputError(f"NOGO_CACHE_MB must be a whole number from 50 up, not {text!r}.")
    return int(text[:12]) * 1_000_000


def find_plotly_script() -> Path:
    """Locate the script without importing plotly, which is slow."""
    spec = find_spec("plotly")
    assert spec and spec.origin
    return Path(spec.origin).parent / "package_data/plotly.min.js"


def get_resource_directory(name: str) -> Path:
    """Locate `templates`, `static` or `migrations`, in a wheel or at the root of a checkout."""
    wheel_resources = PACKAGE_DIRECTORY / "resources"
    return (wheel_resources if wheel_resources.is_dir() else PACKAGE_DIRECTORY.parents[1]) / name
