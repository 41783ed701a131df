import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
SHARED = ROOT.parent / "shared" / "data"
WATERMELON = SAMPLES / "watermelon.csv"
RELABELLED = SAMPLES / "watermelon_relabelled.csv"
TRAIN = SAMPLES / "watermelon_train.csv"
VALIDATION = SAMPLES / "watermelon_validation.csv"
TENNIS = SAMPLES / "play_tennis.csv"


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")
