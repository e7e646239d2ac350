# Copy this to .github/workflows/, and edit the runners, the configure steps and the two files' names.
# It expects ctsbisect in your repository at tools/ctsbisect, as a submodule or a copy.
name: Conformance
on:
  schedule:
    - cron: "17 2 * * *"
    - cron: "17 14 * * 0"
  workflow_dispatch:
    inputs:
      lists:
        description: Update the lists, in place of a night's run
        type: boolean
concurrency: conformance
permissions:
  contents: read
env:
  EXCLUDE_FILE: ci/nightly.filter
  EXPECTATIONS: ci/nightly.expectations
jobs:
  # Each night: red only for news, and each new failure comes with its commit and a bug report.
  triage:
    if: github.event.schedule != '17 14 * * 0' && !inputs.lists
    runs-on: self-hosted
    timeout-minutes: 360
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a hunt needs the commits since the last good night
          submodules: recursive
          persist-credentials: false

      # Your own step, with your own CMake arguments.
      - name: Configure
        run: cmake -GNinja -S . -B build

      # The action keeps the history in the Actions cache, and uploads the reports and the bundles.
      - uses: ./tools/ctsbisect
        with:
          mode: triage
          file: ${{ env.EXCLUDE_FILE }}
          expectations: ${{ env.EXPECTATIONS }}
          build: build
          budget: 5h30m

  # Each Sunday: a pull request that drops what passes again, and lists what still fails.
  lists:
    if: github.event.schedule == '17 14 * * 0' || inputs.lists
    runs-on: self-hosted
    timeout-minutes: 360
    permissions:
      contents: write
      pull-requests: write
    env:
      BRANCH: ctsbisect/exclude-list
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
          persist-credentials: false

      - name: Configure
        run: cmake -GNinja -S . -B build

      - id: ctsbisect
        uses: ./tools/ctsbisect
        with:
          file: ${{ env.EXCLUDE_FILE }}
          expectations: ${{ env.EXPECTATIONS }}
          history: cache
          build: build
          run: true
          budget: 5h30m

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.ctsbisect.outputs.reports }}
        with:
          name: ctsbisect
          path: ${{ steps.ctsbisect.outputs.reports }}

      - name: Open or update the pull request
        if: steps.ctsbisect.outputs.changed == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
          REPORTS: ${{ steps.ctsbisect.outputs.reports }}
        run: |
          git checkout -B "$BRANCH"
          git --literal-pathspecs add --pathspec-from-file="$REPORTS/changed-files"
          git -c user.name='github-actions[bot]' \
              -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit -m 'Update the exclude list'
          git -c credential.helper='!gh auth git-credential' push --force origin "$BRANCH"
          # A pull request's text holds 65,536 characters.
          LC_ALL=C awk '(size += length + 1) < 65000' "$REPORTS/report.md" >"$RUNNER_TEMP/body.md"
          if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
            gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/body.md"
          else
            gh pr create --head "$BRANCH" --base "$GITHUB_REF_NAME" \
              --title 'Update the exclude list' --body-file "$RUNNER_TEMP/body.md"
          fi

      - name: Close a pull request that is no longer needed
        if: steps.ctsbisect.outputs.changed == 'false'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          for number in $(gh pr list --head "$BRANCH" --json number --jq '.[].number'); do
            gh pr close "$number" --comment 'The list is right as it stands.'
          done
