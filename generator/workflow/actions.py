"""The actions that a repository keeps itself, which a step uses as `./FOLDER`."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from generator.base.errors import WfgenError
from generator.workflow.model import Job, Step, Workflow, as_mapping, dig
from generator.workflow.repository import Workflows
from generator.yamlfile.scalars import to_text

# GitHub takes the first that exists.
METADATA_NAMES = ("action.yml", "action.yaml")


class Action(Workflow):
    """An action's metadata, which is YAML of a workflow's dialect. It has steps, and no jobs."""

    @property
    def folder(self) -> str:
        """Empty at the repository's root."""
        return posixpath.dirname(self.path)

    @property
    def runs(self) -> dict[str, object]:
        return as_mapping(self.data.get("runs"))

    @property
    def steps(self) -> list[Step]:
        steps = Job("", dig(self.data, "runs")).steps
        return [step._replace(path=("runs", *step.path[2:])) for step in steps]


def folder_used_by(step: Step) -> str | None:
    """The folder of the step's action, if that is a local one."""
    uses = to_text(step.data.get("uses"))
    if not uses.startswith(("./", "$/")):
        return None
    folder = posixpath.normpath(f"./{uses[2:]}")
    return "" if folder == "." else folder


def steps_of(owner: Workflow) -> list[Step]:
    if isinstance(owner, Action):
        return owner.steps
    return [step for job in owner.jobs.values() for step in job.steps]


class Actions:
    """Each is parsed once, and only when it is asked for."""

    def __init__(self, workflows: Workflows) -> None:
        self._workflows, self._snapshot = workflows, workflows.snapshot
        self._loaded: dict[str, Action | WfgenError | None] = {}
        self._used: dict[Workflow, list[Action]] = {}

    def metadata_path(self, folder: str) -> str | None:
        paths = (posixpath.join(folder, name) for name in METADATA_NAMES)
        return next(filter(self._snapshot.exists, paths), None)

    def load(self, folder: str) -> Action | WfgenError | None:
        """The action, why it cannot be read, or None if the folder has none."""
        if folder not in self._loaded:
            path = self.metadata_path(folder)
            try:
                text = self._snapshot.text(path) if path else None
                self._loaded[folder] = Action(path, text) if path and text is not None else None
            except WfgenError as error:
                self._loaded[folder] = error
        return self._loaded[folder]

    def of(self, step: Step) -> Action | None:
        """The local action that the step uses, if it can be read."""
        folder = self._folder(step)
        loaded = None if folder is None else self.load(folder)
        return loaded if isinstance(loaded, Action) else None

    def used_by(self, owner: Workflow) -> list[Action]:
        """Those that its steps use, directly or through one another."""
        if owner not in self._used:
            found = [owner]
            for each in found:
                used = dict.fromkeys(map(self.of, steps_of(each)))
                found += [action for action in used if action and action not in found]
            self._used[owner] = [each for each in found[1:] if isinstance(each, Action)]
        return self._used[owner]

    def users_of(self, folder: str) -> list[str]:
        """The paths of the workflows with a step that leads to this folder, even if it is empty."""
        return [
            workflow.path
            for workflow in self._possible_users()
            for owners in [(workflow, *self.used_by(workflow))]
            if any(self._folder(step) == folder for each in owners for step in steps_of(each))
        ]

    def all_used(self) -> Iterator[Action]:
        found = (action for each in self._possible_users() for action in self.used_by(each))
        return iter(dict.fromkeys(found))

    def _possible_users(self) -> list[Workflow]:
        return self._workflows.mentioning(" ./", '"./', "'./", "$/")

    def _folder(self, step: Step) -> str | None:
        folder = folder_used_by(step)
        # After a checkout with `path: src`, our own actions are `./src/.github/actions/NAME`.
        if folder and "/.github/" in folder and not self.metadata_path(folder):
            return folder[folder.index("/.github/") + 1 :]
        return folder
