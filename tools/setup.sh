# shellcheck shell=bash
# What the scripts share: installing packages, and configuring a build folder.

is_installed() {
    [ "$(dpkg-query -W -f='${db:Status-Status}\n' "$1" 2>/dev/null | sort -u)" = installed ]
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the packages that are missing. One whose name ends in ? is left out where the
# distribution does not have it.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Going on as if the equivalents of these were here: ${*%\?}"
        return
    fi
    local package missing=() wanted=()
    for package in "$@"; do
        is_installed "${package%\?}" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    echo "Missing packages: ${missing[*]%\?}"
    as_root apt-get update -qq
    for package in "${missing[@]}"; do
        if [[ $package == *\? && $(LC_ALL=C apt-cache policy "${package%\?}") != *Candidate:\ [0-9]* ]]; then
            echo "Going on without ${package%\?}, which this distribution does not have."
        else
            wanted+=("${package%\?}")
        fi
    done
    [ ${#wanted[@]} -gt 0 ] || return 0
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${wanted[@]}" >/dev/null
}

# Installs from PyPI into a Python of the project's own, for what the distribution's is too old.
python_folder=$PWD/build-tools/python
install_python_packages() {
    [ -x "$python_folder/bin/pip" ] || python3 -m venv "$python_folder"
    "$python_folder/bin/pip" install -q --disable-pip-version-check "$@"
}

# The compiler and Meson, the open headers of two plugins, and the optional libraries of the
# command and of the CPU.
# shellcheck disable=SC2034 # used by the scripts that source this one
build_packages=(gcc libc6-dev meson ninja-build pkg-config libffi-dev 'opencl-c-headers?'
    'libze-dev?' 'libpng-dev?' 'libzip-dev?' 'libsndfile1-dev?' 'zlib1g-dev?'
    'libopenblas0-pthread?' 'libfftw3-single3?' 'libfftw3-double3?')

# A pack takes minutes to build. Without one, the few kernels that a run needs are compiled.
# shellcheck disable=SC2034
no_packs=(-Dnvidia_arch=none -Dhip_arch=none -Dlevelzero_arch=none)

# configure FOLDER OPTION...: sets a build folder up, or updates it. Prints only on failure.
configure() {
    local folder=$1 log again=()
    shift
    [ ! -f "$folder/build.ninja" ] || again=(--reconfigure)
    if ! log=$(meson setup "${again[@]}" "$folder" "$@" 2>&1); then
        echo "$log" >&2
        return 1
    fi
}
