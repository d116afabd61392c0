"""Names knobs for what they are, from the places where they stand."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, count

from generator.family.model import RESERVED_NAMES
from generator.rewrite.infer.knob_draft import KnobDraft, Use
from generator.yamlfile.outline import OutlineLine

_FILLER = re.compile("an?|and|as|at|by|for|from|in|into|of|or|the|to|with|steps|outputs|github")
# Keys that say little without the key above them.
_VAGUE_KEYS = re.compile("default|description|group|image|key|name|options|path|type|value")
# What a knob is, where most of its values are one of these.
_KINDS = {
    "database": "mysql|mariadb|pgsql|postgres(ql)?|sqlite|mssql|oracle|mongo(db)?|redis",
    "compiler": r"(gcc|g\+\+|clang(\+\+)?|msvc|icx?)",
    "device": "cpu|gpu|cuda|rocm|npu|xpu|tpu|mps|metal",
    "platform": "linux|ubuntu|windows|win|macos|mac|darwin|android|ios|freebsd",
    "arch": "x86|x64|x86_64|amd64|arm|arm64|aarch64|armv7|ppc64le|s390x|riscv64",
    "environment": "dev|development|qa|test|stag(e|ing)|prod|production",
}
_TAKEN = RESERVED_NAMES | {"name", "dict", "cycler", "joiner", "on", "no", "yes", "null", "off"}
_NAMING_KEYS = re.compile(r"(.*[-_])?(name|key|title)|description|needs|concurrency(-group)?")
# The switch of all steps and jobs that differ only in what they are called.
NAMES_SWITCH = "own_names"
_VERSION = re.compile(r"v?[0-9]+(\.[0-9x]+)*")


def slug(text: str, most: int = 4) -> str:
    words = re.findall(r"[a-z0-9]+", re.sub(r"\$\{\{.*?\}\}", "", text).lower())
    return "_".join([word for word in dict.fromkeys(words) if not _FILLER.fullmatch(word)][:most])


def key_name(block: OutlineLine) -> str:
    key = "_".join(re.findall(r"[a-z0-9]+", block.key.lower())) or "text"
    above = [each for each in block.path if each not in (block.key, "with", "steps", "jobs")]
    if block.path[:1] == ("on",) and len(block.path) < 3 and key != "cron":
        return "_".join([*block.path, key] if block.has_key else block.path).replace("-", "_")
    if key in ("if", "env", "with"):
        return {"if": "condition", "env": "env_block", "with": "action_inputs"}[key]
    if not _VAGUE_KEYS.fullmatch(key):
        return key
    if block.parent and block.parent.kind == "job":
        return f"job_{key}"
    step = block.enclosing("step")
    owner = step.title if step else above[-1] if above else ""
    return slug(f"{slug(owner, 3)} {key}", 5)


def place_names(block: OutlineLine) -> list[str]:
    """The step and the job that hold the line, to tell two knobs of one name apart."""
    step, job = block.enclosing("step"), block.enclosing("job")
    names = [slug(step.title) if step else "", slug(job.key, 8) if job else ""]
    return [name for name in names if name] or [slug(" ".join(block.path[-1:])) or "workflow"]


def name_all(knobs: list[KnobDraft], taken: Iterable[str]) -> None:
    used = {*taken, *_TAKEN}
    ranked = {knob: (9, knob.names) if knob.names else _text_names(knob) for knob in knobs}
    for knob in sorted(knobs, key=lambda each: ranked[each][0]):
        twin = next((other for other in knobs if other.name and _is_twin(knob, other)), None)
        wishes = [
            *(
                [f"{twin.name}_label"]
                if twin and not twin.name.endswith("_label") and ranked[knob][0] > 1
                else []
            ),
            *ranked[knob][1],
        ]
        valid = [
            name if name[0].isalpha() else f"with_{name.lstrip('_')}" for name in wishes if name
        ]
        numbered = (f"{(valid or ['text'])[0]}_{number}" for number in count(2))
        knob.name = next(name for name in chain(valid, numbered) if name not in used)
        used.add(knob.name)


def only_renames(knob: KnobDraft, names: Iterable[str]) -> bool:
    """Whether the knob stands only in names, and where a job or file in `names` is mentioned."""
    known = set(names)
    if knob.names[:1] == [NAMES_SWITCH]:
        return True

    def is_name(use: Use) -> bool:
        block = use.block
        if block.kind in ("file", "job", "comment"):
            return True
        if (block.key == "group" and "concurrency" in block.path) or _NAMING_KEYS.fullmatch(
            block.key
        ):
            return "environment" not in block.path and "env" not in block.path
        start, end = len(use.before), len(block.text.rstrip()) - len(use.after)
        words = re.finditer(r"[\w+-]+(?:\.ya?ml)?", block.text)
        mentioned = any(w[0] in known and w.start() <= start and end <= w.end() for w in words)
        return mentioned and block.key != "run"

    return (
        knob.prints
        and any(use.before or use.after for use in knob.uses)
        and all(map(is_name, knob.uses))
    )


def _is_twin(knob: KnobDraft, other: KnobDraft) -> bool:
    def letters(of: KnobDraft) -> list[str]:
        return [re.sub(r"[\W_]", "", str(value)).lower() for value in of.values.values()]

    return not (knob.names or other.names or "".join(letters(knob)).isdigit()) and letters(
        knob
    ) == letters(other)


def _text_names(knob: KnobDraft) -> tuple[int, list[str]]:
    """How good the best name is, lowest best, and the names."""
    votes = Counter(vote for use in knob.uses for vote in _votes(knob, use))
    ranked = sorted(votes, key=lambda vote: (vote[0], -votes[vote]))
    # A short name is good only where the workflow itself says it, as with a key or a variable.
    names = [name for rank, name in ranked if rank < 3 or len(name) > 3] or ["text"]
    return ranked[0][0], names + [
        f"{place}_{names[0]}" for place in place_names(knob.uses[0].block)
    ]


def _votes(knob: KnobDraft, use: Use) -> Iterator[tuple[int, str]]:
    block, values = use.block, [text for text in knob.values.values() if text]
    optional = len(values) < len(knob.values)
    around = use.before[block.value_at :] + use.after.partition(" #")[0]
    whole = 0 < block.value_at <= len(use.before) and not re.search(r"\w", around)
    previous = slug(" ".join(re.findall(r"[A-Za-z][\w+]*", use.before)[-1:]).replace("++", "xx"))
    if block.kind == "file":
        affix = "suffix" if use.before else "prefix"
        yield (0, affix) if optional else (6, "suffix" if use.after[:1] == "." else "flavor")
    for kind, pattern in _KINDS.items():
        if not optional and sum(bool(re.fullmatch(pattern, v.lower())) for v in values) > 0.7 * len(
            values
        ):
            yield (0 if block.kind == "file" else 3), kind
    if stem := re.search(r"([A-Za-z]{2,})[_-]$", use.before):
        yield 8, f"{stem[1].lower()}_kind"
    if whole and block.key not in ("name", "run", "if"):
        yield 1, key_name(block)
    if setting := re.search(r"(?:--([\w-]+)[ =]|(?:-D)?(\w+)=)[\"']?$", use.before):
        yield (7 if optional else 2), slug(setting[1] or setting[2])
    if flag := re.match(r"\s*--?([A-Za-z][\w-]+)(?:\s|=|$)", values[0]):
        yield (3 if values[0][0] == " " or use.before.endswith(" ") else 9), f"{slug(flag[1])}_flag"
    if (
        previous
        and not whole
        and block.key != "cron"
        and all(_VERSION.fullmatch(text) for text in values)
    ):
        yield from ((4, f"{previous}_version"), (5, f"{previous}_label"))
    if block.kind == "job":
        yield 7, "job_suffix" if use.before.strip() else "job_id"
    elif (
        optional
        and len(set(values)) == 1
        and len(words := slug(re.sub(r"\b[\d.]+\b", "", values[0]), 3)) > 2
    ):
        yield from (
            ((7, f"{words}_label"), (8, f"{words}_in_names"))
            if block.key == "name"
            else [(7, words)]
        )
    elif block.key == "name":
        owner = "step" if block.enclosing("step") else "job" if block.path else "workflow"
        yield 7, f"{owner}_title"
    elif block.kind == "text" or block.key in ("run", "if"):
        line = use.before[block.value_at :].lstrip()
        if assigned := re.match(r"(?:export )?(\w+)=", line):
            yield 6, f"{slug(assigned[1])}_part"
        command = slug(re.sub(r"\s-\S+", "", line), 2) if " " in line else ""
        yield 7, f"{command}_arguments" if command else f"{place_names(block)[0]}_command"
    yield 9, key_name(block)
