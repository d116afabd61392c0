"""Text that remembers where it came from.

Origins ride on `str` subclasses, never on markers in the text, so that `==`, `length` and
`tojson` behave as usual in a template. Rendering only links the parts; `pieces` does the rest,
when a message or `absorb` asks.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from generator.base.errors import Location


class Site(NamedTuple):
    """A place in a source file. Text with an `offset` stands there letter for letter."""

    file: str
    line: int
    offset: int | None = None

    @property
    def location(self) -> Location:
        return Location(self.file, self.line)

    def after(self, text: str) -> Site:
        if self.offset is None:
            return self
        return Site(self.file, self.line + text.count("\n"), self.offset + len(text))


class Piece(NamedTuple):
    text: str
    # The template text or the expression that printed it. None for added indentation.
    site: Site | None = None
    # For a printed value: where it is set, and the knob's name if it is one.
    value_site: Site | None = None
    knob: str = ""

    @property
    def is_literal(self) -> bool:
        """Whether it is the template's own text, and not what an expression printed."""
        return self.site is not None and self.site.offset is not None

    def cut(self, start: int, end: int) -> Piece:
        skipped = self.text[:start]
        return Piece(
            self.text[start:end],
            self.site and self.site.after(skipped),
            self.value_site and self.value_site.after(skipped),
            self.knob,
        )


class Traced(str):
    __slots__ = ()

    def pieces(self, printed_at: Site | None) -> Iterator[Piece]:
        raise NotImplementedError


class Value(Traced):
    """A text from a data file, a role or an overlay."""

    __slots__ = ("knob", "site")
    site: Site
    knob: str

    @classmethod
    def at(cls, text: str, site: Site, knob: str = "") -> Value:
        value = cls(text)
        value.site, value.knob = site, knob
        return value

    def pieces(self, printed_at: Site | None) -> Iterator[Piece]:
        yield Piece(str(self), printed_at, self.site, self.knob)


class Printed(Traced):
    """A template's own text, or the result of one of its expressions."""

    __slots__ = ("inner", "site")
    inner: str
    site: Site

    @classmethod
    def at(cls, text: str, site: Site) -> Printed:
        printed = cls(text)
        printed.inner, printed.site = text, site
        return printed

    def pieces(self, printed_at: Site | None) -> Iterator[Piece]:
        return pieces_of(self.inner, self.site)


class Joined(Traced):
    __slots__ = ("parts",)
    parts: list[str]

    @classmethod
    def of(cls, parts: Iterable[str]) -> Joined:
        listed = list(parts)
        joined = cls("".join(listed))
        joined.parts = listed
        return joined

    def pieces(self, printed_at: Site | None) -> Iterator[Piece]:
        for part in self.parts:
            yield from pieces_of(part, printed_at)


class Respaced(Traced):
    """The result of `indent` or `trim`: the same lines with other space around them."""

    __slots__ = ("inner",)
    inner: str

    @classmethod
    def of(cls, text: str, inner: str) -> Respaced:
        respaced = cls(text)
        respaced.inner = inner
        return respaced

    def pieces(self, printed_at: Site | None) -> Iterator[Piece]:
        at = 0
        for piece in (piece for line in lines_of(self.inner, printed_at) for piece in line):
            lead, core = len(piece.text) - len(piece.text.lstrip()), piece.text.strip()
            found = self.find(core, at)
            if not core or found < 0 or self[at:found].strip():
                continue
            whole = found - lead >= at and self.startswith(piece.text, found - lead)
            kept = piece if whole else piece.cut(lead, lead + len(core))
            start = found - lead if whole else found
            yield Piece(self[at:start])
            yield kept
            at = start + len(kept.text)
        yield Piece(self[at:], printed_at if self[at:].strip() else None)


def pieces_of(text: str, printed_at: Site | None) -> Iterator[Piece]:
    if isinstance(text, Traced):
        return text.pieces(printed_at)
    return iter([Piece(text, printed_at)])


def lines_of(text: str, printed_at: Site | None = None) -> list[list[Piece]]:
    """The pieces of each line, its line end included."""
    lines: list[list[Piece]] = [[]]
    for piece in pieces_of(text, printed_at):
        while end := piece.text.find("\n") + 1:
            lines[-1].append(piece.cut(0, end))
            lines.append([])
            piece = piece.cut(end, len(piece.text))
        if piece.text:
            lines[-1].append(piece)
    return lines if lines[-1] else lines[:-1]
