#!/bin/sh
# Builds, verifies and times everything beside the baselines, on the GPUs if there are any. It goes on past a failed
# step, and ends with the number of them. Usage: bench/all.sh [FOLDER for the logs]
#
# With NO_BUILD=1 it uses build/cogens, build/oldl_plain and build/artas_plain as they were built elsewhere.
set -u
cd "$(dirname "$0")/.." || exit 1
logs=${1:-build/bench}
mkdir -p "$logs"
failures=0

step() {
  name=$1
  shift
  printf '\n== %s\n' "$name"
  "$@" >"$logs/$name.log" 2>&1 || { failures=$((failures + 1)); echo "FAILED" >>"$logs/$name.log"; }
  tail -n 60 "$logs/$name.log"
}

python=python3
tables="overheads sizes"
if [ -z "${NO_BUILD:-}" ]; then
  scripts/install-packages time
  make python && cmake --build build --target hand-written || exit 1
  python=build/venv/bin/python
  tables="$tables interfaces"
fi
backend=cpu
build/cogens run operant --agents 1 --backend gpu >/dev/null 2>&1 && backend=gpu

step verify build/cogens verify
step bench build/cogens bench
step baselines python3 bench/run.py --json "$logs/baselines.json"  # the python3 that may have JAX
step own-learners python3 bench/own_learners.py --backend $backend --python $python
step survey python3 bench/survey.py --backend $backend
# shellcheck disable=SC2086  # a list of words
step studies $python bench/studies.py --backend $backend --tables $tables

if [ $backend = gpu ]; then
  for tool in memcheck racecheck; do
    for study in oldl artas sequential-dl; do
      step "$tool-$study" compute-sanitizer --tool $tool --error-exitcode 1 \
        build/cogens run $study --backend gpu --agents 70 --set 'sweep.seed=[1, 2]'
    done
  done
  # Each long kernel's distance from the limit on issuing instructions.
  for study in throughput proof oldl operant sequential-dl batch-dl artas; do
    step "ncu-$study" ncu --clock-control none --kernel-name 'regex:run_agents|run_preludes' --launch-count 12 --print-summary per-kernel \
      --metrics sm__inst_issued.avg.pct_of_peak_sustained_active,smsp__thread_inst_executed_per_inst_executed.ratio \
      build/cogens run $study --backend gpu --agents 1e6
  done
elif [ -z "${NO_BUILD:-}" ] && cmake --build build --target cogens_ptxrun >/dev/null 2>&1; then
  step gpu-counts build/cogens-ptxrun bench
fi
if command -v cuobjdump >/dev/null && cuobjdump -lelf build/cogens 2>/dev/null | grep -q sm_90; then
  step machine-code python3 bench/machine_code.py
fi
printf '\n%s steps failed; the logs are in %s\n' $failures "$logs"
[ $failures = 0 ]
