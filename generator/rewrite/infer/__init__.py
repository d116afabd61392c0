"""From near-identical texts to the template that renders them all, with its knobs."""
