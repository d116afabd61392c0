"""Prints "yes" if `wfgen check` has something to check in this repository.

A generated workflow counts without its family, so that lost sources do not pass for none.
"""

from generator.base.snapshot import WORKFLOWS
from generator.base.text import decode_loosely
from generator.cli.common import work_tree
from generator.family.header import is_generated
from generator.family.layout import layout_of

tree = work_tree()
texts = (decode_loosely(tree.read(path) or b"") for path in tree.yaml_files(WORKFLOWS))
if layout_of(tree).family_files(tree) or any(map(is_generated, texts)):
    print("yes")
