"""The review report: a verdict in one line, and then each section that has something to say."""

from __future__ import annotations

from typing import Any

from generator.base.errors import WfgenError, counted
from generator.output.blocks import Block, Heading, Paragraph, Strong
from generator.review.section import Section
from generator.review.sections import (
    changes,
    delta,
    dependencies,
    drift,
    findings,
    not_compared,
    registered_tests,
    risks,
    runs,
    twins,
)
from generator.review.sides import Review

# In the order in which they are shown, each with its topic and its key in the JSON.
SECTIONS = (
    (drift, "drift", "drift"),
    (risks, "what needs care", "care"),
    (twins, "twins", "twins"),
    (changes, "what changed", "workflows"),
    (dependencies, "what workflows use", "actions"),
    (runs, "what will run", "runs"),
    (registered_tests, "registered tests", "suites"),
    (findings, "lint findings", "lint"),
    (delta, "the delta", "delta"),
)


class Report:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._sections: list[Section] = []
        for module, topic, key in SECTIONS:
            try:
                self._sections.append(module.section(review))
            except WfgenError as error:
                review.note_failure(topic, None, error.problem)
                self._sections.append(Section(topic, [], {key: None}))
        # Near the top, because it qualifies all that follows.
        self._sections.insert(1, not_compared.section(review))

    @property
    def blocks(self) -> list[Block]:
        head = self._review.head
        state = "Incomplete" if self._review.failures else "In sync"
        if head.source_problem:
            state = "Broken sources"
        elif head.drift:
            state = f"Drifted in {counted(len(head.drift), 'file')}"
        ranked = sorted(self._sections, key=lambda section: not section.leads)
        headlines = [section.headline for section in ranked if section.headline]
        blocks: list[Block] = [
            Paragraph([Strong(f"{state}:"), f" {'; '.join(headlines)}."], wrap=False)
        ]
        for section in (section for section in self._sections if section.blocks):
            blocks += [Heading([section.title]), *section.blocks]
        return blocks

    @property
    def has_news(self) -> bool:
        """The delta is retold after any edit of the sources, even one that renders the same."""
        told = (each for each in self._sections if each.headline or "delta" not in each.data)
        return any(section.blocks for section in told)

    @property
    def data(self) -> dict[str, Any]:
        head = self._review.head
        found = {
            "base": self._review.base_revision.commit,
            "in_sync": not (head.source_problem or head.drift),
        }
        return found | {
            key: value for section in self._sections for key, value in section.data.items()
        }
