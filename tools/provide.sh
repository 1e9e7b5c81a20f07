#!/bin/sh
# usage: provide.sh FOLDER TOOL...
# Installs from PyPI, into FOLDER/bin, each tool that is neither there nor on PATH in a version that will do; and into
# FOLDER/python each Python package that $PYTHON cannot import.
set -eu
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift
PATH=$folder/bin:$PATH

pip_install() {
  python=$folder/venv/bin/python
  # Debian's Python may have pip but not ensurepip, so the environment borrows the system's pip where there is one.
  [ -x "$python" ] || python3 -m venv --without-pip --system-site-packages "$folder/venv"
  "$python" -m pip --version >/dev/null 2>&1 || "$python" -m ensurepip >/dev/null 2>&1 || {
    echo "Cannot install $1: this Python has no pip. Install either (Debian's python3-pip has pip)." >&2
    exit 1
  }
  "$python" -m pip install --quiet --disable-pip-version-check --ignore-installed "$1"
}

# usage: provide VERSION_PATTERN REQUIREMENT PROGRAM...
provide() {
  pattern=$1 requirement=$2
  shift 2
  if "$1" --version 2>/dev/null | grep -Eq "$pattern"; then return; fi
  echo "Installing $requirement from PyPI into $folder"
  pip_install "$requirement"
  mkdir -p "$folder/bin"
  for program; do ln -sf "../venv/bin/$program" "$folder/bin/$program"; done
}

# usage: provide_package MODULE [REQUIREMENT [CONDITION]]
# A failure is no error, since whatever needs the package then says that it is skipped.
provide_package() {
  interpreter=${PYTHON:-python3}
  PYTHONPATH=$folder/python${PYTHONPATH:+:$PYTHONPATH} "$interpreter" -c "import $1; assert ${3:-True}" 2>/dev/null && return
  echo "Installing ${2:-$1} from PyPI into $folder"
  "$interpreter" -m pip install --quiet --disable-pip-version-check --retries 1 --upgrade --target "$folder/python" \
    "${2:-$1}" || echo "Could not install ${2:-$1} with the pip of $interpreter." >&2
}

for tool; do
  case $tool in
    cmake) provide 'version (3\.(1[89]|[2-9][0-9])|[4-9])\.' 'cmake>=3.18' cmake ctest ;;
    # Each release of these two lays code out, or finds fault, a little differently.
    clang-format) provide 'version 14\.' clang-format==14.0.6 clang-format ;;
    clang-tidy) provide 'version 1[45]\.' clang-tidy==15.0.2.1 clang-tidy ;; # PyPI's 14 lacks stddef.h
    ruff) provide . 'ruff~=0.17.0' ruff ;;
    mypy) provide . 'mypy~=2.5' mypy ;;
    numpy) provide_package numpy 'numpy>=2.1' 'numpy.lib.NumpyVersion(numpy.__version__) >= "2.1.0"' ;;
    ml_dtypes | pytest | hypothesis | scipy) provide_package "$tool" ;;
    *) echo "provide.sh does not know how to install $tool" >&2 && exit 2 ;;
  esac
done
