# shellcheck shell=bash
# Installs wfgen below RUNNER_TEMP, with an environment.sh that the action's other steps source.
# Nothing goes to GITHUB_ENV or GITHUB_PATH, where the job's own steps would get it.

venv=$RUNNER_TEMP/wfgen
python=${OWN_PYTHON:-$SETUP_PYTHON}
mkdir -p "$venv" "$RUNNER_TEMP/wfgen-report"
{
  # An image's settings for its own packages. Those that name a registry or a proxy stay.
  echo 'unset PYTHONHOME PYTHONPATH PIP_CONSTRAINT PIP_PREFIX PIP_TARGET PIP_USER'
  # setup-python's builds find libpython by themselves only in a hosted runner's tool cache.
  if [[ $SETUP_PYTHON && $RUNNER_OS == Linux ]]; then
    printf 'export LD_LIBRARY_PATH=%q\n' "${python%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
  fi
  # In a container the checkout has another owner, and git takes such a repository only by name.
  # Before 2.38, safe.directory would have to go in the user's own configuration.
  if [[ -e .git ]]; then
    echo 'export GIT_DIR=.git'
  fi
  if [[ $RUNNER_OS == Windows ]]; then program=Scripts/python.exe; else program=bin/python; fi
  # -I keeps Python from importing the checkout's files in place of its own modules.
  printf 'venv_python() { %q -I "$@"; }\n' "$venv/$program"
  echo 'wfgen() { venv_python -m generator "$@"; }'
} > "$venv/environment.sh"
# shellcheck source=/dev/null
source "$venv/environment.sh"

if ! "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 10))' ||
  ! "$python" -I -m venv "$venv"; then
  echo "::error::wfgen needs Python 3.10 or later with its venv module, and $python is not that." \
    "Name another with the input 'python'."
  exit 2
fi

install=(-m pip install --quiet --disable-pip-version-check --no-deps)
venv_python "${install[@]}" --requirement "$GITHUB_ACTION_PATH/requirements.txt"
# An isolated build would fetch the newest backend, not the pinned one.
venv_python "${install[@]}" --no-build-isolation "$GITHUB_ACTION_PATH/../../.."
