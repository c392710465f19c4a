package soak

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
)

// adoptOrphans makes this process the parent of whatever a killed sidecar leaves, however well it hides.
// A test that calls it cannot be parallel.
func adoptOrphans(t *testing.T) {
	const setChildSubreaper = 36
	if _, _, errno := syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 1, 0); errno != 0 {
		t.Fatal(errno)
	}
	t.Cleanup(func() { _, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, setChildSubreaper, 0, 0) })
}

func childrenOf(parent int) (children []int) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, path := range threads {
		list, _ := os.ReadFile(path)
		for _, field := range strings.Fields(string(list)) {
			pid, _ := strconv.Atoi(field)
			children = append(children, pid)
		}
	}
	return children
}

// expectNoProcess is for when all sidecars have been waited for. It returns how long their orphans lived on.
func expectNoProcess(t *testing.T) time.Duration {
	t.Helper()
	began := time.Now()
	for time.Since(began) < editortest.Patience/2 {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); errors.Is(err, syscall.ECHILD) {
			return time.Since(began)
		} else if pid == 0 {
			time.Sleep(10 * time.Millisecond)
		}
	}
	for _, pid := range childrenOf(os.Getpid()) {
		line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		t.Errorf("a process is left: %q", line)
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	return time.Since(began)
}

// footprint is what a process holds, as the kernel sees it.
type footprint struct{ kilobytes, descriptors, children int }

func footprintOf(t *testing.T, pid int) footprint {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(t, err)
	// The rest of the resident set is the binary's own pages, which all sidecars share.
	kilobytes, err := strconv.Atoi(string(regexp.MustCompile(`RssAnon:\s+(\d+)`).FindSubmatch(status)[1]))
	check(t, err)
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	check(t, err)
	return footprint{kilobytes, len(descriptors), len(childrenOf(pid))}
}

// goroutinesIn counts those of a SIGQUIT dump by what started them, without the runtime's own.
func goroutinesIn(dump string) (total int, byCreator map[string]int) {
	byCreator = map[string]int{}
	for _, match := range regexp.MustCompile(`(?m)^created by (\S+)`).FindAllStringSubmatch(dump, -1) {
		if !strings.HasPrefix(match[1], "runtime.") {
			byCreator[match[1]]++
			total++
		}
	}
	return total, byCreator
}

// A watchdog that looks for a tree while its root is still forking can miss it.
func TestKillAtAServersStartLeavesNoProcess(t *testing.T) {
	adoptOrphans(t)
	box, random := testkit.NewSandbox(t), dice(t, "kills")
	// timeout moves to a process group of its own, and its parent exits at once.
	const server = "(timeout 120 sleep 120 &); trap '' TERM HUP; sleep 120"
	box.Servers(object{"deaf": object{"command": "sh", "args": []string{"-c", server}}})
	for range sized(8, 200) {
		e := editortest.Start(t, box, answering(approve))
		go func() { _ = e.Call(string(api.TestServer), api.ServerRef{Server: "deaf"}, nil) }()
		for began := time.Now(); len(childrenOf(e.Process.Process.Pid)) == 0; {
			if time.Since(began) > editortest.Patience {
				t.Fatal("the server did not start")
			}
		}
		time.Sleep(moment(random, 20*time.Millisecond))
		e.Kill()
	}
	t.Logf("the last process ended after %s", expectNoProcess(t))
}
