package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/view"
	"github.com/atelier-works/factory/internal/work"
)

func (a *API) getDiff(r *request, _ none) (view.Diff, error) {
	return storedWork(a, r, func(ctx context.Context, it work.Item) (view.Diff, error) {
		diff, err := a.View.Diff(ctx, it.ID)
		if err == nil {
			diff.LaterEdits, err = a.View.LaterEdits(ctx, it)
		}
		return diff, err
	})
}

func (a *API) getCheckout(r *request, _ none) (view.Checkout, error) {
	return storedWork(a, r, func(ctx context.Context, it work.Item) (view.Checkout, error) {
		return a.View.Checkout(ctx, it, a.Config().GitHub.URL)
	})
}

// storedWork reads the work of the item in the path, and tells an item without any from one that does not exist.
func storedWork[Out any](a *API, r *request, read func(context.Context, work.Item) (Out, error)) (Out, error) {
	return byID(r, "item", func(id int64) (out Out, err error) {
		if err := a.View.AwaitEdits(r.Context(), id); err != nil {
			return out, err
		}
		it, err := a.View.DB.Item(r.Context(), id)
		if err != nil {
			return out, err
		}
		if out, err = read(r.Context(), it); db.Missing(err) {
			err = &problem{http.StatusNotFound, "no_work", fmt.Sprintf("item %d has no stored work", id)}
		}
		return out, err
	})
}
