package soak

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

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
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		// The state and the parent follow the name, which may hold anything.
		fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
		if len(fields) > 1 && fields[1] == strconv.Itoa(parent) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			children = append(children, pid)
		}
	}
	return children
}

// expectNoProcess is for when all sidecars have been waited for. It returns how long their orphans lived on.
func expectNoProcess(t *testing.T) time.Duration {
	t.Helper()
	began := time.Now()
	for ; time.Since(began) < editortest.Patience/2; time.Sleep(10 * time.Millisecond) {
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err == syscall.ECHILD { //nolint:errorlint // never wrapped
			return time.Since(began)
		} else if pid > 0 {
			for pid > 0 {
				pid, _ = syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
			}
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
