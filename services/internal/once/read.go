package once

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/apierr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// secondReadAfter separates the two reads that it takes to forget an object. One alone may be stale,
// or a gateway's, and an object that leaves state on its word is orphaned and then made again.
const secondReadAfter = time.Second

var errConfirmed = errors.New("confirmed")

// Confirmed marks a "not found" with which a complete listing agrees, so that it needs no second read.
func Confirmed(notFound error) error { return tagged{notFound, errConfirmed} }

// Read waits out passing trouble, and returns a "not found" only if it has two witnesses.
func Read[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	found, err := wait.Retry(ctx, read)
	if !apierr.IsNotFound(err) || errors.Is(err, errConfirmed) {
		return found, err
	}
	return ReadAgain(ctx, read)
}

// ReadAgain is the second witness to a read that said "gone" or "disabled already".
func ReadAgain[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	if err := wait.Sleep(ctx, secondReadAfter); err != nil {
		var none T
		return none, err
	}
	return wait.Retry(ctx, read)
}

// Recheck is the second witness to a read that showed the object, but not as expected. A "not found"
// would then be a first witness, and gets a second of its own.
func Recheck[T any](ctx context.Context, read func(context.Context) (T, error)) (T, error) {
	return ReadAgain(ctx, func(ctx context.Context) (T, error) { return Read(ctx, read) })
}

// RecheckAhead is the second witness to a read that shows part of a planned change as made. Either read may be the
// stale one, and to send a value that is there already does no harm, so the first stands if the second is ahead of it.
func RecheckAhead[T any](ctx context.Context, first T, read func(context.Context) (T, error), isAhead func(a, b T) bool) (T, error) {
	second, err := Recheck(ctx, read)
	if err == nil && isAhead(second, first) {
		return first, nil
	}
	return second, err
}

// AskTwice lets a check that reads once say no only if it does so again a moment later.
func AskTwice(check func(context.Context) (bool, error)) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		if holds, err := check(ctx); holds || err != nil {
			return holds, err
		}
		return ReadAgain(ctx, check)
	}
}

// mostRechecks is how often reads may contradict each other before they are given up.
const mostRechecks = 30

// ReadUntilSteady follows a read on which a write would depend, and which may be stale. So may the next one,
// so it reads until two in a row agree.
func ReadUntilSteady[T any](ctx context.Context, last T, read func(context.Context) (T, error), agree func(a, b T) bool) (T, error) {
	for range mostRechecks {
		next, err := Recheck(ctx, read)
		if err != nil || agree(last, next) {
			return next, err
		}
		last = next
	}
	return last, apierr.Advise(fmt.Errorf("each of %d reads has contradicted the one before", mostRechecks),
		"Either someone else keeps changing it, or some of the API's servers lag. Try again later.")
}

// Gone reports whether the object is gone, by two witnesses.
func Gone[T any](ctx context.Context, read func(context.Context) (T, error)) (bool, error) {
	_, err := Read(ctx, read)
	if apierr.IsNotFound(err) {
		return true, nil
	}
	return false, err
}
