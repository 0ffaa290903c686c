# Whoever pushed the branch could edit this job too, and a fork gets no shards.
for rev in "$(git merge-base "refs/remotes/origin/$BASE_BRANCH" HEAD)" HEAD; do
  if git cat-file -e "$rev:.syncd.yaml" 2> /dev/null; then
    SYNCD_TRUST=all SYNCD_FORGE_TOKEN='' syncd eval --rev "$rev" --shard "$SHARD" ||
      echo "Not every suite passed at $rev. The review gives the verdict." >&2
  fi
done
syncd sync || echo "The results could not be pushed, so the next job will run these cases again." >&2
