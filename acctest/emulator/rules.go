package emulator

import (
	"math/rand/v2"
	"sync/atomic"
)

// Always is the Times of a rule that never wears off.
const Always = -1

// Rule says which calls meet a fault.
type Rule struct {
	// Route is the name of the route. Empty means any.
	Route string
	// When, if set, narrows the rule further. It sees the recorded calls before this one, and must not
	// call the server.
	When func(call Call, earlier []Call) bool
	// Skip lets so many matching calls pass first.
	Skip int
	// Times is how many calls meet the fault. Zero means one.
	Times int
	Fault Fault
}

// Injection is a rule in force.
type Injection struct {
	rule    Rule
	skipped int
	fired   atomic.Int64
}

// Fired is how many calls have met the fault.
func (i *Injection) Fired() int { return int(i.fired.Load()) }

func (i *Injection) takes(call Call, earlier []Call) bool {
	rule := i.rule
	switch {
	case rule.Times != Always && i.Fired() >= max(1, rule.Times):
	case rule.Route != "" && rule.Route != call.Name:
	case rule.When != nil && !rule.When(call, earlier):
	case i.skipped < rule.Skip:
		i.skipped++
	default:
		i.fired.Add(1)
		return true
	}
	return false
}

// Inject puts a rule in force. Of the rules that match a call, the earliest wins.
func (s *Server) Inject(rule Rule) *Injection {
	s.mu.Lock()
	defer s.mu.Unlock()
	injection := &Injection{rule: rule}
	s.injections = append(s.injections, injection)
	return injection
}

// Heal lifts every rule.
func (s *Server) Heal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.injections = nil
}

// Storm makes a share of all calls, between 0 and 1, meet one of the passing faults at random.
func (s *Server) Storm(seed uint64, share float64) {
	// Rules are matched under the server's lock, so they can share one generator.
	random := rand.New(rand.NewPCG(seed, seed))
	faults := PassingFaults()
	each := share / float64(len(faults))
	for i, fault := range faults {
		// A rule sees only the calls that the earlier ones let through.
		chance := each / (1 - float64(i)*each)
		s.Inject(Rule{Times: Always, Fault: fault, When: func(Call, []Call) bool { return random.Float64() < chance }})
	}
}

// After matches the calls that follow one to the named route.
func After(route string) func(Call, []Call) bool {
	return func(_ Call, earlier []Call) bool { return Count(earlier, route) > 0 }
}

// Count is the number of calls to the named route.
func Count(calls []Call, route string) int {
	count := 0
	for _, call := range calls {
		if call.Name == route {
			count++
		}
	}
	return count
}
