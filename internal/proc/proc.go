// Package proc finds programs and runs them as process trees that never outlive Pillion.
package proc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"
)

// surveyDelay lets one survey serve many messages.
const surveyDelay = 500 * time.Millisecond

// Spec says what to start.
type Spec struct {
	// Program is a path, such as [Finder.LookPath] returns. A bare name is looked up on our own PATH.
	Program string
	Args    []string
	Dir     string
	// Env is the whole environment; nil means ours. Of two entries with one name the last counts.
	Env []string
	// Stdin gives the process a pipe to read. Otherwise its input is empty.
	Stdin bool
	// MergeOutput sends stderr to [Process.Stdout] too, in the order written.
	MergeOutput bool
}

// Process is a running program with all that it starts. The tree ends when the program exits, when
// it is stopped, and when Pillion ends in any way. It has no access to our terminal or pipes.
type Process struct {
	// Stdin is nil unless the spec asked for it.
	Stdin io.WriteCloser
	// Stdout and Stderr must be read or closed. They give EOF once the tree is gone and they are
	// drained, also after Wait and Stop. Stderr is nil if it is merged.
	Stdout, Stderr io.ReadCloser

	cmd       *exec.Cmd
	tree      *tree
	surveyDue atomic.Bool
	endTree   func()
	exited    chan struct{}
	err       error // set before exited is closed
}

// Start runs a program.
func Start(spec Spec) (*Process, error) {
	cmd := exec.Command(spec.Program, spec.Args...)
	cmd.Dir, cmd.Env = spec.Dir, spec.Env
	if err := check(cmd); err != nil {
		return nil, fmt.Errorf("cannot start %s: %w", spec.Program, err)
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	pipes := &pipeSet{}
	defer pipes.closeTheirs()
	p.connect(spec, pipes)
	tree, err := (*tree)(nil), pipes.err
	if err == nil {
		tree, err = startTree(cmd, pipes.stdin)
	}
	if err != nil {
		pipes.closeOurs()
		return nil, fmt.Errorf("cannot start %s: %w", spec.Program, err)
	}
	if p.tree = tree; spec.Stdin {
		p.Stdin = inputPipe{pipes.stdin, tree}
	}
	p.endTree = sync.OnceFunc(func() {
		tree.end()
		pipes.treeEnded()
	})
	go p.watch()
	return p, nil
}

// check finds the faults that a failed start would blame on the wrong file.
func check(cmd *exec.Cmd) error {
	if cmd.Err != nil || cmd.Dir == "" {
		return cmd.Err
	}
	if info, err := os.Stat(cmd.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("the folder %s does not exist", cmd.Dir)
	}
	return nil
}

func (p *Process) connect(spec Spec, pipes *pipeSet) {
	if spec.Stdin {
		p.cmd.Stdin = pipes.input()
	}
	p.Stdout, p.cmd.Stdout = pipes.output()
	if spec.MergeOutput {
		p.cmd.Stderr = p.cmd.Stdout
	} else {
		p.Stderr, p.cmd.Stderr = pipes.output()
	}
}

func (p *Process) watch() {
	p.err = p.cmd.Wait()
	close(p.exited)
	p.endTree()
}

// Survey has the tree's members noted soon. A child in a session of its own is known only by its parent,
// so without a survey it is lost when the program crashes. Closing Stdin makes one first.
func (p *Process) Survey() {
	if p.surveyDue.CompareAndSwap(false, true) {
		time.AfterFunc(surveyDelay, func() {
			p.surveyDue.Store(false)
			p.tree.survey()
		})
	}
}

// Pid is the program's process id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Done is closed when the program has exited.
func (p *Process) Done() <-chan struct{} { return p.exited }

// Wait waits for the program to exit and returns what [exec.Cmd.Wait] does. It may be called often.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// ExitCode waits for the program and returns its exit code, or -1 if a signal ended it.
func (p *Process) ExitCode() int {
	var exit *exec.ExitError
	if errors.As(p.Wait(), &exit) {
		return exit.ExitCode()
	}
	return 0
}

// Stop ends the whole tree and returns when it is gone: at once if it obeys TERM, else after about
// 2 s. It may be called often, and after the program has exited.
func (p *Process) Stop() {
	p.endTree()
	// Limited, since a process of another user, as under sudo, takes no signal from us.
	waitFor(p.exited, reapWait)
}
