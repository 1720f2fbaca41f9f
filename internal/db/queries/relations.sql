-- name: GetBlockage :one
SELECT * FROM item_blockages WHERE item_id = $1;

-- name: SaveBlockage :exec
INSERT INTO item_blockages (item_id, blockage) VALUES ($1, $2) ON CONFLICT (item_id) DO UPDATE SET blockage = excluded.blockage;

-- name: DropBlockage :exec
DELETE FROM item_blockages WHERE item_id = $1;

-- name: OverruleBlockage :execrows
UPDATE item_blockages SET overruled = true WHERE item_id = $1 AND NOT overruled;

-- name: AnyAwaited :one
-- Whether an item waits for one of these issues to be closed.
SELECT EXISTS (
    SELECT FROM item_blockages b
    JOIN work_items w ON w.id = b.item_id AND w.status = 'picked'
    JOIN repositories r ON r.id = @repo_id::bigint
    CROSS JOIN LATERAL jsonb_array_elements(b.blockage -> 'open') AS blocker
    WHERE lower(blocker ->> 'repo') = lower(r.name) AND (blocker ->> 'number')::int = ANY (@numbers::int[])
);

-- name: SavePart :exec
-- If the issue that is split is itself a part, the new part also belongs to the issues above it.
INSERT INTO issue_parts (repo_id, number, whole_number)
SELECT @repo_id::bigint, @number::int, @whole_number::int
UNION
SELECT p.repo_id, @number::int, p.whole_number FROM issue_parts p WHERE p.repo_id = @repo_id::bigint AND p.number = @whole_number::int
ON CONFLICT DO NOTHING;
