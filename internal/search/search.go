// Package search finds the lines that match a regular expression, much faster than package regexp does:
// it skips to literals that every match holds, and checks lines with a lazily built DFA.
package search

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"regexp/syntax"
)

const (
	chunkSize = 64 << 10
	// maxLine bounds memory: a longer line is searched in pieces.
	maxLine = 16 << 20
)

// Pattern is a compiled regular expression, which goroutines may share.
type Pattern struct {
	// Regexp finds the place of a match within its line.
	Regexp  *regexp.Regexp
	program *syntax.Prog
	needles []needle
}

// Compile parses RE2 syntax. A match lies within one line.
func Compile(expression string) (*Pattern, error) {
	compiled, err := regexp.Compile(expression)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	program, err := syntax.Compile(tree)
	if err != nil {
		return nil, err
	}
	return &Pattern{Regexp: compiled, program: program, needles: needlesOf(tree)}, nil
}

// Scanner searches one text after another, for one goroutine.
type Scanner struct {
	automaton *automaton
	finder    finder
	buffer    []byte
}

// NewScanner returns a scanner for the pattern.
func (p *Pattern) NewScanner() *Scanner {
	return &Scanner{automaton: newAutomaton(p.program), finder: newFinder(p.needles), buffer: make([]byte, chunkSize)}
}

// Scan calls found with each matching line, which has no ending and is valid only during the call.
// It stops early when accept refuses the first chunk of the text.
func (s *Scanner) Scan(source io.Reader, accept func(head []byte) bool, found func(number int, line []byte)) error {
	number, kept := 1, 0
	for first := true; ; first = false {
		read, err := io.ReadFull(source, s.buffer[kept:])
		last := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
		if err != nil && !last {
			return err
		}
		chunk := s.buffer[:kept+read]
		if first && !accept(chunk) {
			return nil
		}
		if last {
			s.scanLines(chunk, number, found)
			return nil
		}
		end := bytes.LastIndexByte(chunk, '\n') + 1
		if end == 0 && len(chunk) >= maxLine {
			end = len(chunk)
		}
		s.scanLines(chunk[:end], number, found)
		number += bytes.Count(chunk[:end], []byte{'\n'})
		if end == 0 {
			s.buffer = make([]byte, 2*len(chunk))
		}
		kept = copy(s.buffer, chunk[end:])
	}
}

func (s *Scanner) scanLines(chunk []byte, number int, found func(int, []byte)) {
	s.finder.reset()
	counted := 0
	for start := 0; start < len(chunk); {
		candidate := s.finder.find(chunk, start)
		if candidate == len(chunk) {
			return
		}
		start += bytes.LastIndexByte(chunk[start:candidate], '\n') + 1
		end := len(chunk)
		if length := bytes.IndexByte(chunk[candidate:], '\n'); length >= 0 {
			end = candidate + length
		}
		line := chunk[start:end]
		if len(line) > 0 && line[len(line)-1] == '\r' {
			line = line[:len(line)-1]
		}
		if s.automaton.match(line) {
			number += bytes.Count(chunk[counted:start], []byte{'\n'})
			counted = start
			found(number, line)
		}
		start = end + 1
	}
}
