#!/usr/bin/env bash
# Makes the report folder, and finds the commit to compare against, and the suites that labels approve.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/github.sh"

output() {
    printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# The pull request, as JSON. The event of a merge queue names it only in the branch.
pull_request() {
    if [[ $(event .merge_group.head_ref) =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
        api GET "pulls/${BASH_REMATCH[1]}"
    else
        jq .pull_request "$GITHUB_EVENT_PATH"
    fi
}

# The names of its labels, as a JSON list.
labels() {
    local request
    if ! request=$(pull_request); then
        annotate warning "Could not read the labels, so the base still applies. Give the job \`pull-requests: read\`." >&2
        request=null
    fi
    jq --compact-output '[.labels[]?.name]' <<<"$request"
}

# On Windows the folder comes with `\`, which a glob would take for an escape.
output report-dir "$(mktemp -d "${RUNNER_TEMP//\\//}/evalgate.XXXXXX")"

base=$(event '.merge_group.base_sha // .pull_request.base.sha')
[[ -n $base ]] || exit 0

labels=$(labels)
if jq --exit-status 'any(ascii_downcase == (env.LABEL | ascii_downcase))' <<<"$labels" >/dev/null; then
    annotate warning "The label \`$LABEL\` is set, so this run is judged by the branch's own snapshots and settings, not by its base's."
    output accepted true
    exit 0
fi

# A label like `evalgate-accept:faq` approves one suite.
output approved "$(jq --raw-output '(env.LABEL + ":" | ascii_downcase) as $start
    | map(select(ascii_downcase | startswith($start)) | .[($start | length):]) | join(",") | gsub("[\\r\\n]"; " ")' <<<"$labels")"

if ! said=$(LC_ALL=C git rev-parse --verify HEAD 2>&1); then
    if [[ $said == *"not a git repository"* ]]; then
        annotate error "There is no git checkout here. Run actions/checkout first."
    else
        annotate error "git cannot read the checkout: ${said//[$'\r\n\t']/ }"
    fi
    exit 1
fi

# The event's base can be older than the one that GitHub merged the pull request into. A shallow clone
# hides a commit's parents from everything but cat-file.
read -r first second _ <<<"$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
if [[ -n $second && $second == "$(event .pull_request.head.sha)" ]]; then
    base=$first
fi

if ! git cat-file -e "$base^{commit}" 2>/dev/null; then
    fetch=(git fetch --quiet --no-tags --no-recurse-submodules)
    # A depth would make a full clone shallow.
    [[ $(git rev-parse --is-shallow-repository) == false ]] || fetch+=(--depth=1)
    if ! "${fetch[@]}" origin "$base"; then
        annotate error "Could not fetch the base, $base. Check out with \`fetch-depth: 0\`, or keep the checkout's credentials."
        exit 1
    fi
fi
output base "$(git rev-parse --short=12 "$base")"
