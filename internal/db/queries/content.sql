-- name: PatchOfCommit :one
SELECT patch FROM item_commits WHERE item_id = $1 AND sha = $2;
