"""Diagnoses as JSON and as CSV."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

from bearinglab.diagnosis.diagnoses import Diagnoses
from bearinglab.domain.diagnosis import Diagnosis
from bearinglab.reports.tables import write_csv


def as_json(results: Sequence[Diagnosis]) -> str:
    """Times are in ISO 8601. A number that is not finite becomes null, as JSON has no NaN."""
    plain = json.dumps([asdict(each) for each in results], default=datetime.isoformat)
    return json.dumps(json.loads(plain, parse_constant=lambda _: None), indent=2)


def save_csv(results: Sequence[Diagnosis], path: Path) -> None:
    write_csv(Diagnoses(results).table, path)
