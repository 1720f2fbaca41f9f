-- name: GetImagePin :one
SELECT name, digest, retries FROM image_pins WHERE item_id = $1;

-- name: SaveImagePin :one
-- Of two steps that have looked up one name at once, the first decides.
INSERT INTO image_pins AS pin (item_id, name, digest, retries) VALUES ($1, $2, $3, $4)
ON CONFLICT (item_id) DO UPDATE SET name = excluded.name, retries = excluded.retries,
    digest = CASE WHEN (pin.name, pin.retries) = (excluded.name, excluded.retries) THEN pin.digest ELSE excluded.digest END
RETURNING digest;

-- name: DeleteImagePin :exec
DELETE FROM image_pins WHERE item_id = $1;
