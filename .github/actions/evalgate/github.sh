# shellcheck shell=bash
# What the steps need of GitHub.

# event FILTER: a part of the event that started the workflow, or nothing.
event() {
    jq --raw-output "$1 // empty" "$GITHUB_EVENT_PATH"
}

# annotate LEVEL MESSAGE
annotate() {
    printf '::%s title=evalgate::%s\n' "$1" "${2//%/%25}"
}

# api METHOD PATH [CURL-OPTION...]: a call about this repository. The token stays off the command line.
api() {
    curl --fail --silent --show-error --max-time 60 --request "$1" --header @- \
        --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' \
        "${@:3}" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/$2" <<<"Authorization: Bearer $TOKEN"
}
