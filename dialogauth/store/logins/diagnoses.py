"""A failed login's diagnosis, sealed under its enrolment's key at the end of an audit entry."""

from base64 import b64decode, b64encode
from contextlib import suppress

from dialogauth.domain.diagnosis import Cause, Diagnosis, Sign
from dialogauth.store.sealing import Damaged, seal, unseal

MARK = " #"
# A diagnosis is stored as its place here, so that all have one length. Add new ones at the end.
_DIAGNOSES = [Diagnosis(cause, sign) for sign in Sign for cause in Cause]


def sealed_diagnosis(key: bytes, user: str, diagnosis: Diagnosis) -> str:
    return MARK + b64encode(seal(key, ("diagnosis", user), _DIAGNOSES.index(diagnosis))).decode()


def diagnosis_in(detail: str, key: bytes, user: str) -> Diagnosis | None:
    """None if there is none, or it belongs to an enrolment that has gone."""
    if sealed := detail.partition(MARK)[2]:
        with suppress(Damaged, ValueError, IndexError):
            return _DIAGNOSES[unseal(key, ("diagnosis", user), b64decode(sealed), int)]
    return None
