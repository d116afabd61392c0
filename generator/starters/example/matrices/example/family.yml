# A family is a set of workflows that are alike on purpose. Each file in overlays/ is a variant.
version: 1

workflows:
  # One file per variant, in .github/workflows/.
  - template: example.yml.j2
    output: example!{{ suffix }}.yml

# All that the variants may differ in, each with its reason. `wfgen delta` prints the reasons.
knobs:
  suffix:
    default: ""
    why: File names and check names must be unique.
  python_version:
    why: Each variant tests one Python version.
  # A text knob may only be printed. To leave something out, use a true/false knob like this one.
  on_pull_request:
    why: Only the gate runs on pull requests.

# Roles are optional. They set knobs together, and exactly one variant is the gate.
roles:
  gate:
    why: Blocks every pull request.
    set: {on_pull_request: true}
  shadow:
    why: Warns once a day of what the next version breaks.
    set: {on_pull_request: false}
