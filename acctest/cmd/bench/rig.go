package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

// rig is a fresh emulator, and a configuration of some of its specimens.
type rig struct {
	*cli.Workdir
	*emulator.Server
}

func (b bench) newRig(service catalog.Service, count int, operation time.Duration) (rig, error) {
	var r rig
	instance, err := service.New(catalog.Options{Operation: operation})
	if err != nil {
		return r, err
	}
	var config strings.Builder
	for n := range count {
		if instance.Prepare != nil {
			instance.Prepare(n)
		}
		fmt.Fprintf(&config, "resource %q \"s%d\" {\n%s\n}\n", instance.Type, n, instance.Arguments(n, 0, false))
	}
	dir, err := os.MkdirTemp(b.scratch, "")
	if err != nil {
		return r, err
	}
	if r.Workdir, err = b.tools.NewWorkdir(dir); err != nil {
		return r, err
	}
	if r.Server, err = emulator.Listen(instance.API, 0); err != nil {
		return r, err
	}
	return r, errors.Join(r.Write("main.tf", config.String()), r.Write("provider.tf", cli.ProviderConfig(r.Settings())))
}

// measure runs a command that has to succeed, and returns the calls that it made.
func (r rig) measure(ctx context.Context, args ...string) ([]emulator.Call, error) {
	r.ForgetCalls()
	if result := r.Run(ctx, args...); !result.OK() {
		return nil, fmt.Errorf("%s failed:\n%s", args[0], result.Errors)
	}
	state, err := r.State()
	return r.Calls(), errors.Join(err, state.Matches(r.API.Ledger()))
}

// create applies a fresh rig.
func (b bench) create(ctx context.Context, service catalog.Service, count int, operation time.Duration) ([]emulator.Call, error) {
	r, err := b.newRig(service, count, operation)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return r.measure(ctx, "apply")
}
