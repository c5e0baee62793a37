#!/usr/bin/env bash
cd "${AUTOGRADER:-/autograder}" || exit
export PATH=$HOME/.cargo/bin:$PATH SAMEKEY_CACHE=$PWD/source/cache

mkdir -p results
# Written first, so that there is a result whatever happens.
cat >results/results.json <<'JSON'
{"score": 0, "output_format": "text", "output": "The grader did not finish, so this is not your mark. Tell your instructor."}
JSON
private=()
[ ! -d source/mutants ] || private=(--mutants source/mutants)
timeout 570 source/samekey grade submission --rubric source/rubric.toml "${private[@]}" --fail-under 0 \
    --format gradescope >results/finished.json && mv results/finished.json results/results.json
exit 0
