"""Gantry, an OpenCL driver for CPUs. This folder holds the driver and its command."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn


def main() -> NoReturn:
    """Becomes the `gantry` command."""
    # Python ignores these, and a program that the command runs would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(Path(__file__).with_name("gantry"), ["gantry", *sys.argv[1:]])
