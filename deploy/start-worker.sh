#!/bin/sh
# The image's entry point: clones REPO_URL once, then runs a worker on it. Arguments go to `nightshift worker`.
set -eu
: "${REPO_URL:?Set it to the origin of your repository.}"
: "${NIGHTSHIFT_USER:?Set it to your user name on the machine that starts the nights.}"

[ -z "${GIT_USER_NAME:-}" ] || git config --global user.name "$GIT_USER_NAME"
[ -z "${GIT_USER_EMAIL:-}" ] || git config --global user.email "$GIT_USER_EMAIL"
# The token stays in the environment, which jobs do not get, and goes to origin's host alone.
case "$REPO_URL" in https://*)
  host=${REPO_URL#https://}
  git config --global "credential.https://${host%%/*}.helper" \
    '!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f'
esac

repo=$HOME/work/repo
if [ ! -d "$repo" ]; then
  # An interrupted clone must not pass for a whole one.
  rm -rf "$repo.partial"
  git clone --quiet -- "$REPO_URL" "$repo.partial"
  mv "$repo.partial" "$repo"
elif [ "$(git -C "$repo" config remote.origin.url)" != "$REPO_URL" ]; then
  echo "$repo is a clone of another repository. Start again with: docker compose up --renew-anon-volumes" >&2
  exit 1
else
  # The worker's settings are those of this checkout.
  git -C "$repo" pull --quiet --ff-only || echo 'The clone could not be updated, so its settings may be old.' >&2
fi
exec nightshift worker --repo "$repo" "$@"
