package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/atelier-works/factory/internal/db"
	"github.com/atelier-works/factory/internal/work"
)

// Step runs do until it has succeeded once, and returns that result ever after.
// do may run more than once, so a write to the outside must first look whether
// it has happened. The result must survive a round trip through JSON.
//
// A *work.Stop, or any other error once the tries are spent, becomes a *Failure.
func Step[T any](r *Run, name string, do func(context.Context) (T, error), policy ...Policy) (T, error) {
	return StepAndSave(r, name, do, nil, policy...)
}

// StepAndSave is Step with database writes that commit together with the result.
func StepAndSave[T any](
	r *Run, name string, do func(context.Context) (T, error), save func(context.Context, *db.Tx, T) error, policy ...Policy,
) (T, error) {
	return step[T](r, name, policy, func(ctx context.Context, store storeFunc[T]) error {
		result, err := do(ctx)
		if err != nil {
			return err
		}
		return r.persist(ctx, name, func(ctx context.Context, tx *db.Tx) error {
			if save != nil {
				if err := save(ctx, tx, result); err != nil {
					return err
				}
			}
			return store(ctx, tx, result)
		})
	})
}

// persist commits what a step has done, even though the daemon is stopping or the database
// is restarting. Otherwise it is done again, perhaps on a host that has to pay for it.
func (r *Run) persist(ctx context.Context, step string, store func(context.Context, *db.Tx) error) error {
	// A try is not cut short, since its deadline depends on what it carries.
	ctx, began := context.WithoutCancel(ctx), r.engine.instance.Clock.Now()
	for again := false; ; again = true {
		err := r.Tx(ctx, func(tx *db.Tx) error {
			if again { // the last try may have lost only its answer
				if stored, err := tx.StepIsStored(ctx, r.ID, step); err != nil || stored {
					return err
				}
			}
			return store(ctx, tx)
		})
		if !db.Unavailable(err) || again && r.engine.instance.Clock.Since(began) > lapse {
			return err
		}
		time.Sleep(time.Second / 4)
	}
}

// Commit is a step that is one transaction, and so takes effect exactly once.
func Commit[T any](r *Run, name string, do func(context.Context, *db.Tx) (T, error)) (T, error) {
	return step[T](r, name, nil, func(ctx context.Context, store storeFunc[T]) error {
		return r.Tx(ctx, func(tx *db.Tx) error {
			result, err := do(ctx, tx)
			if err != nil {
				return err
			}
			return store(ctx, tx, result)
		})
	})
}

// Parallel runs one step for each input, named name-1, name-2 and so on, at most
// limit at a time. Each is stored by itself, and one that fails or waits does
// not interrupt the others. The results of those that finished come back even with
// an error, which is a wait while any still waits, and otherwise the first failure.
func Parallel[In, Out any](
	r *Run, name string, inputs []In, limit int,
	do func(ctx context.Context, step string, input In) (Out, error), policy ...Policy,
) ([]Out, error) {
	results, errs := make([]Out, len(inputs)), make([]error, len(inputs))
	var group errgroup.Group
	group.SetLimit(limit)
	for i, input := range inputs {
		step := fmt.Sprintf("%s-%d", name, i+1)
		group.Go(func() error {
			results[i], errs[i] = Step(r, step, func(ctx context.Context) (Out, error) { return do(ctx, step, input) }, policy...)
			return nil
		})
	}
	_ = group.Wait() // the errors are in errs
	if i := slices.IndexFunc(errs, IsWait); i >= 0 {
		return results, errs[i]
	}
	return results, cmp.Or(errs...)
}

// LastResult is what a step of that name last returned for an item, or zero if none has.
func LastResult[T any](ctx context.Context, database *db.DB, itemID int64, step string) (result T, err error) {
	encoded, err := database.LastStepResult(ctx, itemID, step)
	if db.Missing(err) {
		return result, nil
	}
	if err == nil {
		err = json.Unmarshal(encoded, &result)
	}
	return result, err
}

type stepKey struct{}

// StepName names the step that was given ctx. It is empty outside of any.
func StepName(ctx context.Context) string {
	name, _ := ctx.Value(stepKey{}).(string)
	return name
}

type storeFunc[T any] func(context.Context, *db.Tx, T) error

func step[T any](r *Run, name string, policies []Policy, try func(context.Context, storeFunc[T]) error) (T, error) {
	var result T
	stored, err := r.enter(name)
	if err != nil {
		return result, err
	}
	encoded := stored.Result
	if encoded == nil {
		policy := policyOf(policies)
		ctx, cancel := context.WithTimeout(context.WithValue(r.ctx, stepKey{}, name), policy.Timeout)
		defer cancel()
		began := r.engine.instance.Clock.Now()
		store := func(ctx context.Context, tx *db.Tx, value T) (err error) {
			if encoded, err = r.encode(value); err != nil {
				return err
			}
			return tx.SaveStep(ctx, db.SaveStepParams{RunID: r.ID, Name: name, Result: encoded, Took: r.engine.instance.Clock.Since(began)})
		}
		if _, err := guarded(func() (T, error) { return result, try(ctx, store) }); err != nil {
			return result, r.failedTry(name, policy, err)
		}
		r.mu.Lock()
		r.waits = 0
		r.mu.Unlock()
	}
	// The first run reads the stored bytes too, so that it sees what a replay will.
	if err := json.Unmarshal(encoded, &result); err != nil {
		return result, fmt.Errorf("decode the result of step %s: %w", name, err)
	}
	return result, nil
}

// enter returns what is stored under a step's name, or its stored failure.
func (r *Run) enter(name string) (db.FlowStep, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.named[name] {
		return db.FlowStep{}, fmt.Errorf("flow %s uses the step name %q twice", r.row.Flow, name)
	}
	r.named[name] = true
	stored := r.stored[name]
	if stored.Failure == nil {
		return stored, nil
	}
	return stored, decodeFailure(stored.Failure)
}

// failedTry records a try that ended in an error, and returns what follows from it.
func (r *Run) failedTry(name string, policy Policy, err error) error {
	if err = r.classify(err); IsWait(err) {
		return err
	}
	var next error
	txErr := r.Tx(r.ctx, func(tx *db.Tx) error {
		tries, countErr := tx.CountStepTry(r.ctx, r.ID, name)
		if countErr != nil {
			return countErr
		}
		if stop, known := errors.AsType[*work.Stop](err); (!known || stop.AfterTries) && tries < policy.Tries {
			r.Log.Warn("A step will be tried again", "step", name, "error", err)
			next = &Wait{For: time.Duration(tries*tries) * time.Second, Reason: "another try of " + name}
			return nil
		}
		encoded, encodeErr := r.encode(policy.apply(r.failure(name, err)))
		if encodeErr != nil {
			return encodeErr
		}
		next = decodeFailure(encoded)
		return tx.SaveStep(r.ctx, db.SaveStepParams{RunID: r.ID, Name: name, Failure: encoded})
	})
	if txErr != nil {
		return r.classify(txErr)
	}
	return next
}

func (r *Run) encode(value any) ([]byte, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("encode a step's result: %w", err)
	}
	return []byte(r.engine.db.Storable(string(encoded))), nil
}

func decodeFailure(encoded []byte) error {
	var failure Failure
	if err := json.Unmarshal(encoded, &failure); err != nil {
		return fmt.Errorf("decode a stored failure: %w", err)
	}
	return &failure
}
