//go:build unix

package tools

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestAnEditKeepsWhatIsAboutTheFile(t *testing.T) {
	r := newFileRig(t, map[string]string{"script": "a", "link": "-> script", "first": "a long text"})
	r.must(os.Chmod(r.path("script"), 0o751))
	r.must(os.Link(r.path("first"), r.path("second")))
	hasAttributes := unix.Setxattr(r.path("script"), "user.note", []byte("kept"), 0) == nil
	canGiveAway := os.Chown(r.path("script"), 1234, 5678) == nil
	r.edit("link", "a", "b")
	r.edit("first", "a long", "short")

	r.holds(r.snapshot(), `/script -rwxr-x--x "b"`, "/link L", "!.tmp")
	r.wantFile("second", "short text")
	if size, _ := unix.Getxattr(r.path("script"), "user.note", nil); hasAttributes && size != len("kept") {
		t.Error("an extended attribute was lost")
	}
	var stat unix.Stat_t
	if r.must(unix.Stat(r.path("script"), &stat)); canGiveAway && (stat.Uid != 1234 || stat.Gid != 5678) {
		t.Errorf("the owner became %d:%d", stat.Uid, stat.Gid)
	}
}

func TestAPipeBlocksNoTool(t *testing.T) {
	r := newFileRig(t, map[string]string{"a": "x"})
	r.must(syscall.Mkfifo(r.path("pipe"), 0o644))
	r.must(syscall.Mkfifo(r.path(".gitignore"), 0o644))
	for _, tool := range []string{"read_file", "list_files", "write_file", "delete_file"} {
		r.holds(r.call(tool, "path", "pipe"), "not a file")
	}
	r.equal(r.call("search_files", "pattern", "x"), "a:1:x\n")
}

func TestAKillAtAnyMomentTearsNoFileAndLosesNoUndo(t *testing.T) {
	version := func(n int) string { return strings.Repeat(fmt.Sprintf("%d %0999d\n", n, 0), 50) }
	if root := os.Getenv("PILLION_TEST_WRITES_IN"); root != "" {
		r := openFileRig(t, root, root+"/../state")
		r.call("read_file", "path", "a", "limit", 25)
		r.call("read_file", "path", "a", "offset", 26)
		for n := 1; n < 10_000; n++ {
			fmt.Println(r.call("write_file", "path", "a", "content", version(n)))
		}
	}
	r := newFileRig(t, map[string]string{"a": version(0)})
	start := r.snapshot()
	random := rand.New(rand.NewPCG(1, 2))
	for range 8 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), "PILLION_TEST_WRITES_IN="+r.root)
		output, err := writer.StdoutPipe()
		r.must(err)
		r.must(writer.Start())
		first, _ := bufio.NewReader(output).ReadString('\n')
		r.holds(first, "Edited a")
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond) // It varies the moment, and waits for nothing.
		r.must(writer.Process.Kill())
		_ = writer.Wait()

		content, err := os.ReadFile(r.path("a"))
		r.must(err)
		var n int
		_, _ = fmt.Sscan(string(content), &n)
		r.equal(string(content), version(n))
		r.undo(nil)
		r.wantSnapshot(start)
	}
}
