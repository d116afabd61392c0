"""Replaces a knob by its value in template source, and drops the branches that this decides."""

from __future__ import annotations

import json
import re
from typing import Any

from generator.base.errors import Location, WfgenError
from generator.template.engine import Engine
from generator.template.syntax import Tag, Token, escape, tags_in, vanishing_lines

Splice = tuple[int, int, str]


def mentions(*sources: str) -> set[str]:
    """The names in the sources' tags, also those in quotes, as `map(attribute=…)` has them."""
    tags = (tag for source in sources for tag in tags_in(source) if tag.kind != "comment")
    return {word.strip("\"'") for tag in tags for word in tag.words}


def inlined(source: str, knob: str, value: Any, engine: Engine) -> str:
    return _Inliner(source, knob, value, engine).result() if knob in mentions(source) else source


def spliced(text: str, splices: list[Splice]) -> str:
    """A splice that lies inside an earlier, wider one is dropped."""
    parts, at = [], 0
    for start, end, new in sorted(
        splices, key=lambda each: (each[0], each[0] != each[1], -each[1])
    ):
        if start >= at:
            parts += [text[at:start], new]
            at = end
    return "".join(parts) + text[at:]


def if_chains(tags: list[Tag]) -> list[list[Tag]]:
    """Each `if` with its `elif`s, its `else` and its `endif`."""
    chains: list[list[Tag]] = []
    unclosed: list[list[Tag]] = []
    for tag in (tag for tag in tags if tag.kind == "statement"):
        word = tag.words[0]
        if word in ("if", "for"):
            unclosed.append([tag])
        elif word in ("elif", "else", "endif", "endfor"):
            unclosed[-1].append(tag)
            chains += [unclosed[-1]] if word == "endif" else []
            del unclosed[len(unclosed) - word.startswith("end") :]
    return chains


def expression_of(source: str, tag: Tag) -> str:
    """What a tag prints or tests."""
    tokens = tag.tokens[tag.kind == "statement" :]
    return source[tokens[0].start : tokens[-1].start + len(tokens[-1].text)] if tokens else ""


class Chains:
    def __init__(self, source: str, tags: list[Tag]) -> None:
        self.source = source
        self.own_lines = vanishing_lines(source, tags)

    def resolved(self, chain: list[Tag], verdicts: list[bool | None]) -> list[Splice]:
        """Drops what the verdicts decide. There is one for each branch, or None."""
        splices: list[Splice] = []
        is_open = False
        for tag, following, verdict in zip(chain, chain[1:], verdicts, strict=False):
            keyword = tag.tokens[0]
            if verdict is False:
                splices.append((self._span(tag)[0], self._span(following)[0], ""))
            elif verdict or keyword.text == "else":
                last = self._span(chain[-1])
                splices.append((self._span(following)[0], last[0] if is_open else last[1], ""))
                kept = (keyword.start, tag.tokens[-1].start + len(tag.tokens[-1].text), "else")
                return [*splices, kept if is_open else (*self._span(tag), "")]
            else:
                if not is_open:
                    splices.append((keyword.start, keyword.start + len(keyword.text), "if"))
                is_open = True
        return splices if is_open else [*splices, (*self._span(chain[-1]), "")]

    def _span(self, tag: Tag) -> tuple[int, int]:
        """The tag, with its line if that holds nothing else, or the space that its `-` eats."""
        text = self.source[tag.start : tag.end]
        alone = (
            s
            for s in self.own_lines
            if s[0] <= tag.start < s[1] and self.source[slice(*s)].strip() == text
        )
        start, end = next(alone, (tag.start, tag.end))
        if text.startswith("{%-"):
            start = len(self.source[:start].rstrip())
        if text.endswith("-%}"):
            end = len(self.source) - len(self.source[end:].lstrip())
        return start, end


class _Inliner:
    def __init__(self, source: str, knob: str, value: Any, engine: Engine) -> None:
        self.source, self.knob, self.value, self.engine = source, knob, value, engine
        self.tags = tags_in(source)

    def result(self) -> str:
        chains, splices = Chains(self.source, self.tags), []
        for chain in if_chains(self.tags):
            answers = (self._evaluated(tag, "{%% if %s %%}yes{%% endif %%}") for tag in chain[:-1])
            splices += chains.resolved(chain, [None if a is None else bool(a) for a in answers])
        for tag in self.tags:
            printed = self._evaluated(tag, "!{{ %s }}") if tag.kind == "expression" else None
            if printed is not None:
                splices.append((tag.start, tag.end, escape(printed)))
            elif tag.kind != "comment":
                splices += self._literals(tag)
        return spliced(self.source, splices)

    def _evaluated(self, tag: Tag, frame: str) -> str | None:
        """The tag's result, if nothing but the knob decides it."""
        expression = expression_of(self.source, tag)
        if self.knob not in tag.words or re.search(
            r"\bis (not )?(un)?defined|default|\bd\b", expression
        ):
            return None
        try:
            return self.engine.render_inline(
                frame % expression, {self.knob: self.value}, Location("")
            )
        except WfgenError:
            return None

    def _literals(self, tag: Tag) -> list[Splice]:
        blank = Token(0, 0, "", "")
        tokens = [blank, blank, *tag.tokens, blank]
        literal = _literal(self.value)
        found = []
        for owner, before, token, after in zip(
            tokens, tokens[1:], tokens[2:], tokens[3:], strict=False
        ):
            if token.kind == "name" and token.text == self.knob and after.text != "=":
                end = token.start + len(token.text)
                if before.text not in (".", "|"):
                    found.append((token.start, end, literal))
                elif before.text == "." and self._is_variant(owner.text):
                    found.append((owner.start, end, literal))
        return found

    def _is_variant(self, name: str) -> bool:
        return name == "gate" or any(
            t.words[:4] == ["for", name, "in", "variants"] for t in self.tags
        )


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
