# Written by `crucible setup --ci github`, and yours to edit.
name: Crucible

# Do not add `paths` or `branches`: a required check that never starts stays pending. To exempt a pull request, add to
# the job's `if`. A job that is skipped counts as passed.
on:
  pull_request:
    types: [opened, synchronize, reopened, edited]
  merge_group:

permissions:
  contents: read

# One run at a time, so that each starts from the evidence of the one before.
concurrency:
  group: crucible-${{ github.event.pull_request.number || github.ref }}

jobs:
  verify:
    if: github.event.pull_request.state != 'closed'
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    outputs:
      comment: ${{ steps.ci.outputs.comment }}
    steps:
      - uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8 # v5.0.0
        with:
          # A pull request's own head, or in a merge queue the commit that would become the base branch.
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          fetch-depth: 0
          persist-credentials: false
          {{checkout}}

      - uses: actions/setup-node@2028fbc5c25fe9cf00d9f06a71cc4710d4507903 # v6.0.0
        with:
          node-version: {{node}}
          package-manager-cache: false

      # The package named crucible on npm is someone else's. This is the copy that setup put in the repository.
      # The head's copy is used only while the base has none that can do this job, and it is given no key.
      - name: Install the base branch's Crucible
        id: crucible
        env:
          BASE: ${{ github.event.merge_group.base_sha || format('refs/remotes/origin/{0}', github.base_ref) }}
        run: |
          unpack() {
            mkdir "$RUNNER_TEMP/crucible-$1" &&
              git cat-file blob "$2:.crucible/ci/crucible.tgz" | tar -xzf - -C "$RUNNER_TEMP/crucible-$1" &&
              "$RUNNER_TEMP/crucible-$1/bin/crucible" ci --help > /dev/null
          }
          git rev-parse --verify "$BASE^{commit}"
          from=base
          unpack base "$BASE" 2> /dev/null || { from="head"; unpack head HEAD; }
          echo "from=$from" >> "$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/crucible-$from/bin" >> "$GITHUB_PATH"

      - name: Install the sandbox
        run: |
          command -v bwrap || { sudo apt-get update -qq; sudo apt-get install -qq -y bubblewrap; }
          bwrap --unshare-all --ro-bind / / true || sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0

      # Install here whatever else the project's checks need.
      {{installs}}

      - name: Keep what installing wrote out of the change
        run: |
          git restore .
          git ls-files --others --exclude-standard --directory | sed 's|^|/|' >> .git/info/exclude

      - name: Restore the evidence of earlier pushes
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/crucible-cache
          key: crucible-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: crucible-${{ github.event.pull_request.number }}-

      - name: Judge the change
        id: ci
        run: crucible ci --cache "$RUNNER_TEMP/crucible-cache" --out "$RUNNER_TEMP/crucible-report"
        {{secrets}}

      - name: Keep the evidence, refusals included
        if: always() && github.event_name == 'pull_request' && steps.ci.outcome != 'skipped'
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ${{ runner.temp }}/crucible-cache
          key: crucible-${{ github.event.pull_request.number }}-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Upload the full report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: crucible-report
          path: ${{ runner.temp }}/crucible-report
          if-no-files-found: ignore
          overwrite: true

  # The only job that may write, so it must run none of the pull request's code. A fork has the job summary instead.
  comment:
    needs: verify
    if: >-
      !cancelled() && needs.verify.result != 'skipped' &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Post the comment, or edit the earlier one
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          COMMENT: ${{ needs.verify.outputs.comment || '## ⚠️ Crucible has no report on this push. The log says why.' }}
        run: |
          api() { curl -fsS -H "Authorization: Bearer $TOKEN" -H "Accept: application/vnd.github+json" "$@"; }
          issues="$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues"
          run="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          mark='<!-- crucible -->'
          method=POST url="$issues/$NUMBER/comments"
          for page in $(seq 100); do
            found=$(api "$issues/$NUMBER/comments?per_page=100&page=$page")
            id=$(jq --arg mark "$mark" 'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith($mark))).id)' <<< "$found")
            if [ -n "$id" ]; then method=PATCH url="$issues/comments/$id"; break; fi
            if [ "$(jq length <<< "$found")" -lt 100 ]; then break; fi
          done
          printf '%s\n%s\n\n<sub>On %s · [Log and full report](%s)</sub>\n' "$mark" "$COMMENT" "$COMMIT" "$run" |
            jq -Rs '{body: .}' | api -X "$method" --data-binary @- -o /dev/null "$url"
