# The review needs the merge base, which a shallow checkout lacks.
depth=()
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then depth=(--unshallow); fi
git fetch --quiet --no-tags "${depth[@]}" origin "+refs/heads/$BASE_BRANCH:refs/remotes/origin/$BASE_BRANCH"
# A branch from before syncd has no definitions, but may edit a file that they name. So its merge is reviewed.
base=refs/remotes/origin/$BASE_BRANCH
has_syncd() { git cat-file -e "$1:.syncd.yaml" 2> /dev/null; }
if has_syncd "$base" && ! has_syncd HEAD && ! has_syncd "$(git merge-base "$base" HEAD)"; then
  if ! git -c user.name=syncd -c user.email=syncd@localhost merge --quiet --no-edit "$base"; then
    echo "This branch began before syncd was set up, and conflicts with its base. Merge the base into it." >&2
    exit 1
  fi
fi
# Records carry the name of their branch.
git update-ref "refs/heads/$HEAD_BRANCH" HEAD
git symbolic-ref HEAD "refs/heads/$HEAD_BRANCH"
git config syncd.remote origin
syncd sync || echo "The records could not be synced, so earlier results may be missing." >&2
