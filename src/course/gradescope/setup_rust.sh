
export PATH=$HOME/.cargo/bin:$PATH
command -v cc || { apt-get update && apt-get install -y build-essential; }
if ! command -v cargo; then
    # Not in root's home, which the user that answers may run as cannot read.
    export RUSTUP_HOME=$PWD/rustup
    curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
fi
# This also builds the dependencies, once for all students.
./samekey new trial/rust --lang rust --rubric rubric.toml
./samekey grade trial/rust --rubric rubric.toml --fail-under 0 >/dev/null
