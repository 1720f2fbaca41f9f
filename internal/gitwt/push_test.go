package gitwt

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// beforePush runs a script in the remote between the look and the push.
func (o *origin) beforePush(script string) {
	o.on(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Get("service") == "git-receive-pack" {
			o.sh(o.bare, script)
		}
		return false
	})
}

func TestPush(t *testing.T) {
	t.Parallel()
	o, ctx := newOrigin(t), t.Context()
	older := o.push("main", files{"a": "0"})
	tree, start := o.start(files{"a": "1"})
	sha := o.commit(tree, files{"a": "2"}, start).SHA
	push := func(branch, start string) error { return o.store.Push(ctx, o.remote, sha, branch, start) }
	at := func(branch, want string) {
		t.Helper()
		equal(t, branch, o.git(o.bare, "rev-parse", branch), want)
	}

	o.is(push("main", start), ErrDefaultBranch)
	at("main", start)
	o.is(push("deleted", start), ErrMoved)

	o.ok(push("work", ""))
	o.ok(push("work", ""))
	at("work", sha)
	sibling := o.commit(tree, files{"a": "3"}, start).SHA
	o.is(o.store.Push(ctx, o.remote, sibling, "work", sha), ErrNotDescendant)
	o.is(o.store.Push(ctx, o.remote, sibling, "work", ""), ErrMoved)
	at("work", sha)

	o.git(o.clone, "pull", "-q", "../repo.git", "work")
	built := o.push("work", files{"b": "a person builds on it"})
	o.ok(push("work", start))
	at("work", built)

	o.git(o.bare, "branch", "-f", "work", older)
	o.is(push("work", start), ErrMoved)
	at("work", older)

	o.git(o.bare, "branch", "-f", "work", start)
	o.beforePush("git branch -f work " + older)
	o.is(push("work", start), ErrMoved)
	at("work", older)

	o.beforePush("git branch new " + older)
	o.is(push("new", ""), ErrMoved)
	at("new", older)

	o.intercept.Store(nil)
	o.ok(push("work", older))
	at("work", sha)
}

func TestARefusalIsReadFromTheReportOfTheRef(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reason, stderr string
		want           error
	}{
		{"push declined due to email privacy restrictions", "", ErrPrivateEmail},
		{"pre-receive hook declined", "remote: error: GH001: Large files detected.", ErrRules},
	} {
		report := "!\tabc:refs/heads/work\t[remote rejected] (" + c.reason + ")\nDone\n"
		if err := classifyPush(report, &gitError{stderr: c.stderr}); !errors.Is(err, c.want) {
			t.Errorf("error = %v, want %v", err, c.want)
		}
	}
}

func TestPushRefusals(t *testing.T) {
	t.Parallel()
	o := newOrigin(t)
	tree, start := o.start(files{"a": "1"})
	sha := o.commit(tree, files{"a": "2"}, start).SHA
	push := func() error { return o.store.Push(t.Context(), o.remote, sha, "work", "") }
	declining := func(message string) error {
		o.write(o.bare, files{"hooks/pre-receive": "#!/bin/sh\necho '" + message + "'; exit 1"})
		o.ok(os.Chmod(filepath.Join(o.bare, "hooks/pre-receive"), 0o755))
		return push()
	}

	err := declining("refusing to allow a GitHub App to create or update workflow `.github/workflows/my ci.yml` without `workflows` permission")
	if refused, ok := errors.AsType[*WorkflowError](err); !ok || refused.File != ".github/workflows/my ci.yml" {
		t.Errorf("error = %v, want a WorkflowError that names the file", err)
	}
	err = declining("Unable to determine if workflow can be created or updated due to timeout; `workflows` scope may be required.")
	if refused, ok := errors.AsType[*WorkflowError](err); !ok || refused.File != "" {
		t.Errorf("error = %v, want a WorkflowError that names no file", err)
	}
	o.is(declining("error: GH013: Repository rule violations found. GITHUB PUSH PROTECTION - Push cannot contain secrets"), ErrSecret)
	o.is(declining("error: GH007: Your push would publish a private email address."), ErrPrivateEmail)
	err = declining("error: GH013: Repository rule violations found. Commits must have verified signatures.")
	if !errors.Is(err, ErrRules) || !strings.Contains(err.Error(), "verified signatures") {
		t.Errorf("error = %v, want ErrRules with the rule", err)
	}
	for _, race := range []string{"reference already exists", "is at 1111 but expected 2222", "Unable to create work.lock: File exists."} {
		o.is(declining("error: cannot lock ref refs/heads/work: "+race), ErrUnavailable)
	}

	for _, c := range []struct {
		status int
		text   string
		want   error
	}{
		{403, "This repository was archived so it is read-only.", ErrArchived},
		{403, "Permission to o/r.git denied to factory.", ErrAccess},
		{503, "Try later.", ErrUnavailable},
	} {
		o.on(func(w http.ResponseWriter, r *http.Request) bool {
			if r.URL.Query().Get("service") != "git-receive-pack" {
				return false
			}
			http.Error(w, c.text, c.status)
			return true
		})
		o.is(push(), c.want)
	}
}
