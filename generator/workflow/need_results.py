"""Whether a job takes notice when an earlier one fails or is cancelled.

Conditions are evaluated. A script may be in any language, so it is judged by where results reach
its code, and by the words that it compares them with. In doubt, it takes notice.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any

from generator.workflow.evaluator import Scope
from generator.workflow.expressions import (
    PREDICATES,
    WRAPPED,
    Expression,
    expressions_in,
)
from generator.workflow.model import Job, Step, Workflow, as_mapping, strings_in
from generator.workflow.unknown import PartlyKnown, Unknown
from generator.yamlfile.scalars import to_text

ALL_NEEDS = "*"
_AFTER_FAILURE = Scope(status={"success": False, "failure": True, "cancelled": False})
# These stand in a script for two results, and for a failure or a test that has come out otherwise.
_CANCELLED, _SKIPPED, _VERDICT = "\0", "\1", "\2"
_MARK = re.compile(f"[{_CANCELLED}{_SKIPPED}{_VERDICT}]")
_TEXT = r"""(?:"(?:[^"\\$\n]|\\.|\$(?!\())*"|'[^'\n]*'|[^;|&>()`"'\n])*"""
# Comments, output for people, and a line that picks an icon.
_COMMENTARY = re.compile(
    rf"""(?:^|\s)(?:\#|//\s).*
       | \b(?:echo|printf|Write-Host)\b{_TEXT}
         (?:>&2|>>\s*"?\$\{{?GITHUB_STEP_SUMMARY\}}?"?|(?=;|&&|$))
       | ^\s*cat\b(?=.*GITHUB_STEP_SUMMARY).*<<-?\ ?["']?(\w+).*\n(?:.*\n)*?\s*\1$
       | ^\s*(?:print|console\.log|core\.(?:info|notice|warning))\([^;\n]*\);?$
       | ^\s*(?:\w+\ )?(?:icon|emoji)\ ?=.*""",
    re.VERBOSE | re.MULTILINE,
)
_HARMLESS = re.compile(r"(?:\s|;|exit 0|(?:/bin/)?true|:|set -\w+(?: pipefail)?)*")
_BEYOND_FAILURE = re.compile(r"(?i)(?<![\w$])(success|cancell?ed)(?![\w=])")
_FAILURE = re.compile(r"(?<![\w$])failure(?![\w=])")
_COMPARED = re.compile(rf"""{_MARK.pattern}(?:["']?\s*(?:[=!]==?|=|-eq|-ne)\s*["']?(\w+))?""")


def results_read(value: Any) -> set[str]:
    """The ids, in lower case, of the needs whose results a part of a job reads, or `ALL_NEEDS`."""
    return {
        need
        for path, text in strings_in(value)
        if "needs" in text.lower()
        for need in _read_in(text, path[-1:] == ("if",))
    }


@lru_cache(maxsize=4096)
def _read_in(text: str, is_condition: bool) -> set[str]:
    return {need for tree in expressions_in(text, is_condition) for need in _read_by(tree)}


def _read_by(node: Expression) -> Iterator[str]:
    if node.dotted.startswith("needs."):
        _, need, *rest = node.dotted.split(".")
        if rest in ([], ["result"]):
            yield need
    elif node.kind == "context" and node.value == "needs":
        yield ALL_NEEDS
    else:
        for operand in node.operands:
            yield from _read_by(operand)


def reads_outputs(job: Job, need: Job) -> bool:
    return f"needs.{need.id}.outputs".lower() in repr(job.data).lower()


@lru_cache(maxsize=1024)
def code_of(script: str) -> str:
    """The script without what only speaks to people."""
    return _COMMENTARY.sub("", script)


def only_prints(step: Step) -> bool:
    return "run" in step.data and _is_harmless(step.run)


@lru_cache(maxsize=1024)
def _is_harmless(script: str) -> bool:
    return bool(_HARMLESS.fullmatch(code_of(WRAPPED.sub("", script))))


