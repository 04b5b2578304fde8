package dli

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/services/internal/once"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/transport"
	"github.com/holdfast/terraform-provider-holdfast/services/internal/wait"
)

// Huawei Cloud keeps such keys for the tags that it sets itself.
const systemTagPrefix = "_sys_"

type tagList struct {
	Tags  []pair `json:"tags"`
	Count int    `json:"count,omitzero"`
}

// A job without tags may be answered with no list at all.
func (tagList) Whole() bool { return true }

func (p *project) tagsPath(id jobID) string {
	return transport.Path("v3", p.id, "dli_flink_job", id.String(), "tags")
}

func (p *project) getTags(ctx context.Context, id jobID) (map[string]string, error) {
	listed, err := byOffset(ctx, func(ctx context.Context, offset int) ([]pair, *int, error) {
		request := call{method: http.MethodGet, path: p.tagsPath(id)}
		if offset > 0 {
			request.query = url.Values{"offset": {strconv.Itoa(offset)}}
		}
		page, err := fetch[tagList](ctx, p, request)
		return page.Tags, &page.Count, err
	})
	if err != nil {
		// Only a read of the job itself may say that it is gone.
		return nil, transport.Errorf(transport.Refused, "reading the tags: %w", err)
	}
	tags := map[string]string{}
	for _, tag := range listed {
		if !strings.HasPrefix(tag.Key, systemTagPrefix) {
			tags[tag.Key] = tag.Value
		}
	}
	return tags, nil
}

// retag sends the difference between the job's tags and the wanted ones. A changed value is deleted
// first, since the API does not promise that create overwrites; so is a removed one, to make room.
func (r *rollout) retag(ctx context.Context, actual map[string]string) error {
	stale, fresh := missingFrom(r.tags, actual), missingFrom(actual, r.tags)
	if err := r.writeTags(ctx, "delete", stale, len(stale)); err != nil {
		return err
	}
	return r.writeTags(ctx, "create", fresh, 0)
}

// writeTags creates or deletes tags, and reads until so many of them are absent from the job.
func (r *rollout) writeTags(ctx context.Context, verb string, tags map[string]string, absent int) error {
	if len(tags) == 0 {
		return nil
	}
	what := fmt.Sprintf("%s tags of job %s", verb, r.job.ID)
	done := func(ctx context.Context) (bool, error) {
		actual, err := r.project.getTags(ctx, r.job.ID)
		return err == nil && len(missingFrom(actual, tags)) == absent, err
	}
	err := once.Do(ctx, once.Write{What: what, Happened: done, Send: func(ctx context.Context) error {
		_, err := r.project.send(ctx, call{method: http.MethodPost, path: r.project.tagsPath(r.job.ID) + "/" + verb, body: tagList{Tags: pairsOf(tags)}})
		return err
	}})
	if err != nil {
		return r.entry.Forgive(ctx, fmt.Errorf("the request to %s failed: %w", what, err), done)
	}
	shown, err := wait.Until(ctx, "the tags to read back", staleFor, done)
	if err == nil && !shown {
		return fmt.Errorf("the request to %s was accepted, but they do not read back as sent", what)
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
