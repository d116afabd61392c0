"""Moves the gate: swaps two roles, and repoints the hand-written callers of the old gate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import Location, WfgenError
from generator.base.text import line_at, split_lines
from generator.family import header
from generator.family.history import refuse_unabsorbed_edits
from generator.family.model import GATE, Family, Variant, the_only
from generator.family.output import Output
from generator.family.project import Project
from generator.family.publish import Plan, plan
from generator.rewrite.draft import Draft
from generator.workflow.aggregates import aggregate_jobs
from generator.workflow.instances import base_name
from generator.workflow.repository import Workflows
from generator.workflow.situation import runs_on_pull_requests
from generator.yamlfile.reader import locate
from generator.yamlfile.splice import with_value


class Mention(NamedTuple):
    location: Location
    name: str


class Promotion(NamedTuple):
    plan: Plan
    old_gate: str
    # The checks to stop requiring, and those to require.
    old_checks: list[str]
    new_checks: list[str]
    # Callers that stay as they are: of both gates, and of the promoted variant alone.
    calling_both: list[Location]
    calling_promoted: list[Location]
    mentions: list[Mention]


def promote(project: Project, name: str, family_name: str | None) -> Promotion | None:
    """None if the variant is the gate already."""
    family = _family(project, name, family_name)
    new, old = family.variant(name), family.gate
    assert old
    if new is old:
        return None
    refuse_unabsorbed_edits(project)
    draft = Draft(project.snapshot, project)
    _swap_roles(draft, old, new)
    before, after = (
        _files(each, family.name, variant)
        for each, variant in ((project, old), (draft.project, new))
    )
    moves = {before[entry].path: after[entry].path for entry in before.keys() & after.keys()}
    # Where a role sets the file's name, the gate's name stays and nothing needs repointing.
    both, promoted_only = _repoint(draft, {old: new for old, new in moves.items() if old != new})
    planned = plan(draft.project)
    old_checks, new_checks = (_required_checks(list(each.values())) for each in (before, after))
    names = [name for output in before.values() for name in _names(output)]
    kept = {name for output in after.values() for name in _names(output)}
    mentions = _mentions(draft.project, [name for name in names if name not in kept])
    return Promotion(
        planned,
        old.name,
        [check for check in old_checks if check not in new_checks],
        [check for check in new_checks if check not in old_checks],
        both,
        promoted_only,
        [mention for mention in mentions if mention.location not in both],
    )


def _family(project: Project, name: str, family_name: str | None) -> Family:
    among = project.families_with([name], family_name)
    having = [family for family in among if family.gate]
    if not having:
        remedy = "Add `roles` with a `gate`, and give each overlay a `role`."
        raise WfgenError("this family has no gate to move", Location(among[0].file.path), remedy)
    return the_only(having, name)


def _swap_roles(draft: Draft, old: Variant, new: Variant) -> None:
    if not new.role:
        remedy = f"Give it the `role` that {old.name} is to have afterwards."
        raise WfgenError("this variant has no role to swap", Location(new.file.path), remedy)
    for variant, role in ((old, new.role), (new, GATE)):
        line = variant.file.location(("role",)).line or 1
        if not draft.replace_in_line(
            variant.file.path,
            line,
            rf"(role[\"']?\s*:\s*[\"']?){re.escape(variant.role or '')}",
            role,
        ):
            draft.change(variant.file.path, with_value, ("role",), role)


def _files(project: Project, family: str, variant: Variant) -> dict[int, Output]:
    outputs = project.outputs.values()
    return {
        o.entry.index_in_file: o
        for o in outputs
        if o.family.name == family and o.variant and o.variant.name == variant.name
    }


def _repoint(draft: Draft, moves: dict[str, str]) -> tuple[list[Location], list[Location]]:
    workflows = Workflows(draft.project.snapshot)
    both, promoted_only = [], []
    for old, new in sorted(moves.items()):
        of_old, of_new = (
            [(w, j) for w, j in workflows.callers_of(path) if not header.is_generated(w.text)]
            for path in (old, new)
        )
        for workflow, job in of_old:
            node = locate(workflow.root, (*job.path, "uses"))[1]
            assert node
            line = line_at(workflow.text, len(workflow.text[: node.end].rstrip()))
            if any(other is workflow for other, _ in of_new):
                both.append(Location(workflow.path, line))
            else:
                draft.replace_in_line(workflow.path, line, rf"([.$]/){re.escape(old)}", new)
        promoted_only += [
            w.location((*j.path, "uses"))
            for w, j in of_new
            if all(other is not w for other, _ in of_old)
        ]
    return both, promoted_only


def _required_checks(outputs: list[Output]) -> list[str]:
    """The finish jobs of the files that run on pull requests, or without one, all their jobs."""
    workflows = [o.workflow for o in outputs if runs_on_pull_requests(o.workflow)]
    return [
        base_name(job) for each in workflows for job in aggregate_jobs(each) or each.jobs.values()
    ]


def _names(output: Output) -> list[str]:
    """What other files may know a workflow by. `workflow_run` goes by its title."""
    workflow = output.workflow
    title = workflow.data.get("name")
    finish = [name for job in aggregate_jobs(workflow) for name in (job.id, base_name(job))]
    return [
        workflow.file_name,
        *finish,
        *([title] if isinstance(title, str) and " " in title else []),
    ]


def _mentions(project: Project, names: list[str]) -> Iterator[Mention]:
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, names))})(?![\w-])")
    sources = tuple(f"{folder}/" for folder in (project.layout.templates, project.layout.matrices))
    for path in project.snapshot.files() if names else ():
        ours = path in project.outputs or path.startswith(sources)
        text = "" if ours else project.snapshot.text_or_nothing(path)
        if any(name in text for name in names) and "\0" not in text:
            for number, line in enumerate(split_lines(text), 1):
                if found := pattern.search(line):
                    yield Mention(Location(path, number), found[0])
