"""Splits the copies of one line into the text that they share and the holes where they differ."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from generator.base.alignment import shared_start
from generator.rewrite.infer import guesses
from generator.rewrite.infer.express import distinguishing, express
from generator.rewrite.infer.knob_draft import KnobSpelling, Parts, Texts

# What each variant has at a place where they differ.
Hole = dict[str, str]
Segments = list[str | KnobSpelling | Hole]

WORDS = re.compile(r"[^\W_]+(?:\.[0-9]+)*(?:\+\+)?|\s+|.")
# Matching words takes quadratic time, so on longer lines the most frequent ones are skipped.
_MOST_WORDS = 600


def split(texts: Texts) -> Segments:
    """`on: linux` and `on: macos` give the text `on: ` and one hole."""
    words = {variant: WORDS.findall(text) for variant, text in texts.items()}
    segments: Segments = []
    previous = dict.fromkeys(words, -1)
    for places in [*_shared_words(words), {v: len(each) for v, each in words.items()}]:
        hole = {v: "".join(each[previous[v] + 1 : places[v]]) for v, each in words.items()}
        if any(hole.values()):
            _add_hole(segments, hole)
        variant, at = next(iter(places.items()))
        shared = "".join(words[variant][at : at + 1])
        if segments and isinstance(segments[-1], str):
            shared = segments[-1] + shared
            segments.pop()
        segments.append(shared)
        previous = places
    return _separators_first(segments)


def explained(hole: Hole, spellings: Sequence[KnobSpelling]) -> Segments:
    """The hole in terms of the spellings. What they leave is one smaller hole."""
    if (parts := express(hole, spellings)) is not None:
        return [*parts]
    for spelling in distinguishing(hole, spellings):
        if spelling.knob.is_distinctive and (found := _without_spelling(hole, spelling)):
            before, rest, after = found
            return [*before, *explained(rest, spellings), *after]
    return [hole]


def as_one_hole(segments: Segments) -> Hole | None:
    """All of the segments as one hole."""
    variants = next((each for each in segments if isinstance(each, dict)), None)
    return variants and {v: text_in(segments, v) for v in variants}


def text_in(segments: Iterable[str | KnobSpelling | Hole], variant: str) -> str:
    return "".join(_text(each, variant) for each in segments)


def _text(segment: str | KnobSpelling | Hole, variant: str) -> str:
    if isinstance(segment, KnobSpelling):
        return segment.values[variant]
    return segment if isinstance(segment, str) else segment[variant]


def _shared_words(words: dict[str, list[str]]) -> list[dict[str, int]]:
    """For each word that all copies have, its place in each."""
    (first, own), *others = words.items()
    start = shared_start(list(words.values()))
    shared = [{first: index} for index in range(start, len(own))]
    for variant, theirs in others:
        kept = [own[places[first]] for places in shared]
        matcher = SequenceMatcher(None, kept, theirs[start:], autojunk=len(theirs) > _MOST_WORDS)
        shared = [
            {**shared[a + step], variant: start + b + step}
            for a, b, size in matcher.get_matching_blocks()
            for step in range(size)
        ]
    return [dict.fromkeys(words, index) for index in range(start)] + shared


def _add_hole(segments: Segments, hole: Hole) -> None:
    if len(segments) > 1 and isinstance(segments[-1], str) and guesses.GLUE.fullmatch(segments[-1]):
        segments[-2:] = [as_one_hole([*segments[-2:], hole]) or hole]
    else:
        segments.append(hole)


def _separators_first(segments: Segments) -> Segments:
    """`a-X-b` against `a-b` has the hole `-X`, not `X-`, to match the places that end in it."""
    for index in range(1, len(segments) - 1):
        before, hole, after = segments[index - 1 : index + 2]
        if isinstance(hole, dict) and isinstance(before, str) and isinstance(after, str):
            last = before[-1:]
            slides = all(text.endswith(last) for text in hole.values() if text)
            if before.strip() and last in "-_ ." and not all(hole.values()) and slides:
                moved = {v: text and last + text[:-1] for v, text in hole.items()}
                segments[index - 1 : index + 2] = [before[:-1], moved, last + after]
    return segments


def _without_spelling(hole: Hole, spelling: KnobSpelling) -> tuple[Parts, Hole, Parts] | None:
    """The hole without the spelling, if that stands at one of its ends."""
    values = {variant: spelling.values[variant] for variant in hole}
    if not all(values.values()):
        return None
    starts = {text[: text.find(values[v])] for v, text in hole.items()}
    start = starts.pop()
    if not starts and all(
        guesses.stands_at(text, len(start), values[v]) for v, text in hole.items()
    ):
        rest = {v: text[len(start + values[v]) :] for v, text in hole.items()}
        if any(text[:1].isalnum() for text in rest.values()):
            return None
        glue = next((mark for mark in "-_./" if all(t.startswith(mark) for t in rest.values())), "")
        return [start, spelling, glue], {v: text[len(glue) :] for v, text in rest.items()}, []
    if all(
        guesses.stands_at(text, len(text) - len(values[v]), values[v]) for v, text in hole.items()
    ):
        return [], {v: text[: -len(values[v])] for v, text in hole.items()}, [spelling]
    return None


def contains(hole: Hole, inner: Hole) -> bool:
    if not all(inner.values()) or not hole.keys() <= inner.keys():
        return hole == inner
    return all(_has_word(text, inner[variant]) for variant, text in hole.items())


def _has_word(text: str, word: str) -> bool:
    places = re.finditer(re.escape(word), text) if word in text else ()
    return any(guesses.stands_at(text, found.start(), word) for found in places)
