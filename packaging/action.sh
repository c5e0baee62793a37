#!/usr/bin/env bash
# The two steps of action.yml. `find` gets the source and names its cache, and `build` installs it.
set -euo pipefail
root=$RUNNER_TEMP/samekey

find_source() {
    local folder=$GITHUB_ACTION_PATH digest
    if [ -n "$SAMEKEY_GIT" ]; then
        folder=$(mktemp -d "$RUNNER_TEMP/samekey-source.XXXXXX")
        git init --quiet "$folder"
        git -C "$folder" fetch --quiet --depth 1 -- "$SAMEKEY_GIT" "$SAMEKEY_REF"
        git -C "$folder" checkout --quiet FETCH_HEAD
    fi
    # A branch keeps its name as it moves, so the key is a hash of what is built.
    digest=$(cd "$folder" && {
        files=$(find Cargo.toml Cargo.lock build.rs src mutations examples/audit examples/events -type f | LC_ALL=C sort)
        echo "$files"
        xargs cat <<<"$files"
    } | git hash-object --stdin)
    # A program that was built on one image may not start on an older one.
    printf '%s\n' "folder=$folder" "root=$root" "key=samekey-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
    echo "$root/bin" >>"$GITHUB_PATH"
}

build() {
    local needed own
    # There, a rust-toolchain file in the user's project does not choose the compiler.
    cd "$SAMEKEY_SOURCE"
    needed=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' Cargo.toml)
    own=$(rustc --version 2>/dev/null | cut -d ' ' -f 2) || own=0
    if ! printf '%s\n' "$needed" "$own" | sort -C -V; then
        rustup toolchain install "$needed" --profile minimal --no-self-update
        export RUSTUP_TOOLCHAIN=$needed
    fi
    cargo install --locked --path . --root "$root" --target-dir "$RUNNER_TEMP/samekey-build"
}

case ${1:-} in
find) find_source ;;
build) build ;;
*) echo "usage: action.sh find|build" >&2 && exit 2 ;;
esac
