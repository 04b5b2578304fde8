package jsondoc

import (
	"fmt"
	"math/big"
	"strings"
	"testing"
)

func TestWhatIsDrift(t *testing.T) {
	for _, c := range []struct {
		reason, desired, settled, live string
		drifted                        string
	}{
		{"null reads back as nothing", `{"A": null}`, `{}`, `{"A": null}`, ""},
		{"a value where null was sent", `{"A": null}`, `{}`, `{"A": 1}`, `{"A":1}`},
		{"a default for null", `{"A": null}`, `{"A": 1}`, `{"A": 1}`, ""},
		{"a value that has become null", `{"A": 1}`, `{"A": 1}`, `{"A": null}`, `{"A":null}`},
		{"back at the configured value", `{"A": "X"}`, `{"A": "y"}`, `{"A": "X"}`, ""},
		{"a change of case after the write", `{"A": "X"}`, `{"A": "X"}`, `{"A": "x"}`, `{"A":"x"}`},
		{"scalars in another order", `{"A": [1, 2]}`, `{"A": [1, 2]}`, `{"A": [2, 1]}`, ""},
		{"objects in another order", `[{"A": 1}, {"A": 2}]`, `[{"A": 1}, {"A": 2}]`, `[{"A": 2}, {"A": 1}]`, `[{"A":2},{"A":1}]`},
		{"objects that came back reordered", `[{"A":1},{"A":2},{"A":3}]`, `[{"A":2},{"A":1},{"A":3}]`, `[{"A":3},{"A":2},{"A":1}]`, ""},
		{"an element beside those that the server added", `["b", "a"]`, `["a", "b", "x"]`, `["a", "b", "c", "x"]`, `["b","a","c"]`},
		{"drift keeps its position", `["b", "a", "c"]`, `["a", "b", "c"]`, `["b", "c", "z"]`, `["b","z","c"]`},
		{"the loss of a rewritten element", `["a", "b"]`, `["a", "z"]`, `["a"]`, `["a"]`},
		{"the loss of a duplicate's last copy", `["a", "a", "b"]`, `["a", "b"]`, `["b"]`, `["b"]`},
		{"a value that is never returned", `{"A": {"B": 1, "C": 2}}`, `{"A": {"C": 2}}`, `{"A": {"C": 3}}`, `{"A":{"B":1,"C":3}}`},
		{"a respelling that shows late", `{"A": "X"}`, `{}`, `{"A": "x"}`, ""},
		{"another value that shows late", `{"A": "X"}`, `{}`, `{"A": "y"}`, `{"A":"y"}`},
		{"another choice", `{"A": {"Block": {}}}`, `{"A": {"Block": {}}}`, `{"A": {"Count": {}}}`, `{"A":{"Count":{}}}`},
		{"the server's name for a choice", `{"A": {"Block": {}}}`, `{"A": {"Deny": {}}}`, `{"A": {"Deny": {}}}`, ""},
		{"a choice that is left out", `{"A": {"Block": {}}}`, `{}`, `{}`, ""},
		{"a null that has left JSON text", `{"A": "{\"B\":null}"}`, `{"A": "{\"B\": null}"}`, `{"A": "{}"}`, `{"A":"{}"}`},
		{"a null that the server strips from it", `{"A": "{\"B\":null}"}`, `{"A": "{}"}`, `{"A": "{}"}`, ""},
		{"unknown values", `{"A": "?", "B": ["?", 1]}`, `{}`, `{"A": {"X": 1}, "B": [1, 2]}`, ""},
	} {
		desired, live := parsed(t, strings.ReplaceAll(c.desired, "?", Unknown)), parsed(t, c.live)
		rules := Rules{}.Since(Rules{}.Settle(desired, parsed(t, c.settled)))
		got := rules.Project(desired, live).String()
		if got == desired.String() {
			got = ""
		}
		if got != c.drifted || (len(rules.Mismatches(desired, live)) > 0) != (c.drifted != "") {
			t.Errorf("%s: got %q, want %q", c.reason, got, c.drifted)
		}
	}
}

