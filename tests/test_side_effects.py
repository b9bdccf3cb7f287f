"""A program that uses bearinglab keeps its own settings, and nothing is reported to anyone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import matplotlib
import pytest
from helpers import FOREST, SMALL


@pytest.mark.slow
def test_imports_and_calls_change_no_setting_and_send_no_telemetry(store, tmp_path):
    # MLflow sends nothing under pytest or CI anyway, so their variables must not be handed down.
    variables = {name: os.environ[name] for name in ("PATH", "BEARINGLAB_CACHE", "BEARINGLAB_CWRU")}
    done = subprocess.run(
        [sys.executable, Path(__file__).with_name("side_effects.py"), *SMALL, *FOREST],
        env=variables | {"HOME": str(tmp_path), "MPLCONFIGDIR": matplotlib.get_cachedir()},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    found = json.loads(done.stdout)
    assert found["network"] == found["telemetry"] == []
    assert found["changes"] == {step: [] for step in found["changes"]}
