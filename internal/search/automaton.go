package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// maxStates bounds memory. Past it the automaton starts afresh.
	maxStates = 4096
	// width is the length of a state's row in the table, and state ids are multiples of it.
	width = 256
	// endOfLine stands in the table at a byte that no line holds.
	endOfLine = '\n'
	noRune    = -1
)

// Entries of the table that are not states.
const (
	unknown int32 = -1 - iota
	matched
	failed
)

// automaton is a DFA whose states are built as the text needs them. It says only whether a line matches.
type automaton struct {
	program *syntax.Prog
	// table maps a state plus an ASCII byte to the next state; wide does so for other runes.
	table  []int32
	wide   map[[2]int32]int32
	states []state
	ids    map[string]int32
}

// state is the instructions that wait for the next rune, and as much of the last rune as ^ and \b need.
type state struct {
	waiting  []uint32
	previous rune
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program}
	a.reset()
	return a
}

// reset leaves only state 0, the start of a line.
func (a *automaton) reset() {
	a.table, a.states = a.table[:0], a.states[:0]
	a.wide, a.ids = map[[2]int32]int32{}, map[string]int32{}
	a.intern(state{previous: noRune})
}

func (a *automaton) match(line []byte) bool {
	current, table := int32(0), a.table
	for i := 0; i < len(line); i++ {
		next := table[int(current)+int(line[i])]
		if next < 0 {
			if next == unknown {
				r, size := utf8.DecodeRune(line[i:])
				i += size - 1
				next = a.step(current, r)
				table = a.table
			}
			if next < 0 {
				return next == matched
			}
		}
		current = next
	}
	if table[current+endOfLine] == unknown {
		table[current+endOfLine] = a.follow(a.states[current/width], noRune)
	}
	return table[current+endOfLine] == matched
}

// step returns the state after r, and remembers it.
func (a *automaton) step(current int32, r rune) int32 {
	if next, ok := a.wide[[2]int32{current, r}]; ok {
		return next
	}
	from := a.states[current/width]
	if len(a.states) >= maxStates || len(a.wide) >= maxStates*64 {
		a.reset()
		current = a.intern(from)
	}
	next := a.follow(from, r)
	if r < utf8.RuneSelf {
		a.table[current+r] = next
	} else {
		a.wide[[2]int32{current, r}] = next
	}
	return next
}

// follow runs the program from a state, and from its start since a match may begin anywhere, over one rune.
func (a *automaton) follow(from state, r rune) int32 {
	holds := syntax.EmptyOpContext(from.previous, r)
	seen := make([]bool, len(a.program.Inst))
	pending := append(slices.Clone(from.waiting), uint32(a.program.Start))
	next := state{previous: ' '}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &a.program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holds == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if r != noRune && inst.MatchRune(r) {
				next.waiting = append(next.waiting, inst.Out)
			}
		}
	}
	if r == noRune || len(next.waiting) == 0 && a.program.StartCond()&(syntax.EmptyBeginText|syntax.EmptyBeginLine) != 0 {
		return failed
	}
	if syntax.IsWordChar(r) {
		next.previous = 'a'
	}
	return a.intern(next)
}

func (a *automaton) intern(s state) int32 {
	slices.Sort(s.waiting)
	s.waiting = slices.Compact(s.waiting)
	key := []byte{byte(s.previous)}
	for _, at := range s.waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	id, ok := a.ids[string(key)]
	if !ok {
		id = int32(len(a.table))
		a.ids[string(key)] = id
		a.states = append(a.states, s)
		a.table = append(a.table, slices.Repeat([]int32{unknown}, width)...)
	}
	return id
}
