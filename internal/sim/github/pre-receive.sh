#!/bin/sh
# Refuses a push as GitHub would. The verdict goes to the file $VERDICT: "ng"
# lines for git's report, and other lines for the person pushing.
set -f

matches() {
	for pattern in $2; do
		case "$1" in refs/heads/$pattern) return 0 ;; esac
	done
	return 1
}

exists() {
	case "$1" in *[!0]*) return 0 ;; esac
	return 1
}

violation() {
	echo "error: GH013: Repository rule violations found for $ref."
	echo "- $1"
	echo "ng $ref push declined due to repository rule violations"
}

while read -r old new ref; do
	if ! exists "$old" && matches "$ref" "$NO_CREATION"; then
		violation "Cannot create ref due to creations being restricted."
	elif exists "$old" && matches "$ref" "$PULL_REQUEST"; then
		violation "Changes must be made through a pull request."
	elif exists "$new" && matches "$ref" "$SIGNATURES"; then
		violation "Commits must have verified signatures."
	elif exists "$old" && matches "$ref" "$NO_FORCE_PUSH" && ! git merge-base --is-ancestor "$old" "$new"; then
		violation "Cannot force-push to this branch"
	fi
done >"$VERDICT"

[ ! -s "$VERDICT" ]
