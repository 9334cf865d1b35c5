# shellcheck shell=bash
# Installs what the checks need. Sourced from the repository's root.

TOOLS=$PWD/target/tools
PYTHON=$TOOLS/venv/bin/python

has() {
    command -v "$1" >/dev/null
}

# Installs those of these Debian or Ubuntu packages that are missing.
install_packages() {
    local missing=() sudo=()
    for package; do
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update --quiet
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends "${missing[@]}"
}

# Installs Python packages into the checks' own environment.
python_tools() {
    if ! "$PYTHON" -m pip --version &>/dev/null; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
        python3 -m venv "$TOOLS/venv"
    fi
    "$PYTHON" -m pip install --quiet --disable-pip-version-check "$@"
}
