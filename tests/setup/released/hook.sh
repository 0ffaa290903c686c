#!/bin/sh
# Written by `syncd hooks install`, and removed by `syncd hooks uninstall`.
# If you edit this file, syncd leaves it alone from then on. Seal: @SEAL@

# The Python that installed this comes first, since an editor's PATH often lacks syncd.
python=@PYTHON@

run_syncd() {
  if [ -x "$python" ]; then
    # -P keeps this repository's own files off the import path.
    "$python" -P -m syncd "$@"
  elif command -v syncd > /dev/null; then
    syncd "$@"
  else
    echo "syncd: $python is gone, and syncd is not on PATH." >&2
    echo "Install syncd and run \`syncd hooks install\`, or delete $0." >&2
    return 3
  fi
}

# `syncd doctor` sets this to see that the hook can start syncd.
if [ -n "${SYNCD_HOOK_PROBE:-}" ]; then
  run_syncd --version
  exit
fi

run_syncd hooks run @HOOK@ "$@"@UNLESS@