func TestWhatAnObjectSaysOfARequest(t *testing.T) {
	rules := Rules{Ignored: pointers("/Ignored"), WriteOnly: pointers("/Secret")}
	const desired = `{"Name": "n", "Mode": "Fast", "List": ["a", "b"], "Ignored": 1, "Secret": "s"}`
	for live, want := range map[string]string{
		`{"Name": "n", "Mode": "FAST", "List": ["c", "b", "a"], "Ignored": 2, "More": 1}`: "holds confirms",
		`{"Name": "n", "Mode": ["Fast"], "List": ["a"]}`:                                  "confirms",
		`{"Name": "n", "Ignored": 1, "Secret": "s"}`:                                      "",
		`{"Name": "n", "Mode": "Slow"}`:                                                   "contradicts",
		`{"Name": "n", "List": ["a", "c"]}`:                                               "contradicts confirms",
	} {
		var says []string
		asked, read := parsed(t, desired), parsed(t, live)
		for i, truth := range []bool{rules.Holds(asked, read), rules.Contradicts(asked, read), rules.Confirms(asked, read, pointers("/Name"))} {
			if truth {
				says = append(says, []string{"holds", "contradicts", "confirms"}[i])
			}
		}
		if got := strings.Join(says, " "); got != want {
			t.Errorf("%s: got %q, want %q", live, got, want)
		}
	}
}

func TestRespellings(t *testing.T) {
	for _, c := range [][3]string{
		{`"Example.com"`, `"example.com."`, `"example.org"`}, {`"1.6.22"`, `"1.6"`, `"1.6.2"`}, {`["a"]`, `"a"`, `"b"`},
		{`"on-demand"`, `"ON_DEMAND"`, `"on_demand"`}, {`"https://id.example"`, `"id.example"`, `"http://id.example"`},
		{`"a\r\nb\r\n"`, `"a\nb"`, `"ab"`}, {`"8.0"`, `"8"`, `"8.1"`},
		{`"2026-01-01T01:00:00+01:00"`, `"2026-01-01T00:00:00.000Z"`, `"2026-01-01T01:00:00Z"`},
		{`"2001:DB8:0::1/64"`, `"2001:db8::/64"`, `"2001:db8::/56"`}, {`"{\"A\": [\"x\"]}"`, `{"A": "X", "B": 1}`, `{"A": "y"}`},
	} {
		if desired := parsed(t, c[0]); !(Rules{}).Holds(desired, parsed(t, c[1])) || !(Rules{}).Contradicts(desired, parsed(t, c[2])) {
			t.Errorf("%s should pass for %s, and %s should not", c[1], c[0], c[2])
		}
	}
}

func TestWhatAChangeTakes(t *testing.T) {
	rules := Rules{CreateOnly: pointers("/Fixed"), Unordered: pointers("/Set")}
	for _, c := range []struct{ reason, prior, live, desired, want string }{
		{"the object holds the new value", `{"A": "X"}`, `{"A": "x"}`, `{"A": "x"}`, "nothing"},
		{"an edit of letter case", `{"A": "x"}`, `{"A": "x"}`, `{"A": "X"}`, "update"},
		{"the user reorders scalars", `{"A": [1, 2]}`, `{"A": [1, 2]}`, `{"A": [2, 1]}`, "update"},
		{"and does so inside JSON text", `{"A": "[1, 2]"}`, `{"A": "[1,2]"}`, `{"A": "[2, 1]"}`, "update"},
		{"a null is added to JSON text", `{"A": "{\"B\":1}"}`, `{"A": "{\"B\":1,\"C\":2}"}`, `{"A": "{\"B\":1,\"D\":null}"}`, "update"},
		{"the user reorders a set", `{"Set": [1, 2]}`, `{"Set": [1, 2]}`, `{"Set": [2, 1]}`, "nothing"},
		{"the server would sort a new object's too", `{"Fixed": [3, 1, 2]}`, `{"Fixed": [1, 2, 3]}`, `{"Fixed": [2, 1, 3]}`, "nothing"},
		{"a value that is never returned goes", `{"A": 1, "B": 1}`, `{"B": 1}`, `{"B": 1}`, "update"},
		{"a rewritten value stays", `{"Fixed": "LATEST", "A": 1}`, `{"Fixed": "1.4", "A": 1}`, `{"Fixed": "LATEST", "A": 2}`, "update"},
		{"a rewritten value changes", `{"Fixed": "LATEST"}`, `{"Fixed": "1.4"}`, `{"Fixed": "1.3"}`, "replace"},
		{"imported, and respelt", "", `{"Fixed": ["b", "a", "c"], "A": "x"}`, `{"Fixed": ["A", "b"], "A": "X"}`, "nothing"},
		{"imported, without a fixed value", "", `{}`, `{"Fixed": "a"}`, "nothing"},
		{"imported, with a member in place of a fixed empty one", "", `{"Fixed": {"B": {"C": 1}}}`, `{"Fixed": {"A": {}}}`, "nothing"},
		{"imported, with another choice", "", `{"A": {"Count": {}}}`, `{"A": {"Block": {}}}`, "update"},
		{"imported, without another value", "", `{}`, `{"A": "a"}`, "update"},
		{"imported, with a surplus element", "", `{"A": [1, 2]}`, `{"A": [1]}`, "update"},
		{"imported, with another fixed value", "", `{"Fixed": ["a"]}`, `{"Fixed": ["b"]}`, "replace"},
	} {
		prior, live := parsed(t, c.prior), parsed(t, c.live)
		change := Change{Rules: rules.Since(rules.Found(live)), Prior: prior, Desired: parsed(t, c.desired)}
		if prior.Present() {
			change.Rules.Baseline = rules.Settle(prior, live)
		}
		got := "nothing"
		if len(change.Immutable(live)) > 0 {
			got = "replace"
		} else if change.Patch(live).Present() {
			got = "update"
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.reason, got, c.want)
		}
	}
}

