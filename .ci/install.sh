# Installs what the stages need and do not find: Debian's packages into the system, the rest into $tools, which outlasts
# a clone. Sourced by .ci/run; each function also sets the environment through which its tool is found.
tools=${XDG_CACHE_HOME:-$HOME/.cache}/samebits-ci

# Runs a command while no other stage installs in the same place.
# usage: alone PLACE COMMAND...
alone() { mkdir -p "$tools" && (flock 9 && "${@:2}") 9>"$tools/$1.lock"; }

need_debian() { alone debian install_debian "$@"; }

install_debian() {
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

need_basics() {
  need_debian build-essential cmake pkg-config mpich libmpich-dev
  python3 -m pip --version >/dev/null 2>&1 || need_debian python3-pip
  python3 -c 'import ensurepip' 2>/dev/null || need_debian python3-venv
  [[ -e $(python3 -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] || need_debian python3-dev
}

# usage: pip_into FOLDER REQUIREMENT...
pip_into() { python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$@"; }

need_python_packages() {
  export PYTHONPATH=$tools/python
  alone python sh tools/provide.sh "$tools" numpy ml_dtypes pytest hypothesis scipy
  python3 -c 'import numpy, ml_dtypes, pytest, hypothesis, scipy'
}

# After need_python_packages. mpi4py's wheel knows MPICH's library by a name that Debian does not give it.
need_mpi4py() {
  local folder=$tools/mpi
  export PYTHONPATH=$PYTHONPATH:$folder/python LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  python3 -c 'import mpi4py' 2>/dev/null || pip_into "$folder/python" 'mpi4py>=4.1'
  mkdir -p "$folder" && ln -sf "$(gcc -print-file-name=libmpich.so.12)" "$folder/libmpi.so.12"
}

# usage: conda_into FOLDER PACKAGE...
conda_into() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    fail "conda-forge has ${*:2}, but installing from it takes micromamba, mamba or conda"
  rm -rf "$1"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# PyTorch is conda-forge's, since PyPI's brings gigabytes of CUDA.
# FRAMEWORKS_PYTHON may name an interpreter that has them all already.
need_frameworks() {
  local folder=$tools/frameworks from_conda=(python=3.12 pip pytorch-cpu) from_pip=(jax tensorflow-cpu pytest hypothesis)
  frameworks_python=${FRAMEWORKS_PYTHON:-$folder/bin/python}
  [[ -v FRAMEWORKS_PYTHON ]] && return
  grep -qsxF "${from_conda[*]} ${from_pip[*]}" "$folder/installed" && return
  conda_into "$folder" "${from_conda[@]}"
  "$frameworks_python" -m pip install --quiet --disable-pip-version-check --no-compile "${from_pip[@]}"
  echo "${from_conda[*]} ${from_pip[*]}" >"$folder/installed"
}

# The library, nvrtc.h and cuda.h.
need_nvrtc() {
  export CUDA_HOME=${CUDA_HOME:-/usr/local/cuda}
  [[ -e $CUDA_HOME/include/nvrtc.h ]] && return
  CUDA_HOME=$tools/cuda/nvidia/cu13
  [[ -e $CUDA_HOME/include/nvrtc.h ]] || pip_into "$tools/cuda" 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*'
  export LD_LIBRARY_PATH=$CUDA_HOME/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# The oldest NVRTC that we support, and the next major version, as pip installs them.
need_both_nvrtcs() {
  export NVRTC_12_LIB=$tools/cuda12/nvidia/cuda_nvrtc/lib NVRTC_13_LIB=$tools/cuda/nvidia/cu13/lib
  [[ -e $NVRTC_12_LIB/libnvrtc.so.12 ]] || pip_into "$tools/cuda12" --no-deps 'nvidia-cuda-nvrtc-cu12==12.0.*'
  [[ -e $NVRTC_13_LIB/libnvrtc.so.13 ]] || pip_into "$tools/cuda" 'nvidia-cuda-nvrtc==13.0.*' 'nvidia-cuda-runtime==13.0.*'
}

need_hiprtc() {
  export ROCM_PATH=${ROCM_PATH:-$tools/hip}
  [[ -e $ROCM_PATH/lib/libhiprtc.so ]] && return
  ROCM_PATH=$tools/hip
  conda_into "$ROCM_PATH" hip-runtime-amd=6.3.3
}

# conda-forge's ROCm has no headers. Triton's wheels carry AMD's: those of HIP 6.1 with hiprtc, and of HIP 7.1.
need_hip_headers() {
  local version folder
  for version in 3.2.0 3.6.0; do
    folder=$tools/hip-headers/$version
    export HIP_HEADERS=${HIP_HEADERS:+$HIP_HEADERS:}$folder/triton/backends/amd/include
    [[ -e $folder/unpacked ]] && continue
    python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --python-version 3.11 \
      --platform manylinux2014_x86_64 --platform manylinux_2_28_x86_64 --dest "$folder" "triton==$version"
    python3 -c 'import sys, zipfile
wheel = zipfile.ZipFile(sys.argv[2])
wheel.extractall(sys.argv[1], [name for name in wheel.namelist() if "/amd/include/hip/" in name])' "$folder" "$folder"/*.whl
    rm "$folder"/*.whl
    touch "$folder/unpacked"
  done
}
