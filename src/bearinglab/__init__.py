"""Diagnose rolling-bearing faults from vibration with few labels.

Each name is imported when it is first used, so that importing the package takes no time.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bearinglab.active.learner import Learner as Learner
    from bearinglab.api.comparing import compare as compare
    from bearinglab.api.diagnosing import diagnose as diagnose
    from bearinglab.api.experiments import learning_curve as learning_curve
    from bearinglab.api.experiments import run as run
    from bearinglab.api.experiments import tune as tune
    from bearinglab.datasets.arrays import Arrays as Arrays
    from bearinglab.datasets.example_plant import example as example
    from bearinglab.diagnosis.diagnoses import Diagnoses as Diagnoses
    from bearinglab.domain.diagnosis import Diagnosis as Diagnosis
    from bearinglab.domain.recording import Recording as Recording
    from bearinglab.domain.speed import SpeedProfile as SpeedProfile
    from bearinglab.experiments.comparison.report import Comparison as Comparison
    from bearinglab.experiments.results.run_result import RunResult as RunResult
    from bearinglab.experiments.results.run_result import TuneResult as TuneResult
    from bearinglab.experiments.scoreboard.scoring import Scoreboard as Scoreboard
    from bearinglab.experiments.scoreboard.scoring import score as score
    from bearinglab.ingest.loading import Recordings as Recordings
    from bearinglab.ingest.loading import load as load
    from bearinglab.ingest.speed import track_speed as track_speed
    from bearinglab.monitoring.api import trend as trend
    from bearinglab.monitoring.results import PointTrend as PointTrend
    from bearinglab.monitoring.results import Trends as Trends
    from bearinglab.support.errors import BearingLabError as BearingLabError

_MODULES = {
    "Arrays": "datasets.arrays",
    "BearingLabError": "support.errors",
    "Comparison": "experiments.comparison.report",
    "Diagnoses": "diagnosis.diagnoses",
    "Diagnosis": "domain.diagnosis",
    "Learner": "active.learner",
    "PointTrend": "monitoring.results",
    "Recording": "domain.recording",
    "Recordings": "ingest.loading",
    "RunResult": "experiments.results.run_result",
    "Scoreboard": "experiments.scoreboard.scoring",
    "SpeedProfile": "domain.speed",
    "Trends": "monitoring.results",
    "TuneResult": "experiments.results.run_result",
    "compare": "api.comparing",
    "diagnose": "api.diagnosing",
    "example": "datasets.example_plant",
    "learning_curve": "api.experiments",
    "load": "ingest.loading",
    "run": "api.experiments",
    "score": "experiments.scoreboard.scoring",
    "track_speed": "ingest.speed",
    "trend": "monitoring.api",
    "tune": "api.experiments",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
