"""Helpers that tests of several layers share."""

import csv
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
DEV = SHARED / "corpus" / "dev"
SAMPLES = ROOT / "profiles" / "sam" / "synthetic"
COMMAND = [sys.executable, "-m", "dialogauth"]


def run(*arguments, **options):
    """Run the real command line."""
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def assert_one_line_error(result, *words, status=2):
    assert result.returncode == status, result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for word in words:
        assert word in result.stderr


@cache
def _dev_rows():
    with (DEV / "manifest.tsv").open(encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row | {"path": DEV / row["path"]} for row in rows]


def dev_clips(**wanted):
    """Rows of the development manifest, such as `dev_clips(set="digits", role="enrol")`."""
    return [row for row in _dev_rows() if wanted.items() <= row.items()]
