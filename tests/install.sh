# Sourced by the test scripts.

# install WHAT PACKAGE...: installs Debian packages, or says what to install.
install() {
    local what=$1 as_root=()
    shift
    if ! command -v apt-get >/dev/null; then
        echo "The tests need $what. Install it with your package manager (on Debian: $*)." >&2
        exit 1
    fi
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    echo "Installing $what: $*" >&2
    "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" ||
        { echo "That failed. As root, run: apt-get install $*" >&2; exit 1; }
}

# install_target TARGET: adds a target's standard library, unless it is there.
install_target() {
    [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1"
}

install_node() {
    command -v npm >/dev/null || install "Node.js, for snarkjs" npm
}

install_for_browser() {
    install_node
    install_target wasm32-unknown-unknown
    command -v chromium >/dev/null || install Chromium chromium
}
