package soak

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// terminal is a program on a pseudo-terminal, and all that it has written there.
type terminal struct {
	t        *testing.T
	process  *exec.Cmd
	keyboard io.Writer

	mu      sync.Mutex // guards written
	written strings.Builder
}

func onTerminal(t *testing.T, process *exec.Cmd) *terminal {
	t.Helper()
	ours, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	t.Cleanup(func() { ours.Close() })
	check(t, unix.IoctlSetPointerInt(int(ours.Fd()), unix.TIOCSPTLCK, 0))
	check(t, unix.IoctlSetWinsize(int(ours.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 200}))
	number, err := unix.IoctlGetUint32(int(ours.Fd()), unix.TIOCGPTN)
	check(t, err)
	theirs, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(t, err)
	defer theirs.Close()
	process.Stdin, process.Stdout, process.Stderr = theirs, theirs, theirs
	process.Env, process.SysProcAttr = append(process.Env, "TERM=xterm"), &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t, process.Start())
	t.Cleanup(func() { _ = process.Process.Kill() })
	screen := &terminal{t: t, process: process, keyboard: ours}
	go func() { _, _ = io.Copy(screen, ours) }()
	return screen
}

func (s *terminal) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written.Write(output)
}

func (s *terminal) text() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written.String()
}

// see waits for a word, for as long as a first build may take.
func (s *terminal) see(word string) {
	s.t.Helper()
	for began := time.Now(); !strings.Contains(s.text(), word); time.Sleep(20 * time.Millisecond) {
		if time.Since(began) > 8*time.Minute {
			s.t.Fatalf("%q never came:\n%q", word, s.text())
		}
	}
}

func (s *terminal) press(keys string) {
	s.t.Helper()
	_, err := io.WriteString(s.keyboard, keys)
	check(s.t, err)
}
