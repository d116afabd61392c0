"""A workflow file as plain data, with the way back from a key path to its line.

The accessors accept any shape, so that analyses can still run on a file that is partly invalid.
"""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from generator.base.errors import Location
from generator.base.snapshot import WORKFLOWS
from generator.yamlfile.reader import Entries, Items, KeyPath, Node, Scalar, locate, read_yaml
from generator.yamlfile.scalars import plain_value, to_text

_CORE_TAG = "tag:yaml.org,2002:"
_TAG_TYPES: dict[str, tuple[type, ...]] = {
    "bool": (bool,),
    "int": (int,),
    "float": (int, float),
    "null": (type(None),),
}


class Fault(NamedTuple):
    """A reason for GitHub to refuse the file."""

    path: KeyPath
    message: str
    remedy: str
    # Only where the path cannot tell, as for the second of two equal keys.
    line: int | None = None


class Job:
    def __init__(self, job_id: str, data: Any) -> None:
        self.id = job_id
        self.data = as_mapping(data)
        self.path: KeyPath = ("jobs", job_id)
        self.needs = [to_text(need) for need in as_list(self.data.get("needs"))]

    @cached_property
    def steps(self) -> list[Step]:
        return list(_steps(self.data.get("steps"), (*self.path, "steps")))

    @property
    def condition(self) -> str:
        return to_text(self.data.get("if"))

    @property
    def uses(self) -> str:
        return to_text(self.data.get("uses"))

    @cached_property
    def callee(self) -> str | None:
        """The path of the workflow that this job calls, if it is in the same repository."""
        path = local_path(self.uses)
        return path if path and path.startswith(f"{WORKFLOWS}/") else None


class Step(NamedTuple):
    path: KeyPath
    data: dict[str, Any]

    @property
    def run(self) -> str:
        return to_text(self.data.get("run"))

    @property
    def action(self) -> str:
        """What the step uses, without its version, in lower case."""
        return to_text(self.data.get("uses")).partition("@")[0].lower()

    @property
    def local_path(self) -> str | None:
        return local_path(to_text(self.data.get("uses")))

    @property
    def inputs(self) -> dict[str, Any]:
        return as_mapping(self.data.get("with"))


class Workflow:
    def __init__(self, path: str, text: str) -> None:
        """Raises WfgenError only if the text is not YAML."""
        self.path = path
        self.text = text
        self.root = read_yaml(text, path)
        self.yaml_faults: list[Fault] = []
        self._ancestors: dict[Job, Collection[Job]] = {}
        self.document: Any = self._value(self.root, ()) if self.root else None
        self.data = as_mapping(self.document)

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    @cached_property
    def jobs(self) -> dict[str, Job]:
        return {key: Job(key, data) for key, data in as_mapping(self.data.get("jobs")).items()}

    @cached_property
    def events(self) -> dict[str, Any]:
        """Each trigger with its settings, whichever of the three forms `on` has."""
        on = self.data.get("on")
        if isinstance(on, dict):
            return {event: {} if rest is None else rest for event, rest in on.items()}
        return {to_text(event): {} for event in as_list(on)}

    @property
    def is_only_called(self) -> bool:
        """Whether it has no trigger but `workflow_call`."""
        return self.events.keys() == {"workflow_call"}

    @cached_property
    def called(self) -> dict[str, Job]:
        """Each workflow that a job calls, here or in another repository, with its first caller."""
        first: dict[str, Job] = {}
        for job in (job for job in self.jobs.values() if job.uses):
            first.setdefault(job.callee or job.uses, job)
        return first

    @cached_property
    def _jobs_ignoring_case(self) -> dict[str, Job]:
        return {job.id.lower(): job for job in self.jobs.values()}

    def job(self, job_id: str) -> Job | None:
        return self._jobs_ignoring_case.get(job_id.lower())

    def needed_by(self, job: Job) -> list[Job]:
        return [needed for need in job.needs if (needed := self.job(need))]

    def ancestors(self, job: Job) -> Collection[Job]:
        """All that the job needs, directly or not, nearest first."""
        if job not in self._ancestors:
            found: dict[Job, None] = {}
            pending = [job]
            for each in pending:
                fresh = [need for need in self.needed_by(each) if need not in found]
                found |= dict.fromkeys(fresh)
                pending += fresh
            self._ancestors[job] = found.keys()
        return self._ancestors[job]

    def location(self, path: KeyPath, line: int | None = None) -> Location:
        """`line` is for a fault that the path cannot point to, such as a repeated key."""
        return Location(self.path, line or locate(self.root, path)[0])

    def _value(self, node: Node, path: KeyPath) -> Any:
        if isinstance(node, Scalar):
            if node.tag:
                return self._tagged(node, path)
            return node.text if node.style else plain_value(node.text)
        if isinstance(node, Items):
            return [self._value(item, (*path, index)) for index, item in enumerate(node.items)]
        assert isinstance(node, Entries)
        mapping = {}
        seen: set[str] = set()
        for key, value in node.pairs:
            name = key.text
            if (lower := name.lower()) in seen:
                message = f"the key '{name}' is defined twice"
                remedy = "Rename or remove one. GitHub ignores case in keys."
                self.yaml_faults.append(Fault((*path, name), message, remedy, key.line))
            seen.add(lower)
            if name not in mapping:
                mapping[name] = self._value(value, (*path, name))
        return mapping

    def _tagged(self, node: Scalar, path: KeyPath) -> Any:
        name = str(node.tag).removeprefix(_CORE_TAG)
        if name == "str":
            return node.text
        value = plain_value(node.text)
        if node.style or type(value) not in _TAG_TYPES.get(name, ()):
            remedy = "Quote the value. A condition that starts with `!` goes inside `${{ }}`."
            self.yaml_faults.append(
                Fault(path, f"GitHub refuses the YAML tag '{name}' here", remedy)
            )
            return f"{name} {node.text}".strip()
        return value


_IN_USE: WeakValueDictionary[tuple[str, str], Workflow] = WeakValueDictionary()


def parsed_workflow(path: str, text: str) -> Workflow:
    """Parsed once, though the base, the working tree and the sources may all have this text."""
    found = _IN_USE[path, text] = _IN_USE.get((path, text)) or Workflow(path, text)
    return found


def local_path(uses: str) -> str | None:
    """What `./PATH` or `$/PATH` names in this repository: "" for its root, None for other `uses`.

    `./` is read from the job's checkout. `$/` is read from the running commit, and needs none.
    """
    if not uses.startswith(("./", "$/")):
        return None
    path = posixpath.normpath(f"./{uses[2:]}")
    return "" if path == "." else path


def as_mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def strings_in(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, (dict, list)):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, str):
                yield (*path, key), item
            else:
                yield from strings_in(item, (*path, key))


def _steps(steps: Any, path: KeyPath) -> Iterator[Step]:
    for index, data in enumerate(steps if isinstance(steps, list) else []):
        yield Step((*path, index), as_mapping(data))
        yield from _steps(dig(data, "parallel"), (*path, index, "parallel"))
