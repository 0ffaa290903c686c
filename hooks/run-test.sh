#!/bin/sh
# Runs one test by its name, for the gates of fix_bug and add_feature. It is yours to edit, outside a walk.
# It exits with 0 if the test passes, with 1 if it fails, and with 2 if it could not be run.

name=$1

cannot() {
  echo "$1" >&2
  exit 2
}

# A runner may succeed when no test has that name or it is skipped, and fail when it cannot load one.
# So its output must match the first pattern, and not the second.
run() {
  sign=$1 doubt=$2
  shift 2
  output=$("$@" 2>&1)
  code=$?
  printf '%s\n' "$output"
  printf '%s\n' "$output" | grep -Eq "$sign" || cannot "No test named $name ran."
  printf '%s\n' "$output" | grep -Eq "$doubt" && cannot "The test $name was skipped, or could not be loaded."
  [ "$code" -eq 0 ]
  exit
}

case $name in -* | "") cannot "That is not the name of a test: $name" ;; esac

if [ -f Cargo.toml ]; then
  run ' [1-9][0-9]* (passed|failed)' '^error: could not compile' cargo test "$name"
elif [ -f go.mod ]; then
  run '^--- (PASS|FAIL)' '\[build failed]' go test -v -run "$name" ./...
elif [ -f package.json ]; then
  run . 'Missing script|no test specified|No tests? (files )?found|Test suite failed to run' npm test --silent -- "$name"
elif [ -n "$(git ls-files --cached --others --exclude-standard '*test*.py')" ]; then
  python=python3
  [ -x .venv/bin/python ] && python=.venv/bin/python
  if ! "$python" -c 'import pytest' 2> /dev/null; then
    run '^Ran [1-9]' '_FailedTest|skipped=|expected failures=' "$python" -B -m unittest -k "${name##*:}"
  fi
  case $name in *.py | *::*) set -- "$name" ;; *) set -- -k "$name" ;; esac
  run '[0-9]+ (passed|failed)' 'errors? during collection' "$python" -B -m pytest -q -p no:cacheprovider "$@"
fi
cannot "No tests were found. Write one, or tell .syncd/run-test.sh how this project runs one."
