import json

import pytest

from tests.support import dev_clips, run


@pytest.fixture
def manifest(shared, tmp_path):
    rows = [
        "\t".join(str(clip[column]) for column in ("path", "speaker", "role"))
        for clip in dev_clips(set="numbers", gender="m")
    ]
    (tmp_path / "own.tsv").write_text("\n".join(["path\tspeaker\trole", *rows]))
    return tmp_path / "own.tsv"


def test_people_who_share_a_microphone_stay_within_the_limits(manifest, tmp_path):
    result = run("evaluate", "dialog", manifest, "--json", "--plot", tmp_path / "dialog.png")
    report = json.loads(result.stdout)
    assert report["insider_accepted"] <= 0.5
    assert report["sound_alike_accepted"] <= 0.5
    assert report["replayer_accepted"] <= 5
    # These people enrol on half the speech that a real profile needs.
    assert report["owner_rejected"] < 35
    assert 2 <= report["owner_answers"] <= 4.5
    clones = [report["overheard"][count]["clone_accepted"] for count in ("1", "3", "10")]
    assert clones[0] < 10 < clones[2]
    assert "drawn" in report["note"]
    assert (tmp_path / "dialog.png").read_bytes().startswith(b"\x89PNG")


def test_a_cross_validated_report_names_every_part(manifest):
    result = run("evaluate", "dialog", manifest, "--cross-validate")
    for part in ("owner rejected", "stranger", "insider", "sound-alike", "replayer", "adaptive"):
        assert part in result.stdout, result.stderr
