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

# Installs the packages in scripts/package.json.
node_tools() {
    has npm || install_packages npm
    mkdir -p "$TOOLS"
    cp scripts/package.json "$TOOLS"
    npm install --silent --no-audit --no-fund --prefix "$TOOLS"
}

# Puts a Rust that builds for the browser on the path: rustup's or, where that cannot add the target, conda-forge's.
wasm_toolchain() {
    [[ ! -d $TOOLS/wasm ]] && rustup target add wasm32-unknown-unknown && return 0
    [[ -d $TOOLS/wasm ]] || micromamba create --quiet --yes --prefix "$TOOLS/wasm" --channel conda-forge \
        rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    PATH=$TOOLS/wasm/bin:$PATH
}

# Debian 12's Godot is version 3, so this puts Debian sid's into a folder of its own. It needs root.
install_godot() {
    local root=$TOOLS/godot
    [[ -x $root/usr/bin/godot ]] && return 0
    install_packages debootstrap
    debootstrap --variant=minbase sid "$root" >/dev/null
    chroot "$root" apt-get install --quiet --yes --no-install-recommends godot xvfb xauth libgl1-mesa-dri libglx-mesa0 \
        ca-certificates libgl1 mesa-vulkan-drivers libxcursor1 libxinerama1 libxi6 libxrandr2 >/dev/null
}
