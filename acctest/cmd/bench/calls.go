package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// waits measures how much longer than its operation a create takes.
func (b bench) waits(ctx context.Context) error {
	operations := []time.Duration{time.Second, 3 * time.Second, 7 * time.Second, 13 * time.Second, 29 * time.Second}
	for _, service := range b.services {
		if service.Name == "databricks" {
			continue // its API is synchronous
		}
		spans := make([]time.Duration, len(operations))
		var group errgroup.Group
		for i, operation := range operations {
			group.Go(func() error {
				calls, err := b.create(ctx, service, 1, operation)
				if err == nil {
					firstWrite := calls[slices.IndexFunc(calls, func(call emulator.Call) bool { return call.Write })]
					spans[i] = calls[len(calls)-1].At.Sub(firstWrite.At)
				}
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		ratio := sum(spans).Seconds() / sum(operations).Seconds()
		row(service.Name+": time of a create over its operation's", fmt.Sprintf("%.3f", ratio), "1.08", ratio <= 1.08)
	}
	return nil
}

func sum(durations []time.Duration) (total time.Duration) {
	for _, duration := range durations {
		total += duration
	}
	return total
}

func (b bench) calls(ctx context.Context) error {
	if runs, chosen := b.service("tfe"); chosen {
		calls, err := b.create(ctx, runs, 1, 14*time.Second)
		if err != nil {
			return err
		}
		row("tfe: calls for a run whose plan and apply take 7 s each", fmt.Sprint(len(calls)), "45", len(calls) <= 45)
	}
	for _, service := range b.services {
		r, err := b.newRig(service, 50, 0)
		if err != nil {
			return err
		}
		defer r.Close()
		if _, err := r.measure(ctx, "apply"); err != nil {
			return err
		}
		calls, err := r.measure(ctx, "plan")
		if err != nil {
			return err
		}
		target := 53
		if service.Name == "dli" {
			target = 102 // tags are a call of their own
		}
		row(service.Name+": calls to refresh 50 objects", fmt.Sprint(len(calls)), fmt.Sprint(target), len(calls) <= target)
	}
	return nil
}
