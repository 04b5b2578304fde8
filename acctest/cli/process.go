package cli

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// Process is a running CLI, in a process group of its own with its providers.
type Process struct {
	command *exec.Cmd
	output  bytes.Buffer
	started time.Time
}

// Start runs the CLI, which is killed if ctx ends. plan, apply and destroy get the flags that make
// them ask nothing and answer in JSON.
func (w *Workdir) Start(ctx context.Context, args ...string) (*Process, error) {
	switch args[0] {
	case "apply", "destroy":
		args = slices.Insert(slices.Clone(args), 1, "-json", "-auto-approve", "-backup=-")
	case "plan":
		args = slices.Insert(slices.Clone(args), 1, "-json")
	}
	return w.StartPlain(ctx, args...)
}

// StartPlain is Start with exactly the given arguments.
func (w *Workdir) StartPlain(ctx context.Context, args ...string) (*Process, error) {
	p := &Process{command: exec.CommandContext(ctx, w.terraform, args...), started: time.Now()}
	p.command.Dir, p.command.Env = w.Dir, w.Env
	p.command.Stdout, p.command.Stderr = &p.output, &p.output
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.command.Cancel = func() error { return p.Signal(syscall.SIGKILL) }
	return p, p.command.Start()
}

// Run is Start and Wait. A CLI that cannot be started gives a failed result.
func (w *Workdir) Run(ctx context.Context, args ...string) Result {
	process, err := w.Start(ctx, args...)
	if err != nil {
		return Result{ExitCode: -1, Output: err.Error()}
	}
	return process.Wait()
}

// PID is the CLI's process ID, and that of its group.
func (p *Process) PID() int { return p.command.Process.Pid }

// Signal reaches the CLI and its providers together, as one from a terminal or a CI system does.
func (p *Process) Signal(signal syscall.Signal) error { return syscall.Kill(-p.PID(), signal) }

// Wait returns once the CLI has ended.
func (p *Process) Wait() Result {
	_ = p.command.Wait() // the exit code says the same
	result := parse(p.output.String())
	result.ExitCode, result.Took = p.command.ProcessState.ExitCode(), time.Since(p.started)
	result.PeakBytes = PeakBytes(p.command.ProcessState)
	return result
}

// PeakBytes is the largest resident size of an ended process, or of any child that it waited for.
func PeakBytes(ended *os.ProcessState) int64 {
	usage, known := ended.SysUsage().(*syscall.Rusage)
	switch {
	case !known:
		return 0
	case runtime.GOOS == "darwin":
		return usage.Maxrss
	default:
		return usage.Maxrss << 10
	}
}
