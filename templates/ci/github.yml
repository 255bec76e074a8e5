# Written by `crucible setup --ci github`, and yours to edit. Adding --force later changes only the hash below.
name: Crucible

on: pull_request

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683 # v4.2.2
        with:
          # The verdict is about the pull request's own tree, not its merge with the base.
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-node@49933ea5288caeca8642d1e84afbd3f7d6820020 # v4.4.0
        with:
          node-version: 22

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

      - name: Verify the evidence and replay its checks
        run: crucible verify --replay

      - name: Add the report to the job summary
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: crucible report --format markdown >> "$GITHUB_STEP_SUMMARY"
