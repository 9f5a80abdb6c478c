#!/usr/bin/env bash
# Makes the report folder, and finds the commit to compare against, and the suites that labels approve.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/github.sh"

output() {
    printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# labels [BRANCH]: as a JSON list, the labels of this pull request, or of the one in a branch of the merge queue.
labels() {
    local request
    if [[ ! ${1:-} =~ /pr-([0-9]+)-[0-9a-f]+$ ]]; then
        request=$(jq .pull_request "$GITHUB_EVENT_PATH")
    elif ! request=$(api GET "pulls/${BASH_REMATCH[1]}"); then
        annotate warning "Could not read the labels, so the base still applies. Give the job \`pull-requests: read\`." >&2
        request=null
    fi
    jq --compact-output '[.labels[]?.name]' <<<"$request"
}

# accepts_all LABELS
accepts_all() {
    jq --exit-status 'any(ascii_downcase == (env.LABEL | ascii_downcase))' <<<"$1" >/dev/null
}

# A queue may merge entries that failed, if the last one passes. So an entry is judged against the
# target branch, and the approvals of the entries ahead of it apply too.
follow_the_queue() {
    local target branches ahead theirs
    target=$(event .merge_group.base_ref)
    if ! branches=$(git ls-remote origin "$target" "refs/heads/gh-readonly-queue/${target#refs/heads/}/*"); then
        annotate error "Could not list the branches of the merge queue. Keep the checkout's credentials."
        exit 1
    fi
    # An entry's branch ends in the commit that it was put on.
    while ahead=$(grep --max-count=1 --extended-regexp "^$base.*/pr-[0-9]+-[0-9a-f]+$" <<<"$branches"); do
        theirs=$(labels "$ahead")
        # All that is in that entry has been waived, so it is the base.
        if accepts_all "$theirs"; then return; fi
        labels=$(jq --compact-output --slurp add <<<"$labels $theirs")
        branches=$(grep --invert-match --line-regexp --fixed-strings "$ahead" <<<"$branches")
        base=${ahead##*-}
    done
    base=$(awk -v target="$target" '$2 == target { print $1 }' <<<"$branches")
    if [[ -z $base ]]; then
        annotate error "The remote \`origin\` has no branch $target to compare with. Check out the repository that the queue is in."
        exit 1
    fi
}

# On Windows the folder comes with `\`, which a glob would take for an escape.
output report-dir "$(mktemp -d "${RUNNER_TEMP//\\//}/evalgate.XXXXXX")"

base=$(event '.merge_group.base_sha // .pull_request.base.sha')
[[ -n $base ]] || exit 0

queue_branch=$(event .merge_group.head_ref)
labels=$(labels "$queue_branch")
if accepts_all "$labels"; then
    annotate warning "The label \`$LABEL\` is set, so this run is judged by the branch's own snapshots and settings, not by its base's."
    output accepted true
    exit 0
fi

if ! said=$(LC_ALL=C git rev-parse --verify HEAD 2>&1); then
    if [[ $said == *"not a git repository"* ]]; then
        annotate error "There is no git checkout here. Run actions/checkout first."
    else
        annotate error "git cannot read the checkout: ${said//[$'\r\n\t']/ }"
    fi
    exit 1
fi

[[ -z $queue_branch ]] || follow_the_queue

# A label like `evalgate-accept:faq` approves one suite.
output approved "$(jq --raw-output '(env.LABEL + ":" | ascii_downcase) as $start
    | map(select(ascii_downcase | startswith($start)) | .[($start | length):]) | join(",") | gsub("[\\r\\n]"; " ")' <<<"$labels")"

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
# Inside an argument a failure would go unnoticed, and an empty base turns the comparison off.
base=$(git rev-parse --verify --short=12 "$base")
output base "$base"
