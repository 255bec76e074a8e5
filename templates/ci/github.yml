# Written by `crucible setup --ci github`, and yours to edit. Adding --force later changes only the hash below.
name: Crucible

# Do not add `paths` or `branches`: a required check that never starts stays pending. To exempt a pull request, give the
# job an `if`. A job that is skipped counts as passed.
on:
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      CRUCIBLE_BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          # A pull request's own head, or in a merge queue the commit that would become the base branch.
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0
        with:
          node-version: 24
          package-manager-cache: false

      # The package named crucible on npm is someone else's. This is the copy that setup put in the repository.
      - name: Install Crucible
        id: install
        env:
          CRUCIBLE_SHA256: "{{hash}}"
        run: |
          echo "$CRUCIBLE_SHA256  .crucible/ci/crucible.tgz" | sha256sum --check
          mkdir "$RUNNER_TEMP/crucible"
          tar -xzf .crucible/ci/crucible.tgz -C "$RUNNER_TEMP/crucible"
          echo "$RUNNER_TEMP/crucible/bin" >> "$GITHUB_PATH"

      # The checks run again below. Install here whatever else they need.
      - name: Install the project's dependencies
        run: if [ -f package-lock.json ]; then npm ci; fi

      - name: Verify that proofs cover the change, and replay their checks
        run: crucible verify --base "$CRUCIBLE_BASE" --replay

      - name: Add each task and its verdict to the job summary
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: crucible report --base "$CRUCIBLE_BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
