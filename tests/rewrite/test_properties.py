"""Seeded: random families adopt and render back, and random edits are absorbed or refused."""

import copy
import random
import re

import pytest
from conftest import FLOWS

from generator.family.header import body_of, parts_of

WORDS = [
    "build",
    "lint",
    "docs",
    "gpu",
    "cache",
    "wheel",
    "x86",
    "3.10",
    "v2",
    "{%",
    "!{{",
    "é",
    "$X",
]


def phrase(rng):
    return " ".join(["make", *rng.choices(WORDS, k=rng.randint(1, 4))])


def step(rng):
    return rng.choice(
        [
            [f"      - uses: actions/{rng.choice(WORDS[:5])}@v{rng.randint(1, 4)}"],
            [f"      - name: {phrase(rng)}", f"        run: {phrase(rng)} @S@"],
            [
                f"      # {phrase(rng)}",
                "      - run: |",
                *(f"          {phrase(rng)}" for _ in range(3)),
            ],
            [
                "",
                f"      - run: {phrase(rng)}",
                "        env:",
                f"          V: '@V@ {phrase(rng)}'",
            ],
        ]
    )


def change(rng, jobs):
    """One edit of a mapping from job ids to lists of steps."""
    steps = jobs[rng.choice(list(jobs))]
    at = rng.randrange(len(steps))
    kind = rng.randrange(7)
    if kind == 0:
        jobs[f"job{rng.randrange(1000)}"] = [step(rng) for _ in range(2)]
    elif kind == 1 and len(jobs) > 1:
        del jobs[rng.choice(list(jobs))]
    elif kind == 2 and steps[1:]:
        del steps[at]
    elif kind == 3:
        steps.insert(rng.randrange(len(steps)), steps.pop(at))
    elif kind == 4:
        steps[at][-1] = steps[at][-1].replace("make", "just") + " " * rng.randrange(2)
    else:
        steps.insert(at + rng.randrange(2), step(rng))


def text(jobs, number):
    lines = ["name: CI @V@", "on: push", "jobs:"]
    for name, steps in jobs.items():
        lines += [
            "",
            f"  {name}@S@:",
            "    runs-on: x",
            "    steps:",
            *(x for s in steps for x in s),
        ]
    filled = "\n".join(lines).replace("@S@", suffix(number)).replace("@V@", f"7.{number}")
    return filled + "\n"


def suffix(number):
    return f"-rocm7{number}0" if number else ""


def family(repo, rng):
    jobs = {
        f"job{n}": [step(rng) for _ in range(rng.randint(1, 5))] for n in range(rng.randint(1, 4))
    }
    variants = [copy.deepcopy(jobs) for _ in range(rng.randint(2, 4))]
    for _ in range(rng.randrange(8)):
        change(rng, rng.choice(variants))
    paths = [
        repo.workflow(f"ci{suffix(n)}.yml", text(each, n).encode())
        for n, each in enumerate(variants)
    ]
    repo.run("adopt", "--family", "f", *paths)
    return variants, paths


def bodies(repo, paths):
    for path in paths:
        repo.remove(path)
    repo.run("render")
    return [body_of(repo.read(path)) for path in paths]


@pytest.mark.seeds(6, quick=[2, 4, 5])
def test_random_families_render_back_and_take_every_edit(repo, seed):
    rng = random.Random(seed)
    variants, paths = family(repo, rng)
    for _ in range(4):
        assert bodies(repo, paths) == [text(each, n) for n, each in enumerate(variants)]
        repo.commit()
        for _ in range(rng.randint(1, 3)):
            state = rng.random()
            for each in rng.sample(variants, rng.randint(1, len(variants))):
                change(random.Random(state), each)
        for number, path in enumerate(paths):
            head = parts_of(repo.read(path)).header
            repo.write(path, (head + text(variants[number], number)).encode())
        repo.run("absorb", "--why", "Meant.")


@pytest.mark.seeds(6, quick=[0])
def test_every_difference_of_a_random_family_converges(repo, seed):
    _, paths = family(repo, random.Random(seed))
    kept = bodies(repo, paths)[0]
    for knob in re.findall(r"(?m)^  (\w+):$", repo.read(".github/matrices/f/family.yml")):
        result = repo.run("converge", knob, "--to", "base", code=None)
        assert result.exit_code == 0 or re.search("would both be|there is no knob", result.stderr)
    template = ".github/templates/ci.yml.j2"
    lines = enumerate(repo.read(template).split("\n"), 1)
    if places := [f"{template}:{number}" for number, line in lines if "only(" in line]:
        repo.run("converge", *places, "--to", "base")
    assert "{% if" not in repo.read(template)
    assert bodies(repo, paths)[0] == kept


@pytest.mark.seeds(6, quick=[0, 3])
def test_random_edits_of_a_hand_written_family_are_absorbed_or_refused_never_lost(amd, seed):
    rng = random.Random(seed)
    amd.commit()
    paths = sorted(path for path in amd.files() if path.startswith(f"{FLOWS}/pr-test"))
    line = rng.choice([x for x in body_of(amd.read(paths[1])).split("\n") if x.strip()])
    indent = line[: len(line) - len(line.lstrip())]
    new = rng.choice([f"\n{line}0\n", "\n", f"\n{indent}# note\n{line}\n"])
    count = rng.choice([1, -1, -1])
    for path in rng.choice([paths, paths, paths[1:2]]):
        amd.write(path, amd.read(path).replace(f"\n{line}\n", new, count).encode())
    edited = amd.files()
    options = rng.choice([[], ["--why", "Meant."], ["--all-variants"]])
    if amd.run("absorb", *options, code=None).exit_code:
        assert amd.files() == edited
    else:
        kept = paths[1:2] if options == ["--all-variants"] else paths
        assert bodies(amd, kept) == [body_of(edited[path].decode()) for path in kept]
