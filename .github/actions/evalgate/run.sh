#!/usr/bin/env bash
# Runs the user's command, and fails if it does or if it ran no suite.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/github.sh"

if [[ -n $GATE_ACCEPTED ]]; then
    unset EVALGATE_AGAINST
elif [[ -n $GATE_BASE ]]; then
    export EVALGATE_AGAINST=$GATE_BASE
    [[ -z $GATE_APPROVED ]] || export EVALGATE_APPROVE=$GATE_APPROVED
fi

bash -e -o pipefail -c "$GATE_COMMAND"

if [[ ! -s $EVALGATE_REPORT_DIR/report.md ]]; then
    annotate error "The command passed without running a suite. Check \`command\` and \`working-directory\`."
    exit 1
fi