func TestReadThatIsAheadOfAChange(t *testing.T) {
	change := Change{Prior: parsed(t, `{"A": 2, "Old": 1}`), Desired: parsed(t, `{"A": 1, "New": 1}`)}
	for live, want := range map[string]bool{
		`{"A": 2, "Old": 1}`:              false,
		`{"A": 3, "Old": 1, "Theirs": 1}`: false,
		`{"A": 1, "Old": 1}`:              true,
		`{"A": 2}`:                        true,
		`{"A": 2, "Old": 1, "New": 1}`:    true,
	} {
		if got := change.IsAhead(parsed(t, live), change.Prior); got != want {
			t.Errorf("%s: got %t", live, got)
		}
	}
}

func TestAChoiceThatAlwaysReadOtherwiseIsNoDriftInInheritedState(t *testing.T) {
	desired, always, since := parsed(t, `{"A": {"X": {}}}`), parsed(t, `{"A": {"Y": {"B": 1}}}`), parsed(t, `{"A": {"Z": {}}}`)
	for live, want := range map[*Value]int{&always: 0, &since: 1} {
		if paths := (Rules{}).Since(Rules{}.Inherit(desired, always, *live)).Mismatches(desired, *live); len(paths) != want {
			t.Errorf("%s differs at %v", live, paths)
		}
	}
}

func TestWhatAnUpdateSends(t *testing.T) {
	for _, c := range []struct{ reason, prior, settled, live, desired, want string }{
		{
			"the configured choice in place of another",
			`{"A":{"Block":{}}}`, `{"A":{"Block":{}}}`, `{"A":{"Count":{"B":1}}}`, `{"A":{"Block":{}}}`, `{"A":{"Block":{}}}`,
		},
		{
			"a secret in place of its mask",
			`{"A":[{"Token":"s"},1]}`, `{"A":[{"Token":"****"},1]}`, `{"A":[{"Token":"****"},1]}`, `{"A":[{"Token":"s"},2]}`, `{"A":[{"Token":"s"},2]}`,
		},
	} {
		prior, live := parsed(t, c.prior), parsed(t, c.live)
		change := Change{Rules: Rules{}.Since(Rules{}.Settle(prior, parsed(t, c.settled))), Prior: prior, Desired: parsed(t, c.desired)}
		if got := change.Target(live).String(); got != c.want || !change.Needed(live) {
			t.Errorf("%s: got %s, want %s", c.reason, got, c.want)
		}
	}
}

