"""Replaces a knob by its value in template source, and drops the branches that this decides.

A tag that needs nothing but the knob is rendered: an expression becomes its text, and a test
settles its branch. In any other tag, the knob's name gives way to a literal. With `gpu: mi300`:

    !{{ gpu | upper }}                   MI300
    {% if gpu == "x" %}a{% endif %}b     b
    !{{ pool ~ gpu }}                    !{{ pool ~ "mi300" }}
"""

from __future__ import annotations

import json
from typing import Any

from generator.base.errors import Location, WfgenError
from generator.base.text import Splice, spliced
from generator.template.engine import Engine
from generator.template.structure import IfChain, Structure, structure_of
from generator.template.syntax import Tag, Token, escape

# With these, a tag renders even if it lacks another name, and so would seem to need only the knob.
_TOLERATE_UNDEFINED = {"defined", "undefined", "default", "d"}


def inlined(source: str, knob: str, value: Any, engine: Engine, data: dict[str, Any]) -> str:
    """What the knob looks up in these `data` files is inlined with it."""
    template = structure_of(source)
    inliner = _Inliner(template, knob, value, engine, data)
    return inliner.result() if knob in template.names else source


def settle(template: Structure, chain: IfChain, verdicts: list[bool | None]) -> list[Splice]:
    """Drops what is decided. Each branch's test is always true, never true, or open (None)."""
    splices: list[Splice] = []
    endif = _span(template, chain[-1])
    # Whether an open test came before, so that an `if` and its `endif` must stay.
    is_open = False
    for tag, following, verdict in zip(chain, chain[1:], verdicts, strict=False):
        keyword = tag.tokens[0]
        span, branch_end = _span(template, tag), _span(template, following)[0]
        if verdict is False:
            splices.append((span[0], branch_end, ""))
        elif verdict or keyword.text == "else":
            if is_open:
                as_else = (keyword.start, tag.tokens[-1].end, "else")
                return [*splices, (branch_end, endif[0], ""), as_else]
            return [*splices, (branch_end, endif[1], ""), (*span, "")]
        elif not is_open:
            splices.append((keyword.start, keyword.end, "if"))
            is_open = True
    return splices if is_open else [*splices, (*endif, "")]


def _span(template: Structure, tag: Tag) -> tuple[int, int]:
    """The tag, with its line if that holds nothing else, or the space that its `-` eats."""
    source = template.source
    start, end = template.own_line(tag) or (tag.start, tag.end)
    trims_before, trims_after = template.trims(tag)
    if trims_before:
        start = len(source[:start].rstrip())
    if trims_after:
        end = len(source) - len(source[end:].lstrip())
    return start, end


class _Inliner:
    def __init__(
        self, template: Structure, knob: str, value: Any, engine: Engine, data: dict[str, Any]
    ) -> None:
        self.template, self.knob, self.value, self.engine = template, knob, value, engine
        self.context = {knob: value, **({"data": data} if data else {})}

    def result(self) -> str:
        splices = []
        for chain in self.template.if_chains:
            answers = (self._evaluated(tag, "{%% if %s %%}yes{%% endif %%}") for tag in chain[:-1])
            verdicts = [None if answer is None else bool(answer) for answer in answers]
            splices += settle(self.template, chain, verdicts)
        for tag in self.template.tags:
            printed = self._evaluated(tag, "!{{ %s }}") if tag.kind == "expression" else None
            if printed is not None:
                splices.append((tag.start, tag.end, escape(printed)))
            elif tag.kind != "comment":
                splices += self._literals(tag)
        return spliced(self.template.source, splices)

    def _evaluated(self, tag: Tag, frame: str) -> str | None:
        """What the tag's expression renders to in `frame`, if nothing but the knob decides it."""
        if self.knob not in tag.words or _TOLERATE_UNDEFINED.intersection(tag.words):
            return None
        source = frame % self.template.expression_of(tag)
        try:
            return self.engine.render_inline(source, self.context, Location(""))
        except WfgenError:
            return None

    def _literals(self, tag: Tag) -> list[Splice]:
        """Replaces `knob` and `variant.knob`, but no filter, argument or field of that name."""
        blank = Token(0, 0, "", "")
        tokens = [blank, blank, *tag.tokens, blank]
        literal = _literal(self.value)
        found = []
        for owner, before, token, after in zip(
            tokens, tokens[1:], tokens[2:], tokens[3:], strict=False
        ):
            if token.kind == "name" and token.text == self.knob and after.text != "=":
                if before.text not in (".", "|"):
                    found.append((token.start, token.end, literal))
                elif before.text == "." and self._is_variant(owner.text):
                    found.append((owner.start, token.end, literal))
        return found

    def _is_variant(self, name: str) -> bool:
        return name == "gate" or any(
            t.words[:4] == ["for", name, "in", "variants"] for t in self.template.tags
        )


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(k)}: {_literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
