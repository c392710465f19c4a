#!/usr/bin/env bash
# Runs a first task: with the user's own model where one is set, else with a small open one.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD

if [[ $(bin/pillion doctor model || true) != *"no model is configured"* ]]; then
  exec bin/pillion run --mode ask "Read README.md, and say in three sentences what this project is."
fi

cat >&2 <<'END'
No model is configured, so a small open one runs on this machine. It is only a taste: it can make one
tool call, not write code, and on a CPU it takes minutes to read the prompt. For real work run
"bin/pillion setup". The first run downloads llama.cpp, some MCP servers and the model into .tools/.
END
CI=1 scripts/tools.sh node npm-peers

# The taste has a config of its own, and leaves nothing in the user's.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R scripts/live/config "$scratch/pillion"
mkdir "$scratch/workspace"
# On a terminal the user approves the call; without one it would be denied.
[ -t 0 ] || echo '{"autoApprove": {"enabled": true, "mcp": true}}' >"$scratch/pillion/config.json"

task="Use the get-sum tool of the everything MCP server to add 4817 and 2596."
echo "Task: $task" >&2
cd "$scratch/workspace"
"$root/scripts/live/with-model.sh" env PILLION_TOOLS="$root/.tools" XDG_CONFIG_HOME="$scratch" XDG_STATE_HOME="$scratch/state" \
  "$root/bin/pillion" run --mode taste "$task"
