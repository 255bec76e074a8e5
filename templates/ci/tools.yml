# The steps that install a project's tools, each under the names of the tools that need it. A step is left out where the
# project lacks the file that it reads. GitHub's Ubuntu runner has the other tools already.

# pnpm yarn
- run: npm install --global --force corepack && corepack enable

# bun
- run: npm install --global bun

# pip poetry
- uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
  with:
    python-version-file: {{pythonFile}}

# poetry
- run: pipx install poetry

# uv
- run: pipx install uv

# maven gradle
- uses: actions/setup-java@be666c2fcd27ec809703dec50e508c2fdc7f6654 # v5.2.0
  with:
    distribution: temurin
    java-version: '21'

# go
- uses: actions/setup-go@4a3601121dd01d1626a1e23e37211e3254c1c06c # v6.4.0
  with:
    go-version-file: {{goFile}}
    cache: false

# bundler
- uses: ruby/setup-ruby@afeafc3d1ab54a631816aba4c914a0081c12ff2f # v1.310.0
  with:
    ruby-version: {{ruby}}
