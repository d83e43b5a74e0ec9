#!/usr/bin/env bash
# Serves a .gguf file with Ollama, for local-model.sh. Usage: ollama.sh OLLAMA CACHE WEIGHTS NAME PORT SLOTS
set -euo pipefail
ollama=$1 cache=$2 weights=$3 name=$4
export HOME=$cache/ollama-home OLLAMA_HOST=127.0.0.1:$5 OLLAMA_NUM_PARALLEL=$6 OLLAMA_NO_CLOUD=1 OLLAMA_KEEP_ALIVE=-1
mkdir -p "$HOME"

cat >"$HOME/Modelfile" <<MODELFILE
FROM $weights
TEMPLATE """$(cat "$(dirname "$0")/tools.gotmpl")
"""
PARAMETER num_ctx 8192
PARAMETER num_predict ${PREDICT:-128}
PARAMETER num_thread ${THREADS:-1}
PARAMETER repeat_penalty 1
PARAMETER stop <|im_end|>
MODELFILE

trap 'kill $(jobs -p) 2>/dev/null' EXIT
"$ollama" serve &
server=$!
until "$ollama" list >/dev/null 2>&1; do
  kill -0 "$server"
  sleep 0.5
done
"$ollama" create "$name" -f "$HOME/Modelfile" >/dev/null 2>&1
echo "$name is ready." >&2
wait "$server"
