import pytest

from generator.yamlfile.outline import clipped, outline

WORKFLOW = """\
on: push

jobs:
  # Builds.
  build:
    steps:
    - uses: actions/checkout@v4
    - run: |
        if x; then
          y: z
        fi
      env:
        "A": 1
      # Left over.
  test:
    needs:
      - build
""".splitlines()


def sketch(lines):
    """Each line's kind, after its lead in <> and before its children in ()."""
    return " ".join(
        (f"<{sketch(line.lead)}>" if line.lead else "")
        + line.kind
        + (f"({sketch(line.children)})" if line.children else "")
        for line in lines
    )


def flat(roots):
    return [line for root in roots for line in root.walk()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a:\n  b: 1\nc: 2", "key(key) key"),
        ("a:\n- x\n- y\nb:", "key(item item) key"),
        ("a: one\n  two: three", "key(text)"),
        ("a: &x  # note\n  b: 1", "key(key)"),
        ("---\na: 1", "text key"),
        ("a: 1\n\n# b\nb: 2\n# end", "key <blank comment>key comment"),
        ("a:\n  b: 1\n  # of a\n# of c\nc:", "key(key comment) <comment>key"),
        ("jobs:\n  a:\n    steps:\n      - run: x", "key(job(key(step)))"),
        ("with:\n  jobs:\n    a: 1", "key(key(key))"),
        ("- run: |\n    if x\n      y: z\n  id: a", "item(text(text) key)"),
    ],
)
def test_tree(text, expected):
    assert sketch(outline(text.split("\n"))) == expected


def test_every_line_is_kept_in_order():
    assert [line.text for line in flat(outline(WORKFLOW))] == WORKFLOW


@pytest.mark.parametrize(
    ("index", "path", "key", "value"),
    [
        (6, ("jobs", "build", "steps"), "uses", "actions/checkout@v4"),
        (9, ("jobs", "build", "steps"), "run", "y: z"),
        (12, ("jobs", "build", "steps", "env"), "A", "1"),
        (16, ("jobs", "test", "needs"), "needs", "build"),
    ],
)
def test_place_of_a_line(index, path, key, value):
    line = flat(outline(WORKFLOW))[index]
    assert (line.path, line.key, line.value) == (path, key, value)


@pytest.mark.parametrize(
    ("step", "title"),
    [
        ("- uses: a/b@v1\n  name: Fetch", "Fetch"),
        ("- uses: actions/checkout@v4", "checkout"),
        ("- run: make", "make"),
        ("- run: |\n    make all", "make all"),
    ],
)
def test_title(step, title):
    assert outline(step.split("\n"))[0].title.strip() == title


def test_clipped_lifts_lines_whose_parent_is_cut_off():
    assert sketch(clipped(outline(WORKFLOW), range(11, 16))) == "key(key) comment job(key)"


def test_endless_indentation_makes_no_deep_tree():
    lines = ["run: |", *(" " * depth + "x" for depth in range(1, 2000))]
    assert [line.text for line in flat(outline(lines))] == lines
