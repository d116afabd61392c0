"""Takes apart aligned blocks that only look alike, so that each stays whole, as an alternative.

Alignment pairs a job, step or service with whatever is most like it. Whether to store the two as
one is then a matter of cost: the lines that it saves, against the differences that it needs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from itertools import chain, groupby

from generator.base.alignment import words_of
from generator.rewrite.infer import guesses
from generator.rewrite.infer.align import AlignedLine, Column, Move
from generator.yamlfile.outline import OutlineLine

_Pair = tuple[str, str]
# The words of a line that only one variant has, and those that only the other has.
_Change = tuple[frozenset[str], frozenset[str]]


def separate_unrelated(
    roots: list[AlignedLine], in_template: Callable[[Column], object]
) -> list[AlignedLine]:
    """Blocks stay one if any of their lines are `in_template` as one already."""
    return _Separator(roots, in_template).separated(roots)


class _Separator:
    def __init__(self, roots: list[AlignedLine], in_template: Callable[[Column], object]) -> None:
        self._in_template = in_template
        self._differing = [
            line
            for root in roots
            for line in root.flattened()
            if len({copy.text for copy in line.copies.values()}) > 1
        ]
        self._recurring_words = cache(self._find_recurring_words)
        self._boilerplate = cache(_boilerplate)
        self._places = Counter(
            (variant, text)
            for variant, text, _ in {
                (variant, copy.text.strip(), _place(copy))
                for root in roots
                for line in root.flattened()
                for variant, copy in line.copies.items()
            }
        )

    def separated(self, siblings: list[AlignedLine]) -> list[AlignedLine]:
        found = []
        for line in siblings:
            groups = [list(line.copies)]
            if line.children and line.first.kind != "text":
                groups = _groups(line.copies, partial(self._are_one_block, line))
            for block in (_only(line, group) for group in groups) if groups[1:] else [line]:
                block.children = self.separated(self._script_separated(block))
                found.append(block)
        found = _gathered(found)
        _mark_moves(found)
        return found

    def _are_one_block(self, block: AlignedLine, pair: _Pair) -> bool:
        """Blocks of the same name are one, however much their contents differ. `test` and
        `test-arm` have the same name; `mysql` and `oracle` have only their variants' names."""
        ours, theirs = (block.copies[variant] for variant in pair)
        name, other_name = (block.names[variant] for variant in pair)
        return (
            (name == other_name and bool(words_of(name)))
            or _change(ours, theirs) == _NO_CHANGE
            or (guesses.is_only_job(ours) and guesses.is_only_job(theirs))
            or self._pays([block], block, pair)
        )

    def _script_separated(self, block: AlignedLine) -> list[AlignedLine]:
        lines = block.children
        if block.first.kind == "text" or all(line.first.kind != "text" for line in lines):
            return lines
        near = _groups(block.copies, partial(self._pays, lines, block))
        groups = [each for group in near for each in _untangled(lines, group)]
        return (
            [each for group in groups for each in _all_only(lines, group)] if groups[1:] else lines
        )

    def _pays(self, lines: list[AlignedLine], block: AlignedLine, pair: _Pair) -> bool:
        """Whether two variants are better off with these lines as one."""
        copies = (block.copies[variant] for variant in pair)
        boilerplate = [self._boilerplate((b.enclosing("step") or b).parent) for b in copies]
        saved, is_lopsided, is_in_conditional = 0.0, False, False
        costs: dict[_Change | OutlineLine, int] = {}
        for ours, theirs in _copies(lines, pair):
            if ours and theirs:
                if self._in_template(dict(zip(pair, (ours, theirs), strict=True))):
                    return True
                change = self._one_off_change(ours, theirs, pair)
                is_rewritten = max(map(len, change)) > 1
                if not is_rewritten:
                    is_common = any(ours.text.strip() in each for each in boilerplate)
                    saved += guesses.worth_of_line(ours, is_common)
                    costs[change] = guesses.COST_OF_WORD * any(change)
                elif not (is_in_conditional and ours.kind == "text"):
                    costs[change] = guesses.COST_OF_CONDITIONAL
                is_in_conditional = is_rewritten and ours.kind == "text"
            elif line := ours or theirs:
                is_lopsided = True
                recurs = self._places[pair[not ours], line.text.strip()] >= guesses.RECURS
                if not (is_in_conditional or recurs):
                    costs[line], is_in_conditional = guesses.COST_OF_CONDITIONAL, True
        return guesses.sharing_pays(saved, sum(costs.values()), is_lopsided)

    def _one_off_change(self, ours: OutlineLine, theirs: OutlineLine, pair: _Pair) -> _Change:
        change = _change(ours, theirs)
        if change == _NO_CHANGE:
            return change
        recurring = self._recurring_words(pair)
        return change[0] - recurring[0], change[1] - recurring[1]

    def _find_recurring_words(self, pair: _Pair) -> _Change:
        """The words of changes that several steps have, such as `gcc` for `g++`."""
        places: dict[_Change, set[OutlineLine | None]] = {}
        for line in self._differing:
            ours, theirs = map(line.copies.get, pair)
            if ours and theirs:
                places.setdefault(_change(ours, theirs), set()).add(_place(ours))
        changes = [
            change for change, where in places.items() if guesses.is_file_wide(change, len(where))
        ]
        return (
            frozenset(word for change in changes for word in change[0]),
            frozenset(word for change in changes for word in change[1]),
        )


