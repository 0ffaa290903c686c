case "$(syncd eval --help)" in
  *--confirm*) ;;
  *)
    echo "This job is newer than the syncd that it installed. Point SYNCD_INSTALL at a newer one." >&2
    exit 1
    ;;
esac
# Whoever pushed the branch could edit this job too. A fork has no approval, so only its path suites run.
trust=all
if [ -n "$FORK_URL" ]; then trust=; fi
log=$(mktemp)
{
  SYNCD_TRUST=$trust SYNCD_FORGE_TOKEN='' syncd eval --rev HEAD --confirm "refs/remotes/origin/$BASE_BRANCH" ||
    echo "Not every suite passed. The review gives the verdict." >&2
} | tee "$log"
# A suite that was too large to run is not worse, and must not pass for that reason.
over_budget=0
if [ -z "$FORK_URL" ] && grep -qF 'error[too-many-calls]' "$log"; then
  echo "This job will fail, as a suite needs more calls than its max_calls allows." >&2
  over_budget=1
fi
rm "$log"
if [ -z "$FORK_URL" ]; then
  syncd sync || echo "The results could not be pushed, so the next job will run these cases again." >&2
fi
