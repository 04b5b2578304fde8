package dli

import (
	"context"
	"fmt"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
)

// creation makes a job whose natural key is its name among the project's JAR jobs.
type creation struct {
	once.Creation[job]
	// namesake is a job of another type under the name. Whether it is in the way is for the server to say.
	namesake listedJob
}

func (p *project) creation(wanted *definition) *creation {
	c := &creation{}
	c.Creation = once.Creation[job]{
		ID:        func(j job) string { return j.ID.String() },
		CreatedAt: func(j job) time.Time { return time.UnixMilli(j.CreatedAt) },
		Find:      func(ctx context.Context) ([]job, error) { return c.find(ctx, p, valueOf(wanted.Name)) },
		Send: func(ctx context.Context) (job, error) {
			id, err := p.createJob(ctx, firstDefinition(wanted))
			return job{ID: id}, err
		},
		Differs: func(found job) error {
			if differing := allFields.with(identifying).differing(wanted, found.Definition); len(differing) > 0 {
				return fmt.Errorf("it differs in %s", differing)
			}
			return nil
		},
	}
	return c
}

// create makes a draft, or adopts the job that has its name. Only the ID of the result is sure to be set.
func (p *project) create(ctx context.Context, entry *once.Entry, wanted *definition) (job, error) {
	c := p.creation(wanted)
	made, err := c.Create(ctx, entry)
	if err != nil && c.namesake.ID != 0 {
		err = once.Advise(err, fmt.Sprintf("Job %s, a %s, already has this name. This resource cannot import or adopt SQL jobs; choose another name.",
			c.namesake.ID, transport.Excerpt(c.namesake.Type)))
	}
	return made, err
}

func (c *creation) find(ctx context.Context, p *project, name string) ([]job, error) {
	named, err := p.jobsNamed(ctx, name)
	if err != nil {
		return nil, err
	}
	var found []job
	for _, listed := range named {
		if listed.Type != jarJob {
			c.namesake = listed
			continue
		}
		// A listing may still show a job that has been deleted.
		switch whole, err := p.getJob(ctx, listed.ID); {
		case err == nil:
			found = append(found, whole)
		case !transport.IsNotFound(err):
			return nil, err
		}
	}
	return found, nil
}

// firstDefinition leaves out the empty values, which a new job has nothing to clear with.
func firstDefinition(wanted *definition) definition {
	blank := &definition{CUs: new(0), ResumeLimit: new(0)}
	return allFields.differing(wanted, blank).patch(wanted, blank)
}
