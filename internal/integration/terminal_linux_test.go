package integration

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

// screen is pillion on a real terminal.
type screen struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	mu       sync.Mutex
	unread   string
}

func onTerminal(t *testing.T, cmd *exec.Cmd) *screen {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	check(err)
	check(unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	check(err)
	tty, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	check(err)
	defer tty.Close()
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = tty, tty, cmp.Or(cmd.Stderr, io.Writer(tty)), &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), keyboard.Close() })
	s := &screen{t: t, cmd: cmd, keyboard: keyboard}
	go func() { _, _ = keyboard.WriteTo(s) }()
	return s
}

func (s *screen) Write(output []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread += string(output)
	return len(output), nil
}

// after waits for text, types keys, and returns all that was shown up to it.
func (s *screen) after(text, keys string) (shown string) {
	s.t.Helper()
	testkit.Eventually(s.t, "the terminal shows "+text, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		before, rest, found := strings.Cut(s.unread, text)
		if found {
			shown, s.unread = before, rest
		}
		return found
	})
	_, _ = s.keyboard.WriteString(keys)
	return shown
}

func TestRunAsksOnTheTerminal(t *testing.T) {
	t.Parallel()
	const question = "what to do instead: "
	w := newWorld(t, nil, modeltest.Script(
		together(writeFile("a.txt"), writeFile("b.txt")),
		call("ask_followup_question", object{"question": "Which?", "suggestions": []string{"left", "right"}}),
		writeFile("c.txt"),
	))
	s := onTerminal(t, w.Command("run", "Write."))
	contains(t, s.after(question, "y\ny\n"), "create a.txt", "+text")
	s.after(question, "Not that one.\n")
	s.after("right", "")
	s.after("> ", "2\n")
	s.after(question, "\x03")
	s.after("stopped", "")
	_ = s.cmd.Wait()
	equal(t, "exit", s.cmd.ProcessState.ExitCode(), 1)
	equal(t, "files", [3]bool{exists(w, "a.txt"), exists(w, "b.txt"), exists(w, "c.txt")}, [3]bool{true, false, false})
	contains(t, w.heard(1)+w.heard(2), "said: Not that one.", "answered: right")
}

func TestAFirstRunOffersTheSetUp(t *testing.T) {
	t.Parallel()
	s := onTerminal(t, testkit.NewSandbox(t).Command("run", "Hello."))
	contains(t, s.after("[N]o: ", "y\n"), "No model is configured")
	contains(t, s.after("> ", "\x04"), "OpenAI", "Ollama")
	_ = s.cmd.Wait()
	equal(t, "exit", s.cmd.ProcessState.ExitCode(), 1)
}

func TestAQuestionShowsEvenIfStderrIsRedirected(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, modeltest.Script(writeFile("a.txt"), say("Written.")))
	cmd := w.Command("run", "Write.")
	cmd.Stderr = io.Discard
	s := onTerminal(t, cmd)
	contains(t, s.after("instead: ", "y\n"), "create a.txt")
	s.after("Written.", "")
	equal(t, "the end", s.cmd.Wait(), nil)
}
