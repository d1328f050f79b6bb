"""A terminal's cells as an SVG picture. Rich's own export squeezes Chinese to half its width."""

from html import escape
from itertools import groupby

from rich.cells import cell_len

WIDTH, HEIGHT, MARGIN = 9, 17, 8
_FONTS = "'DejaVu Sans Mono',Menlo,Consolas,'Noto Sans CJK HK','PingFang HK',monospace"


def picture(rows):
    """Each row is a list of runs: `(text, colour, background, bold)`."""
    ground = rows[len(rows) // 2][0][2]
    width = sum(cell_len(run[0]) for run in rows[0]) * WIDTH + 2 * MARGIN
    height = len(rows) * HEIGHT + 2 * MARGIN
    corner = f'x="-{MARGIN}" y="-{MARGIN}"'
    shapes = [f'<rect {corner} width="{width}" height="{height}" rx="6" fill="{ground}"/>']
    for line, row in enumerate(rows):
        x, y = 0, line * HEIGHT
        for (colour, behind, bold), runs in groupby(row, key=lambda run: run[1:]):
            text = "".join(run[0] for run in runs)
            if behind != ground:
                size = f'width="{cell_len(text) * WIDTH}" height="{HEIGHT}"'
                shapes.append(f'<rect x="{x}" y="{y}" {size} fill="{behind}"/>')
            shapes += _lettering(text, x, y, f'fill="{colour}"' + ' font-weight="bold"' * bold)
            x += cell_len(text) * WIDTH
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-{MARGIN} -{MARGIN} {width} {height}" '
        f'width="{width}" font-family="{_FONTS}" font-size="14.95" xml:space="preserve">\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def _lettering(text, x, y, style):
    for cells, characters in groupby(text, key=cell_len):
        part = "".join(characters)
        if part.strip():
            start = x + (len(part) - len(part.lstrip(" "))) * WIDTH
            # A Chinese character is one em wide, and has two cells to fill.
            size = f' font-size="{2 * WIDTH - 2}" letter-spacing="2"' * (cells == 2)
            yield f'<text x="{start}" y="{y + 13.6}" {style}{size}>{escape(part.strip(" "))}</text>'
        x += cell_len(part) * WIDTH
