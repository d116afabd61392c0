"""What needs care: what can stop merges, lose coverage, cost runners or widen access."""

from __future__ import annotations

from generator.base.errors import counted
from generator.output.blocks import Bullets
from generator.review.risks import (
    dead_filters,
    gate_move,
    listeners,
    other_checks,
    peaks,
    permissions,
    platform,
    pull_request_checks,
    refused,
    secrets,
    triggers,
    unheeded,
    uses,
)
from generator.review.section import Section
from generator.review.sides import Review

# The most serious first.
RISKS = (
    refused,
    pull_request_checks,
    gate_move,
    platform,
    listeners,
    dead_filters,
    unheeded,
    triggers,
    peaks,
    uses,
    permissions,
    secrets,
    other_checks,
)


def section(review: Review) -> Section:
    risks = [module.check(review) for module in RISKS]
    items = [item for risk in risks for item in risk.items]
    data = {key: value for risk in risks for key, value in risk.data.items()}
    headline = f"{counted(len(items), 'thing needs', 'things need')} care" if items else ""
    return Section("Needs care", [Bullets(items)] if items else [], {"care": data}, headline)
