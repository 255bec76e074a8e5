#!/bin/sh
# {{name}}: Claude Code runs this at {{event}}, with the event as JSON on stdin.
# Exit 0 to carry on. Where the event can be blocked, exit 2 blocks it and stderr gives the reason.

cat >/dev/null
exit 0
