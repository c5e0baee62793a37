#!/usr/bin/env bash
cd "${AUTOGRADER:-/autograder}" || exit
export PATH=$HOME/.cargo/bin:$PATH SAMEKEY_CACHE=$PWD/source/cache
[ ! -d source/rustup ] || export RUSTUP_HOME=$PWD/source/rustup

# Where the kernel has no Landlock, answers run as another user, whom these modes keep out.
umask 022
mkdir -p results
chmod -R go-rwx results source/rubric.toml
# Written first, so that there is a result whatever happens.
cat >results/results.json <<'JSON'
{"score": 0, "output_format": "text", "output": "The grader did not finish, so this is not your mark. Tell your instructor."}
JSON
[ ! -d source/checks ] || chmod -R go-rwx source/checks
[ ! -d source/lab ] || chmod -R go-rwx source/lab
private=()
[ ! -d source/mutants ] || { chmod -R go-rwx source/mutants; private=(--mutants source/mutants); }
timeout --kill-after 10 @SECONDS@ source/samekey grade submission --rubric source/rubric.toml "${private[@]}" \
    --fail-under 0 --interim results/results.json --format gradescope >results/finished.json
# A mark that is not final comes with exit status 2, and its report says why.
[ ! -s results/finished.json ] || mv results/finished.json results/results.json
exit 0
