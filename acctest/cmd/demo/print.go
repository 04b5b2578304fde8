package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/acctest/cli"
	"github.com/holdfast/terraform-provider-holdfast/acctest/emulator"
)

func line(label, format string, args ...any) {
	fmt.Printf("  %-9s%s\n", label, fmt.Sprintf(format, args...))
}

// printFaults tells each fault with the provider's answer to it, as the emulator saw it.
func printFaults(calls []emulator.Call) {
	for i, call := range calls {
		if call.Fault != "" {
			line("fault", "%s: %s", call.Name, call.Fault)
			line("", "-> %s", answer(call, calls[i+1:]))
		}
	}
}

// answer reads the calls up to the next write.
func answer(faulty emulator.Call, later []emulator.Call) string {
	next := slices.IndexFunc(later, func(call emulator.Call) bool { return call.Write || call.Name == faulty.Name })
	repeated := next >= 0 && later[next].Name == faulty.Name && later[next].URI == faulty.URI && slices.Equal(later[next].Body, faulty.Body)
	switch looked := len(later) > 0 && next != 0; {
	case looked && repeated:
		return fmt.Sprintf("looked (%s), and then sent it again", later[0].Name)
	case looked:
		return fmt.Sprintf("looked (%s), and did not send it again", later[0].Name)
	case repeated:
		return "waited, and sent it again"
	default:
		return "went on without it"
	}
}

func printResult(command string, result cli.Result) {
	for text := range strings.Lines(result.Output) {
		text = strings.TrimSpace(text)
		if warning, is := strings.CutPrefix(text, "Warning: "); is {
			line("warning", "%s", warning)
		} else if (command == "plan" && strings.HasPrefix(text, "Plan:")) || strings.Contains(text, " complete! ") {
			line("result", "%s", text)
		}
	}
}

func printLedger(ledger []emulator.Object, state cli.State) {
	if len(ledger) == 0 {
		line("ledger", "nothing exists; state has %d entries", len(state))
		return
	}
	width := len("in the emulator")
	for _, object := range ledger {
		width = max(width, len(object.Summary))
	}
	line("ledger", "%-*s  | in state", width, "in the emulator")
	for _, object := range ledger {
		holder := "MISSING"
		if at := slices.IndexFunc(state, func(entry cli.Entry) bool { return entry.Tracks(object) }); at >= 0 {
			holder = state[at].Address
		} else if !object.Live {
			holder = "- (it stays listed, and does nothing)"
		}
		line("", "%-*s  | %s", width, object.Summary, holder)
	}
}
