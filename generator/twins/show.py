"""What `port` and the report's notice say, and their JSON."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from generator.base.errors import counted, listing
from generator.output.blocks import Block, Bullets, Code, Diff, Heading, Paragraph, Spans, codes
from generator.output.text_diff import edit_diff, file_diffs
from generator.twins.copies import Copy
from generator.twins.edits import Edit
from generator.twins.lacking import Search, Twin
from generator.twins.outcome import OWN_VALUE_REASON, Outcome, State
from generator.twins.pair import Pair
from generator.twins.port import Port, is_own_value

# A notice only has to make the edit recognisable: `port --dry-run` shows all of it.
_MOST_EDITS, _MOST_LINES = 3, 6


def twins_json(twins: Iterable[Twin]) -> list[dict[str, Any]]:
    return [
        {
            "file": twin.file.path,
            "copy": twin.copy.path,
            "edits": [_edit_json(twin, outcome) for outcome in twin.lacking],
        }
        for twin in twins
        if twin.lacking
    ]


def notice_json(port: Port) -> dict[str, Any]:
    return {"twins": twins_json(port.twins), "passed_on": twins_json(port.passed_on)}


def port_json(port: Port) -> dict[str, Any]:
    return {
        **notice_json(port),
        "changed": [copy.path for copy in port.results],
        "by_hand": [
            {"file": twin.file.path, "copy": twin.copy.path, **_edit_json(twin, outcome)}
            for twin in port.carried
            for outcome in port.left(twin)
        ],
    }


def _edit_json(twin: Twin, outcome: Outcome) -> dict[str, Any]:
    removed, added = _sides(twin.file, outcome.edit)
    return {
        "line": outcome.edit.new.start + 1,
        "removed": removed,
        "added": added,
        "state": outcome.state.value,
        "why": _why(outcome),
    }


def notice_blocks(port: Port, options: list[str], is_whole: bool) -> Iterator[Block]:
    """Each edit once, with the copies that lack it. `options` are for the `port` line."""
    lacked: dict[tuple[str, ...], tuple[Copy, Edit, dict[str, None]]] = {}
    for twin in port.twins:
        for outcome in twin.lacking:
            lines = _diff(twin.file, outcome.edit).lines
            text = tuple(line.sign + line.text.strip() for line in lines)
            lacked.setdefault(text, (twin.file, outcome.edit, {}))[2][twin.copy.file_name] = None
    edits = list(lacked.values())
    shown = edits if is_whole else edits[:_MOST_EDITS]
    for file, edit, names in shown:
        verb = " lacks" if len(names) == 1 else " lack"
        place = Code(f"{file.file_name}:{edit.new.start + 1}")
        yield Paragraph([*codes(list(names)), f"{verb} this edit of ", place, ":"])
        yield _diff(file, edit, None if is_whole else _MOST_LINES)
    if rest := edits[len(shown) :]:
        copies = sorted({name for *_, names in rest for name in names})
        yield Paragraph([f"… and {counted(len(rest), 'more edit')}, in ", *codes(copies), "."])
    if edits:
        files = [*dict.fromkeys(_argument(twin.file) for twin in port.twins if twin.lacking)]
        if further := [*dict.fromkeys(t.copy.file_name for t in port.passed_on if t.lacking)]:
            yield Paragraph(["Twins of those copies would follow: ", *codes(further), "."])
            files = [_argument(port.search.copies.files[path]) for path in port.search.files]
        line = Code(shlex.join(["wfgen", "port", *files, *options]))
        yield Paragraph(["To carry ", "them" if edits[1:] else "it", " over: ", line], wrap=False)


def port_blocks(port: Port) -> Iterator[Block]:
    yield from file_diffs({old.path: (old.text, new.text) for old, new in port.results.items()})
    left: dict[tuple[Copy, Edit], list[Spans]] = {}
    for twin in port.carried:
        for outcome in port.left(twin):
            place = _place(twin, outcome.edit, port.latest(twin.copy))
            left.setdefault((twin.file, outcome.edit), []).append([place, f": {_why(outcome)}."])
    for (file, edit), places in left.items():
        yield Heading(["By hand: this edit of ", Code(f"{file.path}:{edit.new.start + 1}")], 2)
        yield _diff(file, edit)
        yield Bullets(places)


def closing_lines(port: Port, dry_run: bool) -> Iterator[str]:
    yield from (remarks := list(_not_carried(port)))
    left = {(twin.file, each.edit) for twin in port.carried for each in port.left(twin)}
    updated = f"{'Would update' if dry_run else 'Updated'} {counted(len(port.results), 'file')}"
    if left:
        yield f"{updated}; {counted(len(left), 'edit')} left to make by hand."
    else:
        yield f"{updated}." if port.results or remarks else nothing_lacking(port.search)


def _not_carried(port: Port) -> Iterator[str]:
    """A line for each reason why a twin did not get an edit."""

    def copies_where(holds: Callable[[Twin, Outcome], bool]) -> str:
        found = (t for t in port.carried if any(holds(t, each) for each in t.outcomes))
        return listing(dict.fromkeys(twin.copy.file_name for twin in found))

    def lacks_part(twin: Twin, each: Outcome) -> bool:
        return each.state is State.OWN_PART and not twin.file.edited.is_cosmetic(each.edit)

    if names := copies_where(lambda t, each: is_own_value(each) and each not in port.left(t)):
        yield f"Values of their own stay in {names}."
    if port.search.to and (names := copies_where(lacks_part)):
        yield f"Not carried to {names}: edits of the workflow's name, or of parts not there."
    reached = {twin.copy.path for twin in port.carried}
    passed = {t.copy.file_name: None for t in port.search.doubtful if t.copy.path not in reached}
    if passed:
        yield f"Passed over: {listing(passed)}, too unlike for these edits. --to carries them."
    if copies_where(lambda _, each: each.state is State.DIVERGED):
        yield "If the files were in step at the last commit, --base HEAD carries what came after."


def nothing_lacking(search: Search) -> str:
    if not search.sources:
        subject = "the named files have" if search.files else "the hand-kept workflows have"
        return f"Nothing to port: {subject} no edit since the base. --base names another."
    if search.copies.unreadable:
        return "Nothing to port among the files that can be read."
    if not any(map(search.sources_of, search.targets)):
        return (
            "Nothing to port: no edited workflow has a twin. --to names any copy, "
            "and `twins` in .github/matrices/settings.yml makes it one for good."
        )
    return "Nothing to port: no twin lacks an edit."


def rendered_note(search: Search) -> Iterator[str]:
    """For those that would have been given an edit, or given one to others."""
    copies = search.copies
    names = [
        copy.file_name
        for copy in copies.files.values()
        if copy.is_rendered and not search.to
        if (copy.is_edited and not search.files) or copies.twins_among(copy, search.sources)
    ]
    if names:
        yield (
            f"note: port leaves rendered files alone: {listing(names)}. "
            "Edit one of a family, and run `wfgen absorb --all-variants`."
        )


def _place(twin: Twin, edit: Edit, result: Copy) -> Code:
    """The partner of the edit's first line, or of the nearest above it, once all is written."""
    partners = Pair(twin.file.edited, result.edited).now
    above = [index for index in partners if index <= edit.old.start]
    return Code(f"{result.path}:{partners[max(above)] + 1 if above else 1}")


def _why(outcome: Outcome) -> str:
    return outcome.why or (OWN_VALUE_REASON if outcome.state is State.OWN_VALUE else "")


def _sides(file: Copy, edit: Edit) -> tuple[list[str], list[str]]:
    return file.old[edit.old.start : edit.old.stop], file.new[edit.new.start : edit.new.stop]


def _diff(file: Copy, edit: Edit, most: int | None = None) -> Diff:
    return edit_diff(*_sides(file, edit), most)


def _argument(copy: Copy) -> str:
    return copy.path if copy.file_name.startswith("-") else copy.file_name
