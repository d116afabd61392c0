# shellcheck shell=bash
# Gives the output `commit`, which the change is measured from, and fetches what the checkout lacks
# to find its merge base with HEAD. No ref and no setting of the clone changes.

if [[ ! -e .git ]]; then
  echo "::error::The report needs a clone in the workspace. Run actions/checkout first, with no" \
    "'path'. In a container, install git before that, or it downloads only the files."
  exit 2
fi

head=$(git rev-parse HEAD)
# A shallow clone hides the parents from every command that does not print the raw commit.
parents=$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p')
# GitHub merged the pull request into the branch's tip, which can be newer than the event's base.
if [[ $parents == *$'\n'"$HEAD_SHA" ]]; then base=${parents%%$'\n'*}; else base=$BASE_SHA; fi
echo "commit=$base" >> "$GITHUB_OUTPUT"

has_merge_base() {
  git cat-file -e "$base" 2> /dev/null || return
  git merge-base --is-ancestor "$base" HEAD && return
  # Where either side is cut off before they meet, git may name an older commit than the true one.
  [[ -z $(git rev-list --max-parents=0 "$base...HEAD") ]]
}

fetch() {
  # Git asks the helper only if the checkout kept no credentials. The empty one turns off the
  # runner's own helpers, which would store the token.
  # shellcheck disable=SC2016
  local helper='!f() { echo username=x-access-token; echo "password=$TOKEN"; }; f'
  GIT_TERMINAL_PROMPT=0 git -c credential.helper= -c "credential.$GITHUB_SERVER_URL.helper=$helper" \
    fetch --quiet --no-tags --no-recurse-submodules "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" "$@" &&
    return
  echo "::error::Cannot fetch the base, $base. Give the job 'contents: read'," \
    "or give actions/checkout 'fetch-depth: 0'."
  exit 2
}

for more in 32 512 all; do
  if has_merge_base; then
    break
  elif [[ $(git rev-parse --is-shallow-repository) == false ]]; then
    fetch "$base"
    break
  elif [[ $more == all ]]; then
    fetch --unshallow "$base" "$head"
  else
    # A depth below the present one would take history away from the job's later steps.
    fetch --depth=$(($(git rev-list --count HEAD) + more)) "$base" "$head"
  fi
done
