"""An alias of `nogo build`."""

from nogo.cli.build import build

if __name__ == "__main__":
    build()