func TestWhatAnUpdateLeavesInThePlan(t *testing.T) {
	for _, c := range []struct{ reason, prior, before, desired, after, want string }{
		{"a respelling", `{"A": "x"}`, `{"A": "x"}`, `{"A": "X"}`, `{"A": "x"}`, "[]"},
		{"one of two was ignored", `{"A": 1, "B": 1}`, `{"A": 1, "B": 1}`, `{"A": 2, "B": 2}`, `{"A": 3, "B": 1}`, "[/B]"},
		{"a new choice was ignored", `{"A": {"Count": {}}}`, `{"A": {"Count": {}}}`, `{"A": {"Block": {}}}`, `{"A": {"Count": {}}}`, "[/A]"},
		{"a new element was ignored", `{"A": [1]}`, `{"A": [1]}`, `{"A": [1, 2]}`, `{"A": [1]}`, "[/A]"},
		{"an old element lingers", `{"A": [1]}`, `{"A": [1]}`, `{"A": [2]}`, `{"A": [1, 2]}`, "[/A]"},
		{"the last element lingers", `{"A": [1]}`, `{"A": [1]}`, `{"A": []}`, `{"A": [1]}`, "[/A]"},
		{"the server fills the array up", `{"A": [1, 2]}`, `{"A": [1, 2, 3]}`, `{"A": [1]}`, `{"A": [1, 2, 3]}`, "[]"},
		{"it had a default element", `{}`, `{"A": [3]}`, `{"A": [1]}`, `{"A": [1, 3]}`, "[]"},
	} {
		prior, before, desired, after := parsed(t, c.prior), parsed(t, c.before), parsed(t, c.desired), parsed(t, c.after)
		change := Change{Rules: Rules{}.Since(Rules{}.Settle(prior, before)), Prior: prior, Desired: desired}
		if got := fmt.Sprint(Rules{}.Since(change.Settle(before, after)).Mismatches(desired, after)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.reason, got, c.want)
		}
	}
}

func TestInheritedStateTellsDriftFromRespelling(t *testing.T) {
	rules := Rules{CreateOnly: pointers("/Fixed")}
	desired := parsed(t, `{"Fixed": "X", "Filled": [1], "Grown": [1], "Hidden": 1, "Lost": 1, "Other": 1}`)
	lastRead := parsed(t, `{"Fixed": "x", "Filled": [1, 2], "Grown": [1], "Lost": 1, "Other": 2}`)
	live := parsed(t, `{"Fixed": "x", "Filled": [1, 2], "Grown": [1, 2], "Other": 2}`)
	if got := fmt.Sprint(rules.Since(rules.Inherit(desired, lastRead, live)).Mismatches(desired, live)); got != "[/Grown /Lost /Other]" {
		t.Errorf("drift at %s", got)
	}

	// A refresh without a baseline has written the server's spelling into state.
	change := Change{Rules: rules.Since(rules.Inherit(live, live, live)), Prior: live, Desired: live.With(Pointer{"Fixed"}, TextOf("X"))}
	if replaced, assumed := change.Immutable(live), change.Assumed(live); len(replaced) > 0 || fmt.Sprint(assumed) != "[/Fixed]" {
		t.Errorf("replaced for %q, assumed %q", replaced, assumed)
	}
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	huge, _ := new(big.Int).SetString("18446744073709551617", 10)
	value, err := FromNative(map[string]any{"a": []any{huge, 1, 0.5, nil}})
	if got := value.String(); err != nil || got != `{"a":[18446744073709551617,1,0.5,null]}` {
		t.Errorf("got %s, %v", got, err)
	}
	if other := parsed(t, `{"a":[18446744073709551616,1.0,5e-1,null]}`); (Rules{}).Same(value, other) ||
		!(Rules{}).Same(value, other.With(Pointer{"a", "0"}, NumberOf(huge.String()))) {
		t.Error("numbers are not compared by their exact value")
	}
}

func FuzzSettle(f *testing.F) {
	f.Add(`{"A": [1, 1, {"B": null}], "C": "[2]"}`, `{"A": [{"B": []}, "1"], "C": [2, 3]}`)
	f.Add(`[[], [[]], ""]`, `[null]`)
	f.Fuzz(func(t *testing.T, first, second string) {
		desired, errA := Parse(first)
		live, errB := Parse(second)
		if errA == nil && errB == nil && len(Rules{}.Since(Rules{}.Settle(desired, live)).Mismatches(desired, live)) > 0 {
			t.Errorf("%s does not settle at %s", desired, live)
		}
	})
}
