# Sourced by every hook in Codex and Gemini, with $0 this file, $1 the host and $2 the event. The hooks are the user's, and
# fire in every folder, so Node starts only in a project that is on, or for a typed command.

entry=${0%/hooks/*}/dist/hook.cjs
folder=$PWD
until [ -z "$folder" ] || [ -e "$folder/.crucible/active" ]; do folder=${folder%/*}; done

typed=
if [ -z "$folder" ] || [ "${CRUCIBLE_DISABLE:-}" = 1 ]; then
  case $2 in UserPromptSubmit | BeforeAgent) typed=$(cat) ;; esac
  case $typed in *crucible:*) ;; *) exit 0 ;; esac
fi

if [ -f "$entry" ] && command -v node >/dev/null; then
  [ -n "$typed" ] || exec node "$entry" "$1"
  exec node "$entry" "$1" <<PAYLOAD
$typed
PAYLOAD
fi
case $2 in
  UserPromptSubmit | BeforeAgent)
    echo '{"systemMessage":"Crucible enforces nothing: it is not built, or Node is not on PATH. Run `crucible doctor`."}'
    ;;
esac
exit 0
