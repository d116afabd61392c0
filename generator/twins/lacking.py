"""Finds the twins that lack an edit. `port` and `report` both ask here, so that they agree."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from generator.base.words import WORD
from generator.twins.carry import carry
from generator.twins.confidence import is_alike_at_any
from generator.twins.copies import Copies, Copy
from generator.twins.edits import Edit, EditedFile
from generator.twins.history import History
from generator.twins.outcome import Outcome, State
from generator.twins.pair import Pair, is_workflow_name, with_lines
from generator.twins.taken_back import without_rewritten, without_taken_back

# Once this many twins had nothing to add where a copy was edited itself, the others are skipped.
# Otherwise a value that each of 200 copies changed in its own way would take 40,000 comparisons.
_MOST_FRUITLESS_TRIES = 2
# The shortcut in `_has_every_edit` pays off only with more edited files than this.
_MANY_EDITED = 40


class Twin(NamedTuple):
    """The outcomes of the edits of `file` in one of its twins, `copy`."""

    file: Copy
    copy: Copy
    outcomes: list[Outcome]
    # The id of the copy's job, if only that job gets edits.
    job: str = ""
    # The id of the file's job whose edits it gets. Without one, it gets only replaced values.
    source_job: str = ""

    @property
    def name(self) -> str:
        """Return the copy as `--to` names it."""
        return f"{self.copy.file_name}:{self.job}" if self.job else self.copy.file_name

    @property
    def lacking(self) -> list[Outcome]:
        """Return the outcomes of the edits that the copy lacks, except for cosmetic edits."""
        return [
            outcome
            for outcome in self.outcomes
            if outcome.state in (State.LACKING, State.BY_HAND)
            and not self.file.edited.is_cosmetic(outcome.edit)
        ]


class _EditSignature(NamedTuple):
    """An edit without its file's own words, so that it is equal in each copy that has it."""

    place: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    # The number of identical edits earlier in the same file.
    repeat: int = 0


