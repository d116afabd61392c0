"""A twin's own terms, learned from the lines in which the two files differ."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from generator.twins.edits import EditedFile
from generator.twins.words import word_edits

_NAME = re.compile(r"[\w-]+")
_NAME_BEFORE = re.compile(r"[\w.-]*\Z")
# A suite or a folder often has a job's name, and does not follow its suffix. These keys do.
_KEYS_THAT_NAME_JOBS = ("needs", "options", "if", "name")
# `2` against `4` in two places says nothing of a third `2`.
_SMALL_NUMBER = re.compile(r"[0-9]{1,2}")
_CASES = (str.upper, str.capitalize)
_SUFFIXES = ("yml", "yaml")
# Each candidate costs a search of both files. Real twins have a handful of terms.
_MOST_CANDIDATES = 100

# Whether a word, between the texts before and after it, is the file's own term there.
IsTerm = Callable[[str, str, str], bool]


class Terms:
    """Translates our text, as `pytest tests/cuda` to the twin's `pytest tests/rocm`."""

    def __init__(
        self,
        file: EditedFile,
        twin: EditedFile,
        pairs: dict[int, int],
        is_term: IsTerm | None = None,
    ) -> None:
        """`pairs` join the lines that the two had before they were edited."""
        self._is_term = is_term
        nodes = [(file.old.nodes[a], twin.old.nodes[b]) for a, b in pairs.items()]
        code = [(ours, theirs) for ours, theirs in nodes if not ours.is_trivia]
        lines = [(ours.text.strip(), theirs.text.strip()) for ours, theirs in code]
        self._lines: dict[str, Counter[str]] = defaultdict(Counter)
        for ours, theirs in lines:
            self._lines[ours][theirs] += 1
        twin_text = "\n".join(twin.old.lines)
        counts = Counter([*lines, (file.name, twin.name)])
        words = _substitutions(counts, file.name, twin.name, twin_text)
        # A workflow that lists itself under `paths` means the twin in the twin.
        own_path = {f"workflows/{file.name}.{e}": f"workflows/{twin.name}.{e}" for e in _SUFFIXES}
        self._words = _exceptions(words, lines) | words | own_path
        self._pattern = _any_of(self._words)
        self._jobs = {ours.key: theirs.key for ours, theirs in code if ours.kind == "job"}
        prefix, suffix = _usual_affixes(self._jobs)
        for job in set(file.new.job_ids) - set(file.old.job_ids):
            self._jobs[job] = prefix + job + suffix if prefix or suffix else self.words(job)

    def words(self, text: str) -> str:
        def theirs(found: re.Match[str]) -> str:
            before, word, after = text[: found.start()], found[0], text[found.end() :]
            is_term = self._is_term is None or self._is_term(before, word, after)
            return self._words[word] if is_term else word

        return self._pattern.sub(theirs, text)

    def phrase(self, text: str, key: str) -> str:
        """Part of the value of `key`."""
        parts, at = [], 0
        may_name_jobs = key in _KEYS_THAT_NAME_JOBS or "needs." in text
        for found in _NAME.finditer(text) if may_name_jobs else ():
            names_job = key in _KEYS_THAT_NAME_JOBS or text.endswith("needs.", 0, found.start())
            if names_job and found[0] in self._jobs:
                parts += [self.words(text[at : found.start()]), self._jobs[found[0]]]
                at = found.end()
        return "".join(parts) + self.words(text[at:])

    def line(self, text: str, key: str) -> str:
        """A new line, without its indentation. One that we had before reads as it did there."""
        for usual, count in self._lines[text].most_common(1):
            if usual == text or count > 1:
                return usual
        return self.phrase(text, key)


def _substitutions(
    pairs: Counter[tuple[str, str]], name: str, twin_name: str, twin_text: str
) -> dict[str, str]:
    """Those that hold in most places where they could, and in two or in the files' names."""
    made = Counter[tuple[str, str]]()
    for (ours, theirs), count in pairs.items():
        for substitution in _differences(ours, theirs) if ours != theirs else ():
            made[substitution] += count
    found: dict[str, str] = {}
    telling = [
        (old, new, count)
        for (old, new), count in made.most_common()
        if (_is_in(old, name) and _is_in(new, twin_name))
        or (count > 1 and not _SMALL_NUMBER.fullmatch(old))
    ]
    for old, new, count in telling[:_MOST_CANDIDATES]:
        if old not in found and re.search(r"\w", old):
            pattern = _any_of([old])
            places = (
                n * len(pattern.findall(ours)) for (ours, _), n in pairs.items() if old in ours
            )
            # A word that the twin uses as we do, anywhere, is no term of ours.
            kept = len(pattern.findall(twin_text.replace(new, "\n") if old in new else twin_text))
            found |= {old: new} if 2 * count > sum(places) and count > kept else {}
    cased = {case(o): case(n) for o, n in found.items() if n.isalnum() for case in _CASES}
    return cased | found


def _is_in(word: str, name: str) -> bool:
    """Also by its version alone: `py311` and `3.11` are words of python311.yml."""
    version = re.sub(r"[^0-9]", "", word)
    return word in name or (len(version) > 1 and version in re.findall("[0-9]+", name))


def _exceptions(words: dict[str, str], lines: list[tuple[str, str]]) -> dict[str, str]:
    """Texts that hold a term and yet stay as they are.

    One is in the twin's words already: `app-arm` does not become `app-arm-arm`. Another is a
    longer name that the twin always spells as we do: `pdo_mysql` in the twin for MariaDB.
    """
    pattern, kept, changed = _any_of(words), set[str](), set[str]()
    for ours, theirs in lines:
        if pattern.search(ours):
            names, their_names = set(_NAME.findall(ours)), set(_NAME.findall(theirs))
            kept |= names & their_names
            changed |= names - their_names
    texts = [name for name in kept - changed if pattern.search(name)]
    return {text: text for text in (*texts, *(new for old, new in words.items() if old in new))}


def _differences(ours: str, theirs: str) -> Iterator[tuple[str, str]]:
    """What only the twin has, such as an option, hangs on the name before it."""
    for start, end, text in word_edits(ours, theirs):
        name = "" if start < end else _NAME_BEFORE.search(ours, 0, start)[0]  # type: ignore[index]
        yield name + ours[start:end], name + text


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    def whole(text: str) -> str:
        # It looks back after the text, since a pattern that starts with a literal is found fast.
        before = rf"(?<![^\W_]{re.escape(text)})" if text[0].isalnum() else ""
        after = r"(?![^\W_]|\.[0-9])" if text[-1].isalnum() else ""
        return re.escape(text) + before + after

    return re.compile("|".join(map(whole, sorted(texts, key=len, reverse=True))) or "(?!)")


def _usual_affixes(jobs: dict[str, str]) -> tuple[str, str]:
    """What the twin puts before and after most of our job ids. Our own ids cannot show it."""
    affixes = Counter(
        theirs.partition(ours)[::2] for ours, theirs in jobs.items() if ours in theirs
    )
    own = [(each, count) for each, count in affixes.most_common() if any(each)]
    return own[0][0] if own and 2 * own[0][1] >= len(jobs) else ("", "")
