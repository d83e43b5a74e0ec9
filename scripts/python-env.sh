#!/usr/bin/env bash
# Makes the Python environment in which the MCP tests run, outside the repository, and prints its interpreter.
# It needs Python 3.10 or later with venv. A second call finds the environment, and installs nothing.
#
#   scripts/python-env.sh [--path]      --path only prints where the interpreter would be
set -euo pipefail

version=2.4.1
folder=${XDG_CACHE_HOME:-$HOME/.cache}/privacypeek/python-mcp-$version
python=$folder/bin/python

if [[ ${1:-} != --path ]] && ! { [[ -f $folder/complete ]] && "$python" -c ''; }; then
  rm -rf "$folder"
  python3 -m venv "$folder" >&2 || {
    echo "Install Python 3.10 or later with its venv module (on Debian, python3-venv)." >&2
    exit 2
  }
  "$python" -m pip install --quiet --disable-pip-version-check "mcp==$version" >&2
  touch "$folder/complete"
fi
echo "$python"
