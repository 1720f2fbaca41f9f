package db

import (
	"context"
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/atelier-works/factory/internal/secret"
)

// storable passes every text argument through Storable, so that no caller has to remember to.
type storable struct {
	conn   DBTX
	masker *secret.Masker
}

func (s storable) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return s.conn.Exec(ctx, sql, s.clean(args)...)
}

func (s storable) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return s.conn.Query(ctx, sql, s.clean(args)...)
}

func (s storable) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return s.conn.QueryRow(ctx, sql, s.clean(args)...)
}

func (s storable) clean(args []any) []any {
	for i, arg := range args {
		switch value := arg.(type) {
		case string:
			args[i] = storableText(s.masker, value)
		case json.RawMessage:
			args[i] = json.RawMessage(storableText(s.masker, string(value)))
		case []string:
			cleaned := make([]string, len(value))
			for j, text := range value {
				cleaned[j] = storableText(s.masker, text)
			}
			args[i] = cleaned
		default:
			if !isDocument(value) {
				continue
			}
			if encoded, err := json.Marshal(value); err == nil {
				args[i] = json.RawMessage(storableText(s.masker, string(encoded)))
			}
		}
	}
	return args
}

// isDocument reports whether an argument is one of factory's own structs, which are stored as JSON.
func isDocument(arg any) bool {
	value := reflect.Indirect(reflect.ValueOf(arg))
	return value.Kind() == reflect.Struct && path.Dir(value.Type().PkgPath()) == path.Dir(reflect.TypeFor[storable]().PkgPath())
}

// Storable returns text as a column would hold it: without secrets, and without
// the NUL and invalid UTF-8 that PostgreSQL refuses.
func (d *DB) Storable(text string) string { return storableText(d.masker, text) }

func storableText(masker *secret.Masker, text string) string {
	return masker.Mask(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD"))
}
