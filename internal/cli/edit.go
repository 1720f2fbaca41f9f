package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/atelier-works/factory/internal/api"
	"github.com/atelier-works/factory/internal/api/client"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

// approveEdited opens a draft in the person's editor, and approves what they save. If that fails, their file stays.
func approveEdited(ctx context.Context, c client.Client, path string, body api.Approve) (view.Approval, error) {
	request, err := client.Get[view.Approval](ctx, c, path, nil)
	switch {
	case err != nil:
		return request, err
	case request.Draft == nil:
		return request, usage(fmt.Errorf("--edit: approval %d is about no draft; use --note instead", request.ID))
	case request.Status != work.RequestPending:
		return request, fmt.Errorf("approval %d is %s, so its draft can no longer be edited", request.ID, request.Status)
	}
	file, err := os.CreateTemp("", fmt.Sprintf("factory-draft-%d-*.md", request.ID))
	if err != nil {
		return request, err
	}
	_, err = file.WriteString(draftFile(*request.Draft))
	if err := errors.Join(err, file.Close()); err != nil {
		return request, err
	}
	saved, err := edit(ctx, file.Name())
	if err == nil && strings.TrimSpace(saved) == "" {
		return request, errors.Join(errors.New("the file is empty, so nothing was approved"), os.Remove(file.Name()))
	}
	var correction work.Correction
	if err == nil {
		correction, err = readDraftFile(saved, *request.Draft)
	}
	if err == nil {
		body.Draft, body.Digest = &correction, cmp.Or(body.Digest, request.Digest)
		request, err = client.Post[view.Approval](ctx, c, path+"/approve", body)
	}
	if err != nil {
		return request, fmt.Errorf("%w\nYour text is kept in %s", err, file.Name())
	}
	return request, os.Remove(file.Name())
}

// edit returns a file as the person's editor leaves it. As in git, the editor's name may have arguments.
func edit(ctx context.Context, path string) (string, error) {
	name := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi")
	editor := exec.CommandContext(ctx, "/bin/sh", "-c", name+` "$1"`, "sh", path)
	editor.Stdin, editor.Stdout, editor.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := editor.Run(); err != nil {
		return "", fmt.Errorf("the editor %s ended with %w, so nothing was approved; set EDITOR to use another", name, err)
	}
	saved, err := os.ReadFile(path)
	return string(saved), err
}
