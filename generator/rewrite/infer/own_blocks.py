"""Moves alternatives that are each one variant's own, such as its database, to the overlays.

A chain of one branch for each variant needs a switch for each, and the next variant has to edit the
template. One knob that holds the block says the same, and the template keeps only what is shared.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import dedent

from generator.base.errors import WfgenError
from generator.rewrite.infer.conditionals import (
    Branch,
    Conditional,
    Item,
    TemplateLine,
    Test,
    conditionals_in,
    lines_in,
)
from generator.rewrite.infer.knob_draft import KnobDraft, KnobSpelling, Use
from generator.rewrite.infer.naming.words import key_name, place_names
from generator.template.filters import block_yaml
from generator.yamlfile.inline import fits_literal_block
from generator.yamlfile.outline import OutlineLine, indent_of
from generator.yamlfile.reader import Scalar, locate, read_yaml

# Two alternatives read well as `if` and `else`.
LEAST_ALTERNATIVES = 3
# A longer block is a part of the workflow, which a reader looks for in the template.
MOST_LINES = 25
# Of a block's lines, those that most other blocks have too. More would hide shared text.
MOST_SHARED = 1 / 3

Blocks = dict[str, list[OutlineLine]]


def move_to_overlays(items: list[Item]) -> None:
    """Changes `items`. The conditionals that it leaves around the new knobs have their tests."""
    for index, item in enumerate(items):
        if isinstance(item, TemplateLine):
            continue
        if line := _as_one_line(item):
            items[index] = line
            if frozenset(line.copies) != item.domain:
                branch = Branch(frozenset(line.copies), [line], item.content[:1])
                items[index] = wrapper = Conditional(item.domain, [branch], item.parent)
                _test_for_block(wrapper, line)
            continue
        for branch in item.branches:
            move_to_overlays(branch.items)
        if line := _below_its_key(item):
            _test_for_block(item, line)


def _as_one_line(chain: Conditional) -> TemplateLine | None:
    """The line that prints each variant's block, if the chain is better written so."""
    blocks = _blocks_of(chain)
    if len(chain.domain) < LEAST_ALTERNATIVES or len(blocks) < 2 or _share_much(blocks):
        return None
    firsts = {variant: block[0] for variant, block in blocks.items()}
    margins = {indent_of(block[0].text) for block in blocks.values()}
    texts = {v: dedent("".join(f"{b.text}\n" for b in block)) for v, block in blocks.items()}
    first, margin = next(iter(firsts.values())), min(margins)
    if len(margins) > 1 or not all(map(fits_literal_block, texts.values())):
        return None
    if values := _values_of_key(first.key, texts):
        named, before, way = first, f"{first.key}: ", "block_yaml"
    elif first.parent and len(blocks) >= LEAST_ALTERNATIVES and _are_exact(blocks, texts, margin):
        keys = {line.key for line in firsts.values()}
        named = first if len(keys) == 1 and first.kind == "key" else first.parent
        values, before, way = texts, "", "trim"
    else:
        return None
    # Lines that only differ in a word are the text knobs' business.
    if all(len(block) == 1 for block in blocks.values()):
        return None
    name = "own_step" if first.kind == "step" else key_name(named)
    names = [name, *(f"{place}_{name}" for place in place_names(named))]
    knob = KnobDraft(values, names=names, uses=[Use(first)], is_raw=not before)
    _forget_uses(chain, blocks)
    printed = KnobSpelling(knob, f" | {way} | indent({margin})", values)
    return TemplateLine([" " * margin + before, printed], firsts)


def _blocks_of(chain: Conditional) -> Blocks:
    """By variant. Empty unless every branch is one variant's, and may leave the template."""
    blocks = {}
    for branch in chain.branches:
        variant, *others = branch.variants
        if others or chain.opens or any(conditionals_in(branch.items)):
            return {}
        lines = list(lines_in(branch.items))
        blocks[variant] = block = [line.copies[variant] for line in lines]
        if (
            len(block) > MOST_LINES
            or _is_part_of_value(block)
            or sum(line.kind == "step" for line in block) > 1
            # Update bots look for actions in the templates.
            or any(line.kind in ("job", "file") or line.key == "uses" for line in block)
            or any(_matters(knob, chain) for knob in _printed_in(lines))
        ):
            return {}
    return dict(sorted(blocks.items()))


def _is_part_of_value(block: list[OutlineLine]) -> bool:
    """Some lines of a script, or some items of a list, mean little without the rest."""
    first = next((line for line in block if not line.is_trivia), block[0])
    siblings = first.parent.children if first.parent else []
    return first.kind == "text" or (first.kind == "item" and not set(siblings) <= set(block))


def _printed_in(lines: list[TemplateLine]) -> Iterator[KnobDraft]:
    return (part.knob for line in lines for part in line.parts if isinstance(part, KnobSpelling))


def _matters(knob: KnobDraft, chain: Conditional) -> bool:
    """Whether the block must follow the knob. A variant's name never changes; a version does."""
    if knob.names_variant and not re.search(r"\d", "".join(knob.values.values())):
        return False
    inside = {copy for line in lines_in([chain]) for copy in line.copies.values()}
    return not knob.is_new or any(use.line not in inside for use in knob.uses)


def _share_much(blocks: Blocks) -> bool:
    """A key with no value, such as `env:`, is only structure."""
    texts = [{b.text.strip() for b in block if b.value} for block in blocks.values()]
    shared = {t for own in texts for t in own if 2 * sum(t in each for each in texts) > len(texts)}
    return any(len(own & shared) > MOST_SHARED * len(own) for own in texts)


def _are_exact(blocks: Blocks, texts: dict[str, str], margin: int) -> bool:
    """Whether `trim` and `indent` give the lines back."""
    return all(
        [line and " " * margin + line for line in texts[variant].strip().split("\n")]
        == [line.text for line in block]
        for variant, block in blocks.items()
    )


def _values_of_key(key: str, texts: dict[str, str]) -> dict[str, str]:
    """If every block is this key with a text, written as `block_yaml` writes it."""
    values = {}
    for variant, text in texts.items():
        try:
            node = locate(read_yaml(text, ""), (key,))[1]
        except WfgenError:
            return {}
        if not isinstance(node, Scalar) or text != f"{key}: {block_yaml(node.text)}\n":
            return {}
        values[variant] = node.text
    return values


def _forget_uses(chain: Conditional, blocks: Blocks) -> None:
    moved = {line for block in blocks.values() for line in block}
    for knob in _printed_in(list(lines_in([chain]))):
        knob.uses = [use for use in knob.uses if use.line not in moved]


def _below_its_key(conditional: Conditional) -> TemplateLine | None:
    """The line that prints a block, if the conditional holds just that and the key above it."""
    branch, *others = conditional.branches
    lines = [item for item in branch.items if isinstance(item, TemplateLine)]
    content = [line for line in lines if not next(iter(line.copies.values())).is_trivia]
    if others or len(lines) < len(branch.items) or len(content) != 2:
        return None
    key, line = content
    is_below = all(copy.parent is key.copies[variant] for variant, copy in line.copies.items())
    is_block = any("\n" in text for knob in _printed_in([line]) for text in knob.values.values())
    return line if is_below and is_block else None


def _test_for_block(conditional: Conditional, line: TemplateLine) -> None:
    """The variants without a block leave the knob empty, so it needs no switch beside it."""
    (knob,), (branch,) = _printed_in([line]), conditional.branches
    knob.values = {variant: knob.values.get(variant, "") for variant in sorted(conditional.domain)}
    branch.test = Test("{}", branch.variants, knob)
