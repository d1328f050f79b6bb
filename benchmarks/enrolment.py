"""How long a spoken enrolment takes, on a real terminal: `python -m benchmarks.enrolment`.

A synthetic voice answers through the virtual microphone. It takes a second to react to each prompt,
five to read each menu, and types four characters a second.
"""

import os
import tempfile
import time

from tests.talker import answer_until
from tests.terminal import start
from tests.virtual_microphone import VirtualMicrophone, silence

MENUS = ("May we keep your voice", "Which languages", "read the questions aloud")


def main():
    with tempfile.TemporaryDirectory() as home, VirtualMicrophone() as microphone:
        os.environ.update(microphone.env)
        began, keys, say = time.monotonic(), [], microphone.start_saying
        microphone.start_saying = lambda samples: say([*silence(1), *samples])

        def press(terminal, text):
            time.sleep((len(text) - 1) / 4 or 5)
            keys.append(terminal.press(text))

        with start("enrol", "sam", "--home", home) as terminal:
            for page in MENUS:
                terminal.wait_for(page)
                press(terminal, "\r")
            answer_until(terminal, microphone, "Your recovery codes", press)
            press(terminal, "\r")
            status = terminal.finish()
    print(f"status {status}: {time.monotonic() - began:.0f} s, and Enter {len(keys)} times")


if __name__ == "__main__":
    main()
