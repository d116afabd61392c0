"""What is left for a person to do after the gate has moved."""

from __future__ import annotations

from collections.abc import Iterator

from generator.report.document import Block, Bullets, Code, Heading, Paragraph, Spans, codes
from generator.rewrite.promote import Promotion


def promotion_blocks(promotion: Promotion, variant: str) -> Iterator[Block]:
    yield Paragraph([f"The gate moves from {promotion.old_gate} to {variant}."])
    checks = (("Stop requiring ", promotion.old_checks), ("Require ", promotion.new_checks))
    lists: dict[str, list[Spans]] = {
        "Change the required checks in branch protection, or every merge will block": [
            [verb, *codes(names, 50)] for verb, names in checks if names
        ],
        "These still name the old gate. Change those that mean whichever is the gate": [
            [Code(str(location)), f": {name}"] for location, name in promotion.mentions
        ],
        "These workflows call both, and stay as they are": [
            [Code(str(location))] for location in promotion.calling_both
        ],
        f"These called only {variant} already. Promoting back would repoint them too": [
            [Code(str(location))] for location in promotion.calling_promoted
        ],
    }
    for title, items in lists.items():
        yield from (Heading([f"{title}:"]), Bullets(items)) if items else ()
