package dli

import (
	"context"
	"fmt"
	"maps"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/attr"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/crud"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// readTags returns the job's own tags, or with a warning those in state. Reading tags needs a right of its own, and
// some installations lack the route; neither is a reason to block a plan or a destroy.
func readTags(ctx context.Context, op *operation, p *project, id jobID) (map[string]string, error) {
	tags, err := p.getTags(ctx, id)
	switch {
	case err == nil:
		op.SawMark(markIn(tags, op.Owner))
		return tags, nil
	case ctx.Err() != nil:
		return nil, err
	}
	op.Warn("The job's tags cannot be read", fmt.Sprintf(
		"State keeps the tags that it has for job %s, so a change that someone else makes to them does not show. "+
			"The failure: %s", id, err))
	if op.Action != crud.Read && op.Incomplete() {
		// State holds the tags that the unfinished create was to write.
		return nil, nil
	}
	return storedTags(op), nil
}

func storedTags(op *operation) map[string]string {
	return attr.KnownEntries(attr.Member(op.Data.GetRawState(), "tags"))
}

// updateTags brings the job's tags to the configured ones. The owner's mark stays, unless they need its place.
func updateTags(ctx context.Context, op *operation, u *jobUpdater, actual map[string]string) error {
	if _, marked := actual[markKey]; marked && len(u.tags) >= mostTags {
		op.DropMark(errTagLimit)
	} else {
		actual = withoutMark(actual)
	}
	err := u.retag(ctx, actual)
	if u.tagsSeen != nil {
		op.SawMark(markIn(u.tagsSeen, op.Owner))
	}
	return err
}

// retag sends the difference between the job's tags and the wanted ones. A changed value is deleted
// first, since the API does not promise that create overwrites; so is a removed one, to make room.
func (u *jobUpdater) retag(ctx context.Context, actual map[string]string) error {
	if err := u.deleteTags(ctx, missingFrom(u.tags, actual)); err != nil {
		return err
	}
	return u.createTags(ctx, missingFrom(actual, u.tags))
}

func (u *jobUpdater) createTags(ctx context.Context, tags map[string]string) error {
	return u.writeTags(ctx, "create", tags, 0)
}

func (u *jobUpdater) deleteTags(ctx context.Context, tags map[string]string) error {
	return u.writeTags(ctx, "delete", tags, len(tags))
}

// writeTags creates or deletes tags, and reads until so many of them are absent from the job.
func (u *jobUpdater) writeTags(ctx context.Context, verb string, tags map[string]string, absent int) error {
	if len(tags) == 0 {
		return nil
	}
	what := fmt.Sprintf("%s tags of job %s", verb, u.job.ID)
	done := func(ctx context.Context) (bool, error) {
		actual, err := u.project.getTags(ctx, u.job.ID)
		u.tagsSeen = actual
		return err == nil && len(missingFrom(actual, tags)) == absent, err
	}
	err := once.Do(ctx, once.Write{What: what, Happened: done, Send: func(ctx context.Context) error {
		return u.project.changeTags(ctx, u.job.ID, verb, tags)
	}})
	if err != nil {
		return u.entry.SucceedIfApplied(ctx, fmt.Errorf("the request to %s failed: %w", what, err), once.AskTwice(done))
	}
	shown, err := wait.Until(ctx, "the tags to read back", staleFor, done)
	if err == nil && !shown {
		return fmt.Errorf("the request to %s was accepted, but they do not read back as sent", what)
	}
	// Where tags cannot be read, the server's acceptance has to do.
	if ctx.Err() == nil {
		return nil
	}
	return err
}

// missingFrom returns the tags that holder lacks, or has with another value.
func missingFrom(holder, tags map[string]string) map[string]string {
	missing := maps.Clone(tags)
	maps.DeleteFunc(missing, func(key, value string) bool {
		held, has := holder[key]
		return has && held == value
	})
	return missing
}
