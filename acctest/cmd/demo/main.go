// Command demo applies the manual's examples with a real CLI while the emulators lose and throttle
// replies. It exits non-zero unless each emulator's ledger and the state agree after every command.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

func main() {
	examples := flag.String("examples", "website/examples", "the folder of the manual's examples")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := run(ctx, *examples, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "\ndemo failed:", err)
		os.Exit(1)
	}
	fmt.Println("Ledger and state agreed after every command.")
}

func run(ctx context.Context, examples string, names []string) error {
	tools, err := cli.FromEnvironment()
	if err != nil {
		return err
	}
	services, err := catalog.Named(names)
	if err != nil {
		return err
	}
	for _, service := range services {
		fmt.Printf("== %s\n", service.Demo.Title)
		if err := show(ctx, tools, service, examples); err != nil {
			return fmt.Errorf("%s: %w", service.Name, err)
		}
		fmt.Println()
	}
	return nil
}

// scene is one service's demo under way.
type scene struct {
	server  *emulator.Server
	workdir *cli.Workdir
	config  string
	planted []emulator.Object
}

func show(ctx context.Context, tools cli.Tools, service catalog.Service, examples string) error {
	example, err := os.ReadFile(filepath.Join(examples, "resources", service.Demo.Example, "resource.tf"))
	if err != nil {
		return err
	}
	instance, err := service.New(catalog.Options{Operation: time.Second})
	if err != nil {
		return err
	}
	s := scene{config: string(example), planted: instance.API.Ledger()}
	if s.server, err = emulator.Listen(instance.API, 0); err != nil {
		return err
	}
	defer s.server.Close()
	dir, err := os.MkdirTemp("", "holdfast-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if s.workdir, err = tools.NewWorkdir(dir); err != nil {
		return err
	}
	if err := s.workdir.Write("provider.tf", cli.ProviderConfig(s.server.Settings())); err != nil {
		return err
	}
	for _, step := range service.Demo.Steps {
		if err := s.play(ctx, step); err != nil {
			return fmt.Errorf("%s: %w", step.Title, err)
		}
	}
	return nil
}

func (s *scene) play(ctx context.Context, step catalog.Step) error {
	for pair := range slices.Chunk(step.Replace, 2) {
		if !strings.Contains(s.config, pair[0]) {
			return fmt.Errorf("the example does not hold %q", pair[0])
		}
		s.config = strings.ReplaceAll(s.config, pair[0], pair[1])
	}
	if err := s.workdir.Write("main.tf", s.config); err != nil {
		return err
	}
	s.server.Heal()
	s.server.ForgetCalls()
	var injections []*emulator.Injection
	for _, rule := range step.Faults {
		injections = append(injections, s.server.Inject(rule))
	}

	fmt.Printf("%s\n", step.Title)
	// One resource at a time, so that the calls after a fault are the answer to it.
	result := s.workdir.Run(ctx, step.Command, "-parallelism=1")
	printFaults(s.server.Calls())
	printResult(step.Command, result)
	switch {
	case !result.OK():
		return errors.New(result.Output)
	case slices.ContainsFunc(injections, func(injection *emulator.Injection) bool { return injection.Fired() == 0 }):
		return errors.New("a fault was never met")
	}

	state, err := s.workdir.State()
	if err != nil {
		return err
	}
	ledger := s.server.API.Ledger()
	if step.Command != "plan" {
		printLedger(emulator.Ours(ledger), state)
	}
	return errors.Join(state.Matches(ledger), emulator.Untouched(s.planted, ledger))
}
