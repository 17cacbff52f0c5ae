"""Builds the driver and the command with Cargo, and adds them to the wheel."""

import json
import platform
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "gantry_opencl"
# The loader in PyOpenCL's wheels reads the .icd files in its own folder.
LOADER_FOLDER = "pyopencl/.libs"


class CargoHook(BuildHookInterface[BuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        names = json.loads((root / "ocl-icd.json").read_text())
        compile_script = root / "packaging" / "compile"
        built = Path(subprocess.check_output([compile_script], text=True).rstrip("\n"))

        self.scratch = tempfile.TemporaryDirectory()
        icd_file = Path(self.scratch.name, names["icd_file"])
        # `dlopen` takes $ORIGIN to be the loader's folder, so the environment may be anywhere.
        icd_file.write_text(f"$ORIGIN/../../{PACKAGE}/{names['library']}\n")

        files = build_data["force_include"]
        files[str(icd_file)] = f"{LOADER_FOLDER}/{icd_file.name}"
        for name in (names["library"], "gantry"):
            files[str(built / name)] = f"{PACKAGE}/{name}"
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-linux_{platform.machine()}"
