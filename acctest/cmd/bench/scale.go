package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
)

const (
	meteredVariable = "HOLDFAST_BENCH_PROVIDER"
	usageFile       = "usage.txt"
)

// meter is what this program does when a CLI starts it under the provider's name. It runs the real
// provider and notes what that used, which the CLI's own figures would bury.
func meter() int {
	provider := exec.Command(os.Getenv(meteredVariable))
	provider.Stdin, provider.Stdout, provider.Stderr = os.Stdin, os.Stdout, os.Stderr
	if provider.Run() != nil {
		return 1
	}
	notes, err := os.OpenFile(usageFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return 1
	}
	defer func() { _ = notes.Close() }()
	ended := provider.ProcessState
	if _, err := fmt.Fprintln(notes, int64(ended.UserTime()+ended.SystemTime()), cli.PeakBytes(ended)); err != nil {
		return 1
	}
	return 0
}

// usage is the provider's share of an apply and a plan.
type usage struct {
	cpu   time.Duration
	peak  int64
	reads int
}

func (b bench) scale(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if err := os.Symlink(self, filepath.Join(b.scratch, providerName)); err != nil {
		return err
	}
	binary := b.binary()
	b.tools.Providers = map[string]string{cli.Source: b.scratch}

	for _, service := range b.services {
		few, err := b.use(ctx, binary, service, 100)
		if err != nil {
			return err
		}
		many, err := b.use(ctx, binary, service, 1000)
		if err != nil {
			return err
		}
		cpu, memory, reads := many.cpu.Seconds()/few.cpu.Seconds(), float64(many.peak)/float64(few.peak), float64(many.reads)/float64(few.reads)
		row(service.Name+": 1,000 resources over 100",
			fmt.Sprintf("CPU x%.1f (%.1f s), memory x%.1f (%.0f MiB), reads in the apply x%.1f (%d)", cpu, many.cpu.Seconds(), memory, mebibytes(many.peak), reads, many.reads),
			"CPU and memory x10; reads far below x100", cpu <= 10 && memory <= 10 && reads <= 20)
	}
	return nil
}

func (b bench) use(ctx context.Context, binary string, service catalog.Service, count int) (usage, error) {
	var used usage
	r, err := b.newRig(service, count, 0)
	if err != nil {
		return used, err
	}
	defer r.Close()
	r.Env = append(r.Env, meteredVariable+"="+binary)
	calls, err := r.measure(ctx, "apply")
	if err != nil {
		return used, err
	}
	for _, call := range calls {
		if !call.Write {
			used.reads++
		}
	}
	if _, err := r.measure(ctx, "plan"); err != nil {
		return used, err
	}

	notes, err := os.ReadFile(filepath.Join(r.Dir, usageFile))
	if err != nil {
		return used, err
	}
	for line := range strings.Lines(string(notes)) {
		var cpu, peak int64
		if _, err := fmt.Sscan(line, &cpu, &peak); err != nil {
			return used, err
		}
		used.cpu, used.peak = used.cpu+time.Duration(cpu), max(used.peak, peak)
	}
	return used, nil
}
