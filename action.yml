name: ctsbisect
description: Gate a conformance suite, trace each new failure to its commit, or bring the exclude file up to date.
inputs:
  mode:
    description: The command to run, which is exclude, gate or triage.
    default: "exclude"
  file:
    description: The exclude file. Leave it out when ctsbisect.json names it.
    default: ""
  expectations:
    description: The file of test cases that are known to fail.
    default: ""
  history:
    description: The history's file, or "cache" to keep it in the Actions cache. Under triage that is the default.
    default: ""
  name:
    description: Tells the jobs of a matrix apart, in the cache and in the names of artifacts.
    default: "ctsbisect"
  build:
    description: The build folder that an earlier step configured for ninja. Leave it out to use ctsbisect.json.
    default: ""
  run:
    description: '"true" runs the tests as well as building them, as gate and triage do unless this is "false".'
    default: ""
  check:
    description: 'Under exclude, "true" changes nothing, and fails the step when the file is out of date.'
    default: "false"
  budget:
    description: Stop by then, as in 5h30m. Keep it under the job's own limit.
    default: ""
  arguments:
    description: More arguments for ctsbisect, one a line, as in --only=usm,queue.
    default: ""
  program:
    description: An installed ctsbisect. Left out, the action builds its own with make.
    default: ""
outputs:
  status:
    description: clean, isolated or inconclusive.
    value: ${{ steps.ctsbisect.outputs.status }}
  changed:
    description: '"true" when an exclude file was changed, or under check would be.'
    value: ${{ steps.ctsbisect.outputs.changed }}
  reports:
    description: A folder with the reports, the bundles and the list of changed files.
    value: ${{ steps.ctsbisect.outputs.reports }}
runs:
  using: composite
  steps:
    # A cache entry cannot be replaced, so each run saves a new one, and restores the latest.
    - id: restore
      if: inputs.history == 'cache' || (inputs.history == '' && inputs.mode == 'triage')
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/ctsbisect-history/${{ inputs.name }}
        key: ctsbisect-history(${{ inputs.name }})-${{ github.run_id }}-${{ github.run_attempt }}-${{ github.job }}-${{ inputs.mode }}
        restore-keys: ctsbisect-history(${{ inputs.name }})-

    # Inputs reach the script as variables, so that no input is ever read as shell code.
    - id: ctsbisect
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/scripts/github-action"
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_EXPECTATIONS: ${{ inputs.expectations }}
        INPUT_HISTORY: ${{ inputs.history }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_FILE: ${{ inputs.file }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_RUN: ${{ inputs.run }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_BUDGET: ${{ inputs.budget }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_PROGRAM: ${{ inputs.program }}

    # A red night and a cancelled one are history too.
    - if: always() && steps.restore.outcome == 'success' && steps.ctsbisect.outputs.reports
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/ctsbisect-history/${{ inputs.name }}
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - if: always() && inputs.mode != 'exclude' && steps.ctsbisect.outputs.reports
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.name }}-${{ inputs.mode }}
        path: ${{ steps.ctsbisect.outputs.reports }}
        overwrite: true
