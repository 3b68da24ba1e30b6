"""Exit with NoGO's requirements on an unsupported platform, before pip searches for wheels.

The Makefile runs this with any installed Python, so its syntax must be valid on old versions.
"""

import platform
import sys

REQUIREMENTS = (
    "NoGO needs Python 3.11 to 3.14, on Linux with glibc 2.28 or later or on a Mac with Apple "
    "silicon."
)


def find_platform_error() -> str:
    """Return why this platform is unsupported, or an empty string if it is supported."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 14):
        version = platform.python_version()
        return f"This is Python {version}. Choose another, as in: make demo PYTHON=python3.12"
    if platform.system() == "Darwin" and platform.machine() != "arm64":
        return "This Python is for an Intel Mac, which Numba has dropped. Use the container image."
    library, version = platform.libc_ver()
    has_supported_glibc = library == "glibc" and tuple(map(int, version.split(".")[:2])) >= (2, 28)
    if platform.system() == "Linux" and not has_supported_glibc:
        return f"This Linux has {library or 'no glibc'} {version}. Use the container image."
    return ""


if __name__ == "__main__" and find_platform_error():
    sys.exit(f"{REQUIREMENTS}\n{find_platform_error()}")
