// Package migrations holds the schema, as goose migrations. A released
// migration never changes; a new one follows it.
package migrations

import "embed"

// Files are the migrations, named NNN_topic.sql.
//
//go:embed *.sql
var Files embed.FS
