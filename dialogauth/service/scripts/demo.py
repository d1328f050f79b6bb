"""The sample people in `profiles/`, enrolled in a throwaway store and replayed."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from dialogauth.domain.files import read_toml, shipped
from dialogauth.domain.questions import Language
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.home import Home
from dialogauth.service.scripts.enrol import enrol_from_script
from dialogauth.service.scripts.replay import Replay, replay


class Scene(msgspec.Struct):
    title: str
    user: str
    script: str
    language: Language


def scenes(models: Path, notify: Callable[[str], None]) -> Iterator[tuple[Scene, Replay]]:
    samples, notify_once = shipped("profiles"), cache(notify)
    with TemporaryDirectory(prefix="dialogauth-demo-") as folder:
        authenticator = Authenticator(Home(Path(folder), models))
        for scene in read_toml(samples / "demo.toml", dict[str, list[Scene]])["scene"]:
            person = samples / scene.user
            if not authenticator.home.store.exists(scene.user):
                enrolment = person / "enrol.toml"
                enrol_from_script(authenticator, scene.user, enrolment, notify=notify_once)
            yield scene, replay(authenticator, person / scene.script, seed=0)
