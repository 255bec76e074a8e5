# Sourced by every command hook. Node starts only when there is something for it to do, so this uses builtins alone.
# $1 is the kind of hook: start, command, tool, stop or event.

is_below() {
  for folder in "$PWD" "${CLAUDE_PROJECT_DIR:-}"; do
    while [ -n "$folder" ]; do
      [ -e "$folder/.crucible/$1" ] && return 0
      case $folder in */*) folder=${folder%/*} ;; *) break ;; esac
    done
  done
  return 1
}

# Once the mod has named this session it serves three kinds itself, and leaves its reply here to be printed.
if [ -n "${CRUCIBLE_MOD:-}" ] && [ "$CRUCIBLE_MOD" = "${CLAUDE_CODE_SESSION_ID:-}" ]; then
  case $1 in
    tool) exit 0 ;;
    stop | command)
      printf '%s' "${CRUCIBLE_MOD_REPLY:-}"
      exit 0
      ;;
  esac
fi
if [ "$1" != command ]; then
  [ "${CRUCIBLE_DISABLE:-}" != 1 ] && is_below active || exit 0
fi

if [ -f "$CLAUDE_PLUGIN_ROOT/dist/hook.cjs" ] && command -v node >/dev/null; then
  exec node "$CLAUDE_PLUGIN_ROOT/dist/hook.cjs" "$1"
fi
case $1 in
  start | command)
    echo '{"systemMessage":"Crucible enforces nothing: this copy of the plugin is not built, or Node is not on PATH. With Node 20 or later, run `npm ci && npm link` in a clone of Crucible, then `crucible setup` in this project."}'
    ;;
esac
exit 0
