#!/usr/bin/env bash
# Prints the annotations, and writes the job summary and the pull request's comment.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/github.sh"

report() {
    if [[ -n $ACCEPTED ]]; then
        printf '> [!WARNING]\n> %s\n\n' \
            "The label \`$LABEL\` is set, so this run is judged by the branch's own snapshots and settings, not by its base's."
    fi
    if [[ ! -s $REPORT_DIR/report.md ]]; then
        printf "## ❌ evalgate: no report\n\nThe command ended before it had judged its suites. See the job's log.\n"
        return
    fi
    if [[ $RUN_OUTCOME != success ]] && ! jq --exit-status 'any(.suites[]; .passed == false)' "$REPORT_DIR/report.json" >/dev/null; then
        printf '> [!CAUTION]\n> %s\n\n' "The command failed, though no suite below did. Some may not have run: see the job's log."
    fi
    cat "$REPORT_DIR/report.md"
    if [[ -z $ARTEFACT_URL ]]; then
        printf '\n%s\n' "The reports were not uploaded. To keep them, upload the folder in this step's output \`report-dir\`."
        return
    fi
    printf '\n%s\n' "[Download the reports]($ARTEFACT_URL) for plots and every case, in \`report.html\`."
    local proposals=("$REPORT_DIR"/proposals/*) folder=target/evalgate-$GITHUB_RUN_ID
    if jq --exit-status 'any(.suites[]; .cassette.exported)' "$REPORT_DIR/report.json" >/dev/null; then
        printf '\n%s\n' "To keep what this run recorded, check out the branch, run this, and commit the cassettes and snapshots:"
    elif [[ -e ${proposals[0]} ]]; then
        printf '\n%s\n' "To make this run the baseline, check out the branch, run this, and commit the snapshots:"
    else
        return 0
    fi
    printf '\n~~~sh\ngh run download %s --name %q --dir %s\nevalgate accept --from %s\n~~~\n' \
        "$GITHUB_RUN_ID" "$NAME" "$folder" "$folder"
}

# earlier_comment NUMBER: the id of this action's comment, if it has one. A person may quote the marker.
earlier_comment() {
    local page comments id
    for ((page = 1; ; page++)); do
        comments=$(api GET "issues/$1/comments?per_page=100&page=$page") || return
        id=$(jq --arg marker "$marker" \
            'first(.[] | select(.user.type == "Bot" and (.body | startswith($marker))) | .id)' <<<"$comments")
        if [[ -n $id || $(jq length <<<"$comments") -lt 100 ]]; then
            echo "$id"
            return
        fi
    done
}

# comment NUMBER
comment() {
    local id body=$RUNNER_TEMP/evalgate-comment.json
    { echo "$marker" && report; } | jq --raw-input --slurp '{body: .}' >"$body" || return
    id=$(earlier_comment "$1") || return
    if [[ -n $id ]]; then
        api PATCH "issues/comments/$id" --data-binary "@$body"
    else
        api POST "issues/$1/comments" --data-binary "@$body"
    fi >/dev/null
}

[[ ! -f $REPORT_DIR/annotations.txt ]] || cat "$REPORT_DIR/annotations.txt"
report >>"$GITHUB_STEP_SUMMARY"

marker="<!-- evalgate: $NAME -->"
number=$(event .pull_request.number)
if [[ $COMMENT == true && -n $number ]] && ! comment "$number"; then
    annotate notice "Could not comment, so see the job summary. It takes \`pull-requests: write\`, which a fork never has."
fi
