"""Moves the gate: swaps two roles, and repoints the hand-written callers of the old gate."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from generator.base.errors import Location, WfgenError
from generator.base.text import line_at, split_lines
from generator.family import header
from generator.family.model import GATE, Family, Variant, the_only
from generator.family.output import Output
from generator.family.project import Project
from generator.family.publish import Plan
from generator.rewrite.draft import Draft
from generator.rewrite.gate_checks import (
    Override,
    files_of,
    overrides,
    refuse_broken_calls,
    refuse_idle_gate,
    refuse_lost_triggers,
)
from generator.rewrite.in_passing import plan_rewrite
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
    # Whether the checks to stop requiring will no longer be reported.
    old_checks_end: bool
    overrides: list[Override]
    # Callers that stay as they are: of several variants, and of the promoted variant alone.
    calling_several: list[Location]
    calling_promoted: list[Location]
    mentions: list[Mention]


def promote(project: Project, name: str, family_name: str | None) -> Promotion | None:
    """None if the variant is the gate already."""
    family = _family(project, name, family_name)
    new, old = family.variant(name), family.gate
    assert old
    if new is old:
        return None
    draft = Draft(project.snapshot, project)
    _swap_roles(draft, old, new)
    swapped = draft.project.family(family.name)
    held = [
        override
        for variant in (new, old)
        for override in overrides(swapped, swapped.variant(variant.name), variant.role)
    ]
    before = files_of(project, family.name, old.name)
    after = files_of(draft.project, family.name, new.name)
    refuse_lost_triggers(draft, family.name, new.name, held)
    refuse_idle_gate(list(before.values()), list(after.values()), new)
    moves = {before[entry].path: after[entry].path for entry in before.keys() & after.keys()}
    # Where a role sets the file's name, the gate's name stays and nothing needs repointing.
    moves = {old: new for old, new in moves.items() if old != new}
    variant_of = {
        path: output.variant.name
        for path, output in project.outputs.items()
        if output.family is family and output.variant
    }
    several, promoted_only = _repoint(draft, moves, variant_of)
    refuse_broken_calls(project, draft.project)
    planned = plan_rewrite(project, draft.project, family.name)
    old_checks, new_checks = (_required_checks(list(each.values())) for each in (before, after))
    names = [name for output in before.values() for name in _names(output)]
    kept = {name for output in after.values() for name in _names(output)}
    mentions = _mentions(draft.project, [name for name in names if name not in kept])
    dropped = [check for check in old_checks if check not in new_checks]
    reported = _required_checks(list(draft.project.outputs.values()))
    return Promotion(
        planned,
        old.name,
        dropped,
        [check for check in new_checks if check not in old_checks],
        any(check not in reported for check in dropped),
        held,
        several,
        promoted_only,
        [mention for mention in mentions if mention.location not in several],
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


def _repoint(
    draft: Draft, moves: dict[str, str], variant_of: dict[str, str]
) -> tuple[list[Location], list[Location]]:
    """A workflow that calls several variants means those variants, and not "the gate"."""
    workflows = Workflows(draft.project.snapshot)
    several, promoted_only = [], []
    for path in sorted({*moves, *moves.values()}):
        for workflow, job in workflows.callers_of(path):
            if header.is_generated(workflow.text):
                continue
            node = locate(workflow.root, (*job.path, "uses"))[1]
            assert node
            line = line_at(workflow.text, len(workflow.text[: node.end].rstrip()))
            called = {variant_of.get(each.callee or "") for each in workflow.jobs.values()}
            if len(called - {None}) > 1:
                several += [Location(workflow.path, line)] if path in moves else []
            elif path in moves:
                draft.replace_in_line(
                    workflow.path, line, rf"([.$]/){re.escape(path)}", moves[path]
                )
            else:
                promoted_only.append(Location(workflow.path, line))
    return several, promoted_only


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