class Search:
    """A search for the edits that copies lack.

    It carries the edits of `files` to the copies in `to`. By default, these are all edited
    workflows and all their twins.
    """

    def __init__(
        self, copies: Copies, history: History, files: Sequence[str] = (), to: Sequence[str] = ()
    ) -> None:
        self.copies, self.history, self.files, self.to = copies, history, files, to
        hand_kept = [copy for copy in copies.files.values() if not copy.is_rendered]
        named = [copy for copy in copies.files.values() if copy.path in files]
        self.sources = [copy for copy in (named if files else hand_kept) if copy.is_edited]
        self.targets = [copy for copy in hand_kept if not to or copy.path in to]
        # These twins were passed over, because they differ from the file where its edits are.
        self.doubtful: list[Twin] = []
        # Whether an edit went nowhere, because its file or a twin is broken.
        self.skipped = False
        self._signatures = cache(self._signatures_of)
        self._edits_to_carry = cache(self._own_edits)
        self.sources_of = cache(self._sources_of)
        self.twins_of = cache(lambda copy: list(self._twins(copy)) if self.sources else [])

    @cached_property
    def twins(self) -> list[Twin]:
        """Return what each copy lacks. An edit of several files comes from the most alike."""
        return [twin for copy in self.targets for twin in self.twins_of(copy)]

    @cached_property
    def other_workflows(self) -> list[Copy]:
        """Return the files that resemble an edited file and lack its edit, but do not get it.

        Their names show that they are copies of another workflow, as `jazzy-build.yml` is beside
        `jazzy-docs.yml`.
        """
        return [
            copy
            for copy in (() if self.to else self.targets)
            if not (self._has_every_edit(copy) or self.sources_of(copy))
            if any(
                Twin(file, copy, self.outcomes(file, copy)).lacking
                for file in self.sources
                if self.copies.are_near(file, copy)
            )
        ]

    def outcomes(self, file: Copy, copy: Copy, latest: Copy | None = None) -> list[Outcome]:
        """Return what becomes of the user's edits of `file` in `copy`, or in its `latest` state."""
        ours, theirs = file.edited, (latest or copy).edited
        outcomes = carry(ours, theirs)
        if any(each.state in (State.LACKING, State.BY_HAND) for each in outcomes):
            states_of = self.history.earlier_states
            outcomes = without_rewritten(outcomes, ours, theirs, states_of(file))
            # Whoever names a copy has decided anew that it should have the edits.
            if not self.to:
                outcomes = without_taken_back(outcomes, ours, theirs, states_of(copy))
        own = [outcome for outcome in outcomes if outcome.edit in self._edits_to_carry(file)]
        return with_lines(own, ours, theirs)

    def outcomes_in(self, twin: Twin, latest: Copy) -> list[Outcome]:
        """Return the twin's outcomes anew, for its copy as earlier edits have left it."""
        return self.outcomes(twin.file, twin.copy, latest)

    def may_lack_an_edit(self, copy: Copy, files: list[Copy]) -> bool:
        """Tell whether an edit of a twin among `files` could concern the copy, without matching.

        New comments concern no copy, and a new name only one that had the same name.
        """
        if not files or self._has_every_edit(copy):
            return False
        return any(
            not (file.edited.is_cosmetic(edit) or _renames_only(file, edit, copy))
            for file in self.copies.twins_among(copy, files)
            for edit in file.edited.edits
        )

    def has_ported_edits(self, file: Copy) -> bool:
        """Tell whether the file has an edit that `port` wrote and that is not carried further."""
        return file.is_edited and len(self._edits_to_carry(file)) < len(file.edited.edits)

    def _is_doubtful(self, twin: Twin) -> bool:
        """Tell whether the copy is only loosely alike, and differs where each edit applies."""
        file, copy = twin.file, twin.copy
        if self.to or not twin.lacking or self.copies.are_close(file, copy):
            return False
        edits = (outcome.edit for outcome in twin.lacking)
        return not is_alike_at_any(Pair(file.edited, copy.edited), edits)

    def _sources_of(self, copy: Copy) -> list[Copy]:
        """Return the edited files whose edits the copy should get, the most alike first."""
        twins = self.copies.twins_among(copy, self.sources)
        if self.to and (self.files or not twins):
            return [*twins, *(file for file in self.sources if file not in (copy, *twins))]
        return twins

    def _twins(self, copy: Copy) -> Iterator[Twin]:
        """Yield what becomes of each source's edits in the copy, skipping edits already settled."""
        if self._has_every_edit(copy) or not (sources := self.sources_of(copy)):
            return
        settled = set(self._signatures(copy, masks=True).values())
        own_places = {signature.place for signature in settled}
        fruitless_tries: Counter[tuple[str, ...]] = Counter()
        # With one source and no edit of the copy's own, there are no two edits to compare.
        masks = len(sources) > 1 or copy.is_edited
        for file in sources:
            known = self._signatures(file, masks=masks)
            signatures = {edit: known[edit] for edit in self._edits_to_carry(file)}
            unsettled = (signature for signature in signatures.values() if signature not in settled)
            if all(
                fruitless_tries[signature.place] >= _MOST_FRUITLESS_TRIES for signature in unsettled
            ):
                continue
            if not (self.copies.is_readable(file) and self.copies.is_readable(copy)):
                self.skipped = True
                continue
            outcomes = self.outcomes(file, copy)
            if self._is_doubtful(twin := Twin(file, copy, outcomes)):
                self.doubtful.append(twin)
                fruitless_tries.update(
                    own_places.intersection(signature.place for signature in signatures.values())
                )
                continue
            yield twin
            settled.update(
                signatures[each.edit] for each in outcomes if each.state != State.OWN_PART
            )
            fruitless = (signatures[each.edit].place for each in outcomes if not each.splices)
            fruitless_tries.update(own_places.intersection(fruitless))

    def _has_every_edit(self, copy: Copy) -> bool:
        """Tell whether the copy has the edits of all files, as after a bot's version bump.

        This shortcut spares comparing each of many edited files with all the others.
        """
        if len(self.sources) <= _MANY_EDITED or not copy.is_edited:
            return False
        return self._all_signatures <= set(self._signatures(copy, masks=True).values())

    @cached_property
    def _all_signatures(self) -> set[_EditSignature]:
        return {
            signature
            for file in self.sources
            for signature in self._signatures(file, masks=True).values()
        }

    @cached_property
    def _files_with(self) -> Counter[str]:
        """Return the number of files that contain each word."""
        return Counter(chain.from_iterable(map(_words, self.copies.files.values())))

    def _own_edits(self, file: Copy) -> set[Edit]:
        """Return the edits to carry.

        Edits that `port` wrote are left out, unless the user named files or copies.
        """
        return {
            edit
            for edit in (file.edited.edits if file.is_edited else ())
            if self.files or self.to or not self.history.was_ported(file, edit)
        }

    def _signatures_of(self, file: Copy, masks: bool) -> dict[Edit, _EditSignature]:
        """Return each edit's signature. To mask the file's own words, all files must be read."""
        if not file.is_edited:
            return {}
        words = _words(file) if masks else set()
        own_words = {word for word in words if self._files_with[word] == 1}
        signatures, seen = {}, Counter[_EditSignature]()
        for edit in file.edited.edits:
            signature = _signature(file.edited, edit, own_words)
            signatures[edit] = signature._replace(repeat=seen[signature])
            seen[signature] += 1
        return signatures


def _renames_only(file: Copy, edit: Edit, copy: Copy) -> bool:
    """Tell whether the edit only changes a workflow name that the copy never mentioned."""
    old, new = file.edited.old, file.edited.new
    nodes = [*(old.nodes[at] for at in edit.old), *(new.nodes[at] for at in edit.new)]
    if not (edit.old and edit.new and all(map(is_workflow_name, nodes))):
        return False
    return not any(old.title in line for line in copy.old)


def _signature(file: EditedFile, edit: Edit, own_words: set[str]) -> _EditSignature:
    def masked(lines: Iterable[str]) -> tuple[str, ...]:
        return tuple(
            WORD.sub(lambda word: "*" if word[0].lower() in own_words else word[0], line).strip()
            for line in lines
        )

    node = file.old.nodes[edit.old[0]] if edit.old else file.new.nodes[edit.new[0]]
    step = node.enclosing("step")
    return _EditSignature(
        masked([*node.path, step.text if step else ""]),
        masked(file.old.lines[index] for index in edit.old),
        masked(file.new.lines[index] for index in edit.new),
    )


def _words(copy: Copy) -> set[str]:
    """Return the words of the copy's path and of its text at the base, in lower case."""
    # Most of the text repeats, so its distinct pieces are faster to search.
    pieces = set(" ".join({copy.path, *copy.old}).lower().split())
    return set(WORD.findall(" ".join(pieces)))
