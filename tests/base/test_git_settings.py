"""No setting of git, and no variable that a hook inherits, changes what wfgen reads."""

import shutil

import pytest
from conftest import FLOWS, Repo

from generator.base import git

SETTINGS = """\
[color]
ui = always
[core]
abbrev = 5
quotePath = true
[diff]
autoRefreshIndex = false
external = false
mnemonicPrefix = true
noprefix = true
relative = true
renames = copies
[format]
pretty = fuller
[i18n]
logOutputEncoding = UTF-16
[log]
decorate = full
follow = true
showRoot = false
showSignature = true
[notes]
displayRef = refs/notes/*
[status]
showUntrackedFiles = no
"""


def sign_head(repo):
    """Give HEAD a signature that no program can verify, and of which `git log` says so."""
    fields, _, message = repo.git("cat-file", "commit", "HEAD").partition("\n\n")
    signature = "gpgsig -----BEGIN SSH SIGNATURE-----\n x\n -----END SSH SIGNATURE-----"
    file = repo.write(".git/signed", f"{fields}\n{signature}\n\n{message}".encode())
    repo.git("reset", repo.git("hash-object", "-w", "-t", "commit", file).strip())


@pytest.mark.slow
def test_settings_change_no_answer(small, monkeypatch):
    small.write("süß.txt", "text\n")
    small.commit()
    small.git("switch", "-c", "topic")
    small.edit("templates/ci.yml.j2", "10", "20")
    small.run("render")
    small.edit(f"{FLOWS}/ci.yml", "@v4", "@v5")
    small.git("mv", "süß.txt", "süßer.txt")
    small.commit()
    sign_head(small)
    small.git("notes", "add", "-m", "A note.")

    def answers():
        small.write(f"{FLOWS}/ci-new.yml", small.read(f"{FLOWS}/ci-new.yml").encode())
        return [
            git.changed_files(small.root, "HEAD"),
            git.changed_files(small.root, "main"),
            git.changes(small.root, [FLOWS], "HEAD"),
            git.reflog(small.root, "refs/heads/topic"),
            small.out("check", code=1),
            small.error("render"),
            small.out("report"),
        ]

    expected = answers()
    assert expected[0] == [] and {"süß.txt", "süßer.txt"} < set(expected[1])
    small.append(".git/config", SETTINGS)
    small.write(".git/info/attributes", "*.yml -diff\n")
    monkeypatch.setenv("GIT_LITERAL_PATHSPECS", "1")
    assert answers() == expected


@pytest.mark.parametrize("place", ["below the top", "in another clone"])
def test_the_variables_of_a_hook_do_not_lead_away(small, tmp_path, monkeypatch, place):
    outer = Repo(tmp_path / "outer")
    inner = Repo(shutil.copytree(small.root, outer.root / "inner"))
    outer.commit()
    small.commit()
    hooked = outer if place == "below the top" else small
    inner.edit(f"{FLOWS}/ci.yml", "10", "20")
    monkeypatch.setenv("GIT_DIR", str(hooked.root / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(hooked.root / ".git/index"))
    assert git.changed_files(inner.root) == [f"{FLOWS}/ci.yml"]
    assert "The file was edited" in inner.out("check", code=1)