_NO_CHANGE: _Change = (frozenset(), frozenset())


def _change(ours: OutlineLine, theirs: OutlineLine) -> _Change:
    our_words, their_words = words_of(ours.text), words_of(theirs.text)
    return our_words - their_words, their_words - our_words


def _place(line: OutlineLine) -> OutlineLine | None:
    return line.enclosing("step") or line.parent


def _boilerplate(parent: OutlineLine | None) -> frozenset[str]:
    """The lines that stand in more than one of its children."""
    children = parent.children if parent else []
    counts = Counter(text for each in children for text in {b.text.strip() for b in each.walk()})
    return frozenset(text for text, count in counts.items() if count > 1)


def _copies(
    lines: list[AlignedLine], pair: _Pair
) -> Iterator[tuple[OutlineLine | None, OutlineLine | None]]:
    """The lines of code as two variants have them. What only one has is not looked into."""
    for line in lines:
        ours, theirs = map(line.copies.get, pair)
        if (ours or theirs) and not line.first.is_trivia:
            yield ours, theirs
        if ours and theirs:
            yield from _copies(line.children, pair)


def _groups(variants: Collection[str], belong_together: Callable[[_Pair], bool]) -> list[list[str]]:
    """Each variant is with every other that it belongs with, whatever order they come in."""
    groups: list[list[str]] = []
    for variant in sorted(variants):
        near = [g for g in groups if any(belong_together((member, variant)) for member in g)]
        groups = [group for group in groups if group not in near]
        groups.append([*chain.from_iterable(near), variant])
    return sorted(groups, key=min)


def _untangled(script: list[AlignedLine], group: list[str]) -> list[list[str]]:
    """Each of many scripts may be near another, and all of them in one still be a tangle. Then
    only the variants that have the same lines stay together."""
    lines = [each for line in script for each in line.flattened()]
    owners = [own for line in lines if (own := frozenset(line.copies).intersection(group))]
    conditions = [own for own, _ in groupby(owners) if len(own) < len(group)]
    alike: dict[tuple[bool, ...], list[str]] = {}
    for variant in group:
        alike.setdefault(tuple(variant in own for own in owners), []).append(variant)
    repeated = sum(map(sum, alike)) - len(owners)
    return [*alike.values()] if guesses.is_tangle(conditions, repeated) else [group]


def _only(line: AlignedLine, variants: Collection[str]) -> AlignedLine:
    copies = {variant: copy for variant, copy in line.copies.items() if variant in variants}
    lead, children = _all_only(line.lead, variants), _all_only(line.children, variants)
    return AlignedLine(copies, lead, children, line.names)


def _all_only(lines: list[AlignedLine], variants: Collection[str]) -> list[AlignedLine]:
    return [_only(line, variants) for line in lines if not line.copies.keys().isdisjoint(variants)]


def _gathered(lines: list[AlignedLine]) -> list[AlignedLine]:
    """Brings the lines of the same variants together, past lines that none of those have."""
    gathered: list[AlignedLine] = []
    for line in lines:
        at, variants = len(gathered), line.copies.keys()
        while at and variants.isdisjoint(gathered[at - 1].copies):
            at -= 1
        follows_own = at and gathered[at - 1].copies.keys() == variants
        gathered.insert(at if follows_own else len(gathered), line)
    return gathered


def _mark_moves(siblings: list[AlignedLine]) -> None:
    """A line has moved if it stands in several places, and no variant has it in two of them."""
    namesakes: dict[str, list[int]] = {}
    for at, line in enumerate(siblings):
        copy = line.first
        if not copy.is_trivia and copy.kind != "job":
            name = {"key": copy.key, "step": copy.title}.get(copy.kind, copy.text.strip())
            namesakes.setdefault(name, []).append(at)
    for name, places in namesakes.items():
        variants = [variant for at in places for variant in siblings[at].copies]
        between = siblings[places[0] + 1 : places[-1]]
        passes_a_line = any(len(line.copies.keys() & variants) > 1 for line in between)
        if passes_a_line and len(variants) == len(set(variants)):
            for at in places:
                siblings[at].moved = Move(name, at == places[0])
