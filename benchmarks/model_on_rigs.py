"""Count the verdicts of a model: python benchmarks/model_on_rigs.py MODEL MANIFEST..."""

import sys

import pandas as pd

from bearinglab import diagnose, load


def main(model: str, *manifests: str) -> None:
    for manifest in manifests:
        recordings = load(manifest).recordings()
        results = diagnose(recordings, model=model)
        labels = pd.Series([each.label or "no label" for each in recordings], name="label")
        print(manifest, pd.crosstab(labels, results.table.verdict.fillna("error")), "", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
