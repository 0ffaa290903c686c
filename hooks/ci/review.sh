review=(syncd review "refs/remotes/origin/$BASE_BRANCH")
if [ -n "$FORK_URL" ] && git ls-remote --exit-code -- "$FORK_URL" refs/heads/syncd-records > /dev/null; then
  review+=(--records-from "$FORK_URL")
fi
finish=(--fail-on "${SYNCD_FAIL_ON:-worse}")
if [ -z "$FORK_URL" ] && [ -n "${SYNCD_FORGE_TOKEN:-}" ]; then
  finish+=(--comment)
else
  echo "No comment is posted for a fork, or without SYNCD_FORGE_TOKEN. This job keeps the review." >&2
fi
if [ "${SYNCD_VERIFY:-}" = true ]; then
  # A fork's records could name any command, so only the base's are approved for it.
  trust=all
  if [ -n "$FORK_URL" ]; then trust=rev:refs/remotes/origin/$BASE_BRANCH; fi
  # This job made all that is untracked. Once git ignores it, the checks run here, among the installed tools.
  mkdir -p .git/info
  : > "$SUMMARY"
  git -c core.quotePath=false ls-files --others --exclude-standard --directory | sed 's|^|/|' >> .git/info/exclude
  # The checks may be slow, so they run once, and the log gets the main points.
  reviewed=0
  SYNCD_TRUST=$trust "${review[@]}" --verify --format markdown "${finish[@]}" > "$SUMMARY" || reviewed=$?
  grep -E '^(## |- \*\*)' "$SUMMARY" || true
  [ "$reviewed" = 0 ]
else
  "${review[@]}" --format markdown --fail-on none > "$SUMMARY"
  "${review[@]}" "${finish[@]}"
fi
