# The format that both Helm 3 and Helm 4 read.
name: harness
version: 0.1.0
usage: check charts as a real cluster would
description: Render charts over a matrix of values and clusters, and check them as a real cluster would.
platformCommand:
  - {command: python3, args: ["$HELM_PLUGIN_DIR/tools/helm_plugin.py", run]}
  - {os: windows, command: py, args: ["$HELM_PLUGIN_DIR/tools/helm_plugin.py", run]}
platformHooks:
  install: &install
    - {command: python3, args: ["$HELM_PLUGIN_DIR/tools/helm_plugin.py", install]}
    - {os: windows, command: py, args: ["$HELM_PLUGIN_DIR/tools/helm_plugin.py", install]}
  update: *install
