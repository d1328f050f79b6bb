"""Each screen in both languages, at 80 by 24. After `--snapshot-update`, look at the pictures."""

import string
from functools import cache

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from dialogauth.domain.enrolment import Advice
from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import LANGUAGES, Kind
from dialogauth.domain.sound import Activity, Fault, Status
from dialogauth.ui.app import NewPage, PageApp
from dialogauth.ui.front import Page
from dialogauth.ui.messages import Messages, catalogue
from dialogauth.ui.plain import PlainFront
from tests.ui.picture import picture
from tests.ui.stand_ins import every_page

pages = cache(every_page)


class Picture(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


def run_of(segment):
    style = segment.style
    colours = [colour.get_truecolor().hex for colour in (style.color, style.bgcolor) if colour]
    colour, behind = colours[0], colours[-1]
    return (
        segment.text,
        *((behind, colour) if style.reverse else (colour, behind)),
        bool(style.bold),
    )


async def draw(pilot, page, words):
    app, message = pilot.app, NewPage(page, words)
    app.status = Status(page.meter or Activity.READY, 0.6 * (page.meter is Activity.LISTENING))
    app.post_message(message)
    while not message.drawn.is_set():
        await pilot.pause()
    for entry in app.query("Input"):
        entry.cursor_blink = False
    await pilot.pause()
    return app.screen._compositor.render_strips()


@pytest.mark.parametrize("language", LANGUAGES)
async def test_screen(language, snapshot, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    async with PageApp(lambda: None).run_test(size=(80, 24)) as pilot:
        for name, page in pages(language).items():
            strips = await draw(pilot, page, Messages(language))
            assert pilot.app.query_one("#middle").max_scroll_y == 0, f"{name} does not fit"
            drawn = picture([[run_of(segment) for segment in strip] for strip in strips])
            assert drawn == snapshot(name=name, extension_class=Picture)


@pytest.mark.parametrize("language", LANGUAGES)
def test_plain_lines(language, snapshot, capsys):
    front = PlainFront(Messages(language))
    for page in pages(language).values():
        front.show(page)
    assert capsys.readouterr().err == snapshot


async def test_text_is_never_markup_or_a_terminal_command(capsys):
    hostile = "[red]$x[/]\x1b[2J\x9b"
    page = Page(hostile, (hostile,), detail=hostile, notice=hostile, menu={"a": hostile})
    async with PageApp(lambda: None).run_test(size=(80, 24)) as pilot:
        screen = "".join(strip.text for strip in await draw(pilot, page, Messages("en")))
    PlainFront(Messages("en")).show(page)
    for shown in (screen, capsys.readouterr().err):
        assert shown.count("[red]$x[/]") == 5
        assert not {"\x1b", "\x9b"} & set(shown)


def test_both_languages_word_the_same_things_with_the_same_blanks():
    def blanks(language):
        return {
            (table, key): {field for _, field, _, _ in string.Formatter().parse(text) if field}
            for table, entries in catalogue(language).items()
            for key, text in entries.items()
        }

    assert blanks("en") == blanks("yue")
    tables = {
        "doubt": Doubt,
        "advice": Advice,
        "fault": Fault,
        "activity": Activity,
        "typing": Kind,
        "wanted": Kind,
    }
    assert {(table, name) for table, names in tables.items() for name in names} <= set(blanks("en"))


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_HK.UTF-8"}, "yue"),
        ({"LANG": "zh_TW.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "en"),
        ({"LANG": "en_HK.UTF-8", "LANGUAGE": "yue_HK:en"}, "yue"),
        ({}, "en"),
    ],
)
def test_the_interface_follows_the_locale(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert Messages().language == language
