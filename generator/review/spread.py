"""Which variants of a family each change lands in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from generator.compare.attribution import differing_knobs
from generator.compare.changes import Change, Comparison, Substitution
from generator.compare.meaning import meaning
from generator.compare.pairing import renamed_jobs
from generator.compare.printing import Printing
from generator.family.model import Variant
from generator.review.sides import FileChange, Review
from generator.workflow.model import Workflow, as_mapping

# A renamed job's old and new id, a substitution, or a change.
Item = tuple[str, str] | Substitution | Change


class Member(NamedTuple):
    variant: Variant
    workflow: Workflow
    change: FileChange | None


class Landing(NamedTuple):
    variants: list[str]
    # As the first of those variants has it.
    comparison: Comparison


class Siblings(NamedTuple):
    """The files that one template renders, the gate's first."""

    template: str
    members: list[Member]

    @property
    def compared(self) -> list[Member]:
        """Those that the base has too."""
        return [member for member in self.members if not member.change or member.change.old]

    def landings(self) -> list[Landing]:
        """Those that miss a variant come first."""
        seen: list[tuple[Variant, str, Item, list[str]]] = []
        for variant, _, change in self.compared:
            printings = {m.variant.name: _printing(m.variant, variant) for m in self.members}
            for item in _items(change.comparison) if change else ():
                text = _fingerprint(item)
                for first, first_text, _, names in seen:
                    if variant.name not in names and (
                        first_text == text or printings[first.name].explains(first_text, text)
                    ):
                        names.append(variant.name)
                        break
                else:
                    seen.append((variant, text, item, [variant.name]))
        grouped: dict[tuple[str, ...], list[Item]] = {}
        for _, _, item, names in seen:
            grouped.setdefault(tuple(names), []).append(item)
        return [
            Landing(list(names), _comparison(grouped[names])) for names in sorted(grouped, key=len)
        ]

    def job_rows(self) -> dict[str, dict[str, str]]:
        """For each job, by its id in the first variant that has it, its id in every variant."""
        rows: dict[str, dict[str, str]] = {}
        for index, (variant, workflow, change) in enumerate(self.members):
            own = dict.fromkeys([*workflow.jobs, *(change.job_states if change else ())])
            for earlier in self.members[:index]:
                ids = {
                    row[earlier.variant.name]: row
                    for row in rows.values()
                    if earlier.variant.name in row and variant.name not in row
                }
                theirs, ours = (
                    as_mapping(meaning(w).get("jobs")) for w in (earlier.workflow, workflow)
                )
                renamed = renamed_jobs(
                    {job_id: theirs.get(job_id) for job_id in ids},
                    {job_id: ours.get(job_id) for job_id in own},
                    _printing(earlier.variant, variant).explains,
                )
                for job_id, row in ids.items():
                    if (twin := renamed.get(job_id, job_id)) in own:
                        row[variant.name] = twin
                        del own[twin]
                if not own:
                    break
            for job_id in own:
                rows.setdefault(job_id, {})[variant.name] = job_id
        return rows


def changed_siblings(review: Review) -> list[Siblings]:
    changes = {file.path: file for file in review.files}
    groups: dict[tuple[str, int], Siblings] = {}
    outputs = review.head.outputs.values()
    for output in sorted(outputs, key=lambda each: each.variant is not each.family.gate):
        if output.variant and (workflow := review.head.workflows.get(output.path)):
            key = output.family.name, output.entry.index_in_file
            siblings = groups.setdefault(key, Siblings(output.template, []))
            siblings.members.append(Member(output.variant, workflow, changes.get(output.path)))
    return [s for s in groups.values() if len(s.members) > 1 and any(m.change for m in s.members)]


def _printing(old: Variant, new: Variant) -> Printing:
    pairs = ((old.values[knob], new.values[knob]) for knob in differing_knobs(old, new))
    return Printing(pair for pair in pairs if all(isinstance(value, str) for value in pair))


def _items(comparison: Comparison) -> Iterator[Item]:
    yield from comparison.renamed.items()
    yield from comparison.substitutions
    yield from comparison.changes


def _fingerprint(item: Item) -> str:
    if not isinstance(item, Change):
        return repr(item[:2])
    # How a new job differs between the variants is the delta's to say.
    values = () if item.is_whole_job or item.kind == "moved" else (item.old, item.new)
    return repr((item.kind, item.label, values))


def _comparison(items: list[Item]) -> Comparison:
    return Comparison(
        {item[0]: item[1] for item in items if not isinstance(item, Substitution | Change)},
        [item for item in items if isinstance(item, Substitution)],
        [item for item in items if isinstance(item, Change)],
    )
