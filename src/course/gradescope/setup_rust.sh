
export PATH=$HOME/.cargo/bin:$PATH
command -v cc || { apt-get update && apt-get install -y build-essential; }
command -v cargo || curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --profile minimal
# This also builds the dependencies, once for all students.
./samekey new trial/rust --lang rust
./samekey grade trial/rust --rubric rubric.toml --fail-under 0 >/dev/null
