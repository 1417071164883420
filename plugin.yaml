# Only fields that every Helm 3 and Helm 4 reads: up to 3.17, one that it doesn't know disables all plugins.
name: harness
version: 0.2.0
usage: check charts as a real cluster would
description: Render charts over a matrix of values and clusters, and check them as a real cluster would.
# Helm splits a command at spaces, also at those in $HELM_PLUGIN_DIR, so Python looks the folder up itself.
platformCommand:
  - os: windows
    command: py -I -c __import__('runpy').run_path(__import__('os').environ['HELM_PLUGIN_DIR']+'/tools/helm_plugin.py',run_name='__main__')
  - os: linux
    command: &unix python3 -I -c __import__('runpy').run_path(__import__('os').environ['HELM_PLUGIN_DIR']+'/tools/helm_plugin.py',run_name='__main__')
  - os: darwin
    command: *unix
hooks:
  # The next run installs the new version.
  update: rm -rf "$HELM_PLUGIN_DIR/.plugin-venv"
