package api

import (
	"context"
	"io"
	"net/http"
	"time"
)

const (
	backupType     = "application/octet-stream"
	backupDeadline = time.Hour
)

func (a *API) backupRoutes() {
	stream(a, http.MethodGet, "/backup", "Download a backup of the database", backupType, a.getBackup)
}

func (a *API) getBackup(w http.ResponseWriter, r *request) error {
	ctx, cancel := context.WithTimeout(r.Context(), backupDeadline)
	defer cancel()
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(backupDeadline))
	w.Header().Set("Content-Type", backupType)
	w.Header().Set("Cache-Control", "no-store")
	body := &watchedWriter{Writer: w}
	err := a.Backup(ctx, body)
	if err != nil && body.written {
		a.Log.Warn("A backup was cut short", "error", err)
		panic(http.ErrAbortHandler) // the only way to tell a client that has had its 200
	}
	return err
}

type watchedWriter struct {
	io.Writer
	written bool
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	w.written = true
	return w.Writer.Write(data)
}
