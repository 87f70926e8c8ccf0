- id: returnn-lint
  name: returnn-lint
  description: Check RETURNN configs without running them. Builds and installs the program on first use.
  entry: returnn-lint check --filter-paths
  language: python
  files: \.(config|py)$
  require_serial: true

- id: returnn-lint-system
  name: returnn-lint
  description: Check RETURNN configs without running them, with the returnn-lint that is on the PATH.
  entry: returnn-lint check --filter-paths
  language: system
  files: \.(config|py)$
  require_serial: true
