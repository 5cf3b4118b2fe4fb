# SPDX-License-Identifier: GPL-2.0-only
"""A bar chart of times, as SVG."""

from html import escape
from pathlib import Path

_WIDTH, _LEFT, _LONGEST, _BAR, _GAP, _TOP = 640, 100, 380, 16, 10, 36
_COLOURS = ("#1a7f64", "#9aa4ad")


def _text(x: float, y: float, text: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(text)}</text>'


def write(file: Path, title: str, groups: dict[str, dict[str, float]]) -> None:
    """Each group has the seconds of the same one or two sides."""
    most = max(seconds for sides in groups.values() for seconds in sides.values())
    parts, y = [_text(_GAP, 2 * _GAP, title)], _TOP
    for name, sides in groups.items():
        parts.append(_text(_LEFT - _GAP, y + _BAR * len(sides) / 2 + 4, name, "end"))
        for (side, seconds), colour in zip(sides.items(), _COLOURS, strict=False):
            length = _LONGEST * seconds / most
            size = f'width="{length:.0f}" height="{_BAR - 2}"'
            parts.append(f'<rect x="{_LEFT}" y="{y}" {size} fill="{colour}"/>')
            parts.append(
                _text(_LEFT + length + 6, y + _BAR - 4, f"{side}, {seconds * 1000:.0f} ms")
            )
            y += _BAR
        y += _GAP
    frame = f'width="{_WIDTH}" height="{y}"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {frame} font-family="sans-serif" font-size="12">'
    )
    file.write_text("\n".join([head, f'<rect {frame} fill="white"/>', *parts, "</svg>\n"]))
