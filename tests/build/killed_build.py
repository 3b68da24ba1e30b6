"""Run `nogo`, and get SIGKILL on entering a method of `Draft`.

Usage: killed_build.py METHOD_NAME ALLOWED_CALL_COUNT NOGO_ARGUMENT...
"""

import os
import signal
import sys
from itertools import count

from nogo.cli import main
from nogo.store.writing import Draft

method_name, allowed_call_count, *arguments = sys.argv[1:]
original_method, call_counter = getattr(Draft, method_name), count()


def call_or_kill(*args):
    if next(call_counter) == int(allowed_call_count):
        os.kill(os.getpid(), signal.SIGKILL)
    original_method(*args)


setattr(Draft, method_name, call_or_kill)
main(arguments)
