- id: helm-harness
  name: helm-harness
  description: Render every case of every chart, and check it as a real cluster would.
  entry: helm-harness check
  language: python
  # A template can read any file, and a deleted one is not passed on. Unchanged cases come from the cache.
  always_run: true
  pass_filenames: false
