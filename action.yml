name: helm-harness
description: Check Helm charts as a cluster would, and show reviewers what a pull request changes in their output.
branding:
  icon: anchor
  color: blue

inputs:
  args:
    description: Arguments for both `check` and `diff`, such as paths or `--kube-version 1.34`. Quote as in a shell.
    default: ""
  check-args:
    description: Arguments for `check` alone, such as `--shard 1/4`.
    default: ""
  base:
    description: The ref to compare with. By default a pull request's base branch; other events get no diff.
    default: ""
  fail-on-upgrade:
    description: Whether an upgrade that would be refused fails the job. It is reported either way.
    default: "true"
  comment:
    description: Whether to keep a comment on the pull request, `true` or `false`.
    default: "true"
  comment-key:
    description: Tells this comment from that of another use of the action on the same pull request.
    default: report
  token:
    description: Needs `pull-requests` write access to comment. Without it, the report is in the job summary only.
    default: ${{ github.token }}
  cache:
    description: Whether to keep downloaded charts and rendered output between runs. Turn it off if the values hold real secrets.
    default: "true"
  working-directory:
    description: Where to run.
    default: .

outputs:
  reports:
    description: A folder with check.html, check.md and, if there is a base, diff.html and diff.md.
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - if: inputs.cache == 'true'
      uses: actions/cache@v4
      with:
        # Data only: a restored program would run with this job's token.
        path: |
          ${{ runner.temp }}/helm-harness-cache/results
          ${{ runner.temp }}/helm-harness-cache/dependencies
        key: helm-harness-${{ runner.os }}-${{ runner.arch }}-${{ inputs.comment-key }}-${{ github.sha }}
        restore-keys: helm-harness-${{ runner.os }}-${{ runner.arch }}-

    - id: install
      name: Install helm-harness
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/helm-harness-venv"
        "$PYTHON" -P -m venv "$venv"
        python="$venv/bin/python"
        [ -x "$python" ] || python="$venv/Scripts/python.exe"
        "$python" -P -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: run
      name: Check and compare
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        HELM_HARNESS_CACHE: ${{ runner.temp }}/helm-harness-cache
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_CHECK_ARGS: ${{ inputs.check-args }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON_UPGRADE: ${{ inputs.fail-on-upgrade }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$PYTHON" "$GITHUB_ACTION_PATH/action/run.py"'