class Ending:
    """A run in which all that `job` waits for succeeds, but for `culprit` and what that skips."""

    def __init__(
        self, workflow: Workflow, job: Job, culprit: Job | None = None, result: str = "failure"
    ) -> None:
        self._workflow, self._job = workflow, job
        self._changed: dict[str, str] = {}
        for need in workflow.needed_by(job):
            if need is culprit:
                self._changed[need.id.lower()] = result
            elif culprit in workflow.ancestors(need) and not _runs_after_failure(need.condition):
                self._changed[need.id.lower()] = "skipped"
        needs = {need: _need(self._changed.get(need.lower(), "success")) for need in job.needs}
        ended = result if culprit in workflow.ancestors(job) else "success"
        status: dict[str, Any] = {"success": ended == "success", "failure": ended == "failure"}
        # A job can be cancelled with its run, or alone.
        status |= {} if ended == "cancelled" else {"cancelled": False}
        self._job_scope = Scope({"needs": needs}, status)
        self._scope = Scope({"needs": needs}, {**status, "success": True, "failure": False})
        # Each other ending is compared with the one in which all is well.
        self._value_of = cache(self._scope.resolve)

    @cached_property
    def job_runs(self) -> bool | None:
        return self._job_scope.truth_of_if(self._job.condition)

    def step_runs(self, step: Step) -> bool | None:
        return self._scope.truth_of_if(to_text(step.data.get("if")))

    def is_noticed(self, by: list[Step] | None = None) -> bool:
        """Whether the job, or these steps of it, may do what they do not when all goes well."""
        usual = all_well(self._workflow, self._job)
        if self.job_runs is False:
            return False
        if usual.job_runs is False or self._job.uses:
            return usual.job_runs is False or self._reaches(self._job.data.get("with"), usual)
        return any(self._step_notices(step, usual) for step in by or self._job.steps)

    def _step_notices(self, step: Step, usual: Ending) -> bool:
        if only_prints(step):
            return False
        runs, usually = self.step_runs(step), usual.step_runs(step)
        if False in (runs, usually):
            return runs != usually
        if runs is None and self._changes_in({"if": step.data.get("if")}):
            return True
        env = as_mapping(self._job.data.get("env")) | as_mapping(step.data.get("env"))
        script = step.run or to_text(step.inputs.get("script"))
        if not script:
            return self._reaches([step.inputs, step.data.get("env")], usual)
        code = self._marked(script, usual)
        for name, value in env.items():
            if mark := "".join(_MARK.findall(self._marked(value, usual))):
                use = rf"(?:\$\{{?(?:env:)?|\b){re.escape(name)}\b\}}?"
                code, uses = re.subn(use, mark, code)
                # A program that the script starts can read it too, and so can `${!name}`.
                if not uses and (name in as_mapping(step.data.get("env")) or "${!" in code):
                    code += f"\n{mark}"
        return _code_notices(code_of(code))

    def _reaches(self, value: Any, usual: Ending) -> bool:
        return any(_MARK.search(self._marked(text, usual)) for _, text in strings_in(value))

    def _changes_in(self, value: Any) -> set[str]:
        """The results other than success that a part of the job reads."""
        read = results_read(value)
        return {result for need, result in self._changed.items() if read & {need, ALL_NEEDS}}

    def _marked(self, value: Any, usual: Ending) -> str:
        def mark(found: re.Match[str]) -> str:
            if found[1].strip().startswith("env."):
                return found[1].strip().removeprefix("env.")
            if not (results := self._changes_in(found[0])):
                return "_"
            tree = expressions_in(found[0])[0]
            if not tree.calls(PREDICATES) and all(n.kind not in ("==", "!=") for n in tree.walk()):
                if results - {"cancelled", "skipped"}:
                    return _VERDICT
                return _CANCELLED if "cancelled" in results else _SKIPPED
            now = self._value_of(found[0])
            same = not isinstance(now, Unknown) and now == usual._value_of(found[0])
            return "_" if same else _VERDICT

        return WRAPPED.sub(mark, to_text(value))


@cache
def _need(result: str) -> PartlyKnown:
    return PartlyKnown("need", {"result": result})


def _code_notices(code: str) -> bool:
    if _VERDICT in code or not _MARK.search(code):
        return _VERDICT in code
    if set(_COMPARED.findall(code)) == {"failure"}:
        return False
    if _CANCELLED in code:
        return bool(_BEYOND_FAILURE.search(code) or not _FAILURE.search(code))
    # A script that names both lets both pass.
    return "skipped" not in code if "success" in code else not _FAILURE.search(code)


@lru_cache(maxsize=256)
def all_well(workflow: Workflow, job: Job) -> Ending:
    return Ending(workflow, job)


@lru_cache(maxsize=1024)
def _runs_after_failure(condition: str) -> bool | None:
    return _AFTER_FAILURE.truth_of_if(condition)
