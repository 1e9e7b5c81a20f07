# Installs what the stages need and do not find: Debian's packages into the system, the rest into $tools, which outlasts
# a clone. Sourced by .ci/run; each function also sets the environment through which its tool is found.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/samebits-ci

need_debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

need_basics() {
  need_debian build-essential cmake pkg-config
  python3 -m pip --version >/dev/null 2>&1 || need_debian python3-pip
}

# usage: pip_into FOLDER REQUIREMENT...
pip_into() { python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$@"; }

need_numpy() {
  export PYTHONPATH=$tools/python
  python3 -c 'import numpy, ml_dtypes' 2>/dev/null || pip_into "$tools/python" numpy ml_dtypes
}

# The library, nvrtc.h and cuda.h.
need_nvrtc() {
  export CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}
  [[ -e $CUDA_HOME/include/nvrtc.h ]] && return
  CUDA_HOME=$tools/cuda/nvidia/cu13
  [[ -e $CUDA_HOME/include/nvrtc.h ]] || pip_into "$tools/cuda" 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*'
  export LD_LIBRARY_PATH=$CUDA_HOME/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

need_hiprtc() {
  export ROCM_PATH=${ROCM_PATH:-$tools/hip}
  [[ -e $ROCM_PATH/lib/libhiprtc.so ]] && return
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "hiprtc comes from conda-forge, which takes micromamba, mamba or conda; or set ROCM_PATH"
  ROCM_PATH=$tools/hip
  "$conda" create --quiet --yes --prefix "$ROCM_PATH" --override-channels --channel conda-forge hip-runtime-amd=6.3.3
}
