# Both always run: pre-commit does not count a deleted file, such as a retired overlay, as changed.
- id: wfgen-check
  name: wfgen check
  description: Fail if the workflows have drifted from their sources.
  entry: wfgen check
  language: python
  pass_filenames: false
  always_run: true
- id: wfgen-render
  name: wfgen render
  description: Render the workflows from their sources.
  entry: wfgen render
  language: python
  pass_filenames: false
  always_run: true
