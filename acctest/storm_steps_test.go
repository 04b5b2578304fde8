package acctest_test

import (
	"fmt"
	"strings"

	"github.com/holdfast/terraform-provider-holdfast/acctest/catalog"
)

// step is what one apply is to do.
type step struct {
	flags, unchanged []string
	// blocks are moved and import blocks, and imported maps the addresses of the latter to their IDs.
	blocks   string
	imported map[string]string
	// collides is set if a new object may be made while the old one, under the same key, exists.
	createFirst map[*specimen]bool
	collides    bool
}

func (s *storm) choose() step {
	next := step{imported: map[string]string{}, createFirst: map[*specimen]bool{}}
	var told []string
	present, absent := s.present, s.absent
	s.present, s.absent = nil, nil
	for _, specimen := range absent {
		specimen.edition = s.random.IntN(catalog.Editions)
		s.present, told = append(s.present, specimen), append(told, fmt.Sprintf("%s create as %d", specimen.address(), specimen.edition))
	}
	for _, specimen := range present {
		before := specimen.address()
		move := s.change(specimen, &next)
		if told = append(told, before+" "+move); move == "destroy" {
			s.absent = append(s.absent, specimen)
		} else {
			s.present = append(s.present, specimen)
		}
	}
	s.story = append(s.story, fmt.Sprintf("rerun=%t: %s", s.rerun, strings.Join(told, "; ")))
	return next
}

// change picks what happens to a resource that exists, and names it.
func (s *storm) change(specimen *specimen, next *step) string {
	address := specimen.address()
	id := s.Entry(address).ID()
	moves := []string{"keep", "edit", "edit", "edit", "destroy", "replace", "create first", "rename", "rename and move", "drift", "import"}
	move := moves[s.random.IntN(len(moves))]
	switch move {
	case "keep":
		next.unchanged = append(next.unchanged, address)
	case "edit":
		specimen.edition = (specimen.edition + 1 + s.random.IntN(catalog.Editions-1)) % catalog.Editions
		return fmt.Sprint("edit to ", specimen.edition)
	case "replace":
		next.flags = append(next.flags, "-replace="+address)
	case "create first":
		next.flags, next.createFirst[specimen], next.collides = append(next.flags, "-replace="+address), true, true
	case "rename":
		specimen.label, next.collides = specimen.label+"r", true
	case "rename and move":
		specimen.label += "m"
		next.blocks += fmt.Sprintf("moved {\nfrom = %s\nto = %s\n}\n", address, specimen.address())
	case "drift":
		if specimen.Drift != nil {
			specimen.Drift(id)
		}
	case "import":
		next.imported[address] = id
		next.blocks += fmt.Sprintf("import {\nto = %s\nid = %q\n}\n", address, id)
	}
	return move
}

func (s *storm) configure(next step) {
	config := next.blocks
	for _, specimen := range s.present {
		config += specimen.block(s.rerun, fmt.Sprintf("lifecycle { create_before_destroy = %t }", next.createFirst[specimen]))
	}
	s.Config(config)
}
