-- name: GetCourse :one
SELECT course FROM item_courses WHERE item_id = $1;

-- name: SaveCourse :exec
WITH marked AS (UPDATE work_items w SET step = @step WHERE w.id = @item_id)
INSERT INTO item_courses (item_id, course) VALUES (@item_id, @course) ON CONFLICT (item_id) DO UPDATE SET course = excluded.course;

-- name: DropCheckpoint :exec
DELETE FROM item_checkpoints WHERE item_id = $1;

-- name: SaveCheckpoint :exec
INSERT INTO item_checkpoints (item_id, attempt, base_sha, sha, bundle, patch, progress, verdict)
SELECT c.item_id, c.attempt, c.base_sha, c.sha, c.bundle, c.patch, c.progress, c.verdict FROM item_commits c WHERE c.item_id = $1;

-- name: DropCommit :exec
DELETE FROM item_commits WHERE item_id = $1;

-- name: RestoreCheckpoint :exec
INSERT INTO item_commits (item_id, attempt, base_sha, sha, bundle, patch, progress, verdict)
SELECT c.item_id, c.attempt, c.base_sha, c.sha, c.bundle, c.patch, c.progress, c.verdict FROM item_checkpoints c WHERE c.item_id = $1;
