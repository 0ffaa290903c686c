#!/bin/sh
# Written by `syncd hooks install`, and removed by `syncd hooks uninstall`.
# If you edit this file, syncd leaves it alone from then on. Seal: @SEAL@

# The Python that installed this comes first, since an editor's PATH often lacks syncd.
python=@PYTHON@

run_syncd() {
  if [ -x "$python" ]; then
    # -P keeps this repository's own files off the import path.
    "$python" -P -m syncd "$@" && return
    status=$?
    # A Python outlives `pip uninstall`.
    if "$python" -P -c 'import syncd' 2> /dev/null; then return "$status"; fi
    cause="$python no longer has syncd"
  else
    cause="$python is gone"
  fi
  if command -v syncd > /dev/null; then
    syncd "$@"
  else
    echo "syncd: $cause, and syncd is not on PATH." >&2
    echo "Install syncd and run \`syncd hooks install\`. To stop using it here, remove .syncd.yaml." >&2
    return 3
  fi
}

# `syncd doctor` sets this to see that the hook can start syncd.
if [ -n "${SYNCD_HOOK_PROBE:-}" ]; then
  run_syncd --version
  exit
fi

if @USES_SYNCD@; then
  run_syncd hooks run @HOOK@ "$@"@UNLESS@
elif run_syncd --version > /dev/null 2>&1; then
  # Another branch may use syncd, and have records to push.
  run_syncd hooks run @HOOK@ "$@" || true
fi
