-- name: PackedPatchOfCommit :one
SELECT patch FROM item_commits WHERE item_id = $1 AND sha = $2;

-- name: ListImageSources :many
SELECT name, unnest(urls)::text AS url FROM item_images WHERE item_id = $1;
