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

# Prints a workflow file that the push brings to $ref and that no branch has.
new_workflow() {
	git ls-tree -r "$new" .github/workflows | while read -r _ _ blob path; do
		git for-each-ref --format="%(objectname):$path" refs/heads | git cat-file --batch-check | grep -q "^$blob " || echo "$path"
	done | head -n 1
}

while read -r old new ref; do
	if [ -n "$NO_WORKFLOWS" ] && exists "$new" && file=$(new_workflow) && [ -n "$file" ]; then
		echo "ng $ref refusing to allow a Personal Access Token to create or update workflow \`$file\` without \`workflow\` scope"
	elif ! exists "$old" && matches "$ref" "$NO_CREATION"; then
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
