#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}/source"
export DEBIAN_FRONTEND=noninteractive SAMEKEY_CACHE=$PWD/cache

command -v python3 || { apt-get update && apt-get install -y python3; }
umask 022
chmod +x samekey
chmod go+rx . ..
rm -rf trial
# A grader that cannot run should fail here, and not on the first student.
private=()
[ ! -d mutants ] || private=(--mutants mutants)
./samekey new trial/python --lang python --rubric rubric.toml
./samekey grade trial/python --rubric rubric.toml "${private[@]}" --fail-under 0 >/dev/null
