-- name: BeginBaseline :exec
INSERT INTO item_baselines (item_id, worker) VALUES ($1, $2)
ON CONFLICT (item_id) DO UPDATE SET verdict = NULL, worker = excluded.worker;

-- name: SaveBaseline :exec
INSERT INTO item_baselines (item_id, verdict, worker) VALUES ($1, $2, '')
ON CONFLICT (item_id) DO UPDATE SET verdict = excluded.verdict;

-- name: GetBaseline :one
SELECT verdict FROM item_baselines WHERE item_id = $1;

-- name: AdoptBaselines :many
-- It takes the unfinished baselines that are still wanted, if they belong to this instance or to one that is gone.
UPDATE item_baselines b SET worker = @worker FROM work_items w
WHERE b.verdict IS NULL AND w.id = b.item_id AND w.status IN ('requirements_generating', 'awaiting_approval')
    AND (b.worker = @worker OR NOT EXISTS (SELECT FROM instances i WHERE i.id = b.worker))
RETURNING b.item_id;

-- name: SaveVerdict :exec
UPDATE item_commits SET progress = $2, verdict = $3 WHERE item_id = $1;

-- name: GetVerdict :one
SELECT verdict FROM item_commits WHERE item_id = $1;

-- name: VerdictOnHead :one
-- Of a commit that factory made for a pull request.
SELECT c.verdict FROM work_items w JOIN item_commits c ON c.item_id = w.id
WHERE w.repo_id = @repo_id::bigint AND (w.number = @number OR w.pr_number = @number AND w.pr_number <> 0) AND c.sha = @sha
LIMIT 1;
