// Command bench drives a real CLI against the emulators, and prints each figure beside its target.
// A missed target is reported, not an error: the figures depend on the machine.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
)

const providerName = "terraform-provider-holdfast"

type bench struct {
	tools    cli.Tools
	services []catalog.Service
	scratch  string
}

type section struct {
	name string
	run  func(bench, context.Context) error
}

// Memory comes first: a child's peak starts from its parent's, which grows with the emulators.
var sections = []section{
	{"size", bench.size},
	{"peer", bench.peer},
	{"waits", bench.waits},
	{"calls", bench.calls},
	{"scale", bench.scale},
}

func main() {
	if filepath.Base(os.Args[0]) == providerName {
		os.Exit(meter())
	}
	only := flag.String("only", "size,peer,waits,calls,scale", "the sections to run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, strings.Split(*only, ","), flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, chosen, services []string) (err error) {
	for _, name := range chosen {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.name == name }) {
			return fmt.Errorf("%q is not one of the sections: %s", name, flag.Lookup("only").DefValue)
		}
	}
	var b bench
	if b.tools, err = cli.FromEnvironment(); err != nil {
		return err
	}
	if b.services, err = catalog.Named(services); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "holdfast-bench-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(b.scratch) }()

	fmt.Printf("%s/%s, %d cores, %s\n\n| Measure | Figure | Target | Met |\n|---|---|---|---|\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, section := range sections {
		if slices.Contains(chosen, section.name) {
			if err := section.run(b, ctx); err != nil {
				return fmt.Errorf("%s: %w", section.name, err)
			}
		}
	}
	return nil
}

func row(measure, figure, target string, met bool) {
	fmt.Printf("| %s | %s | %s | %s |\n", measure, figure, target, map[bool]string{true: "yes", false: "NO"}[met])
}

func mebibytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func (b bench) binary() string { return filepath.Join(b.tools.Providers[cli.Source], providerName) }

func (b bench) service(name string) (catalog.Service, bool) {
	at := slices.IndexFunc(b.services, func(service catalog.Service) bool { return service.Name == name })
	if at < 0 {
		return catalog.Service{}, false
	}
	return b.services[at], true
}
