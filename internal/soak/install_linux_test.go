package soak

import (
	"archive/zip"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

var dist = flag.String("soak.dist", "", "the `folder` of the packages; without it the install tests are skipped")

// newUser is a home outside the checkout, with a model and the real everything server set up and no Pillion.
type newUser struct {
	*testkit.Sandbox
	t     *testing.T
	model *modeltest.Server
}

func arrive(t *testing.T) newUser {
	if *dist == "" {
		t.Skip("`make test-install` runs this")
	}
	u := newUser{testkit.NewSandbox(t), t, modeltest.New(t, modeltest.Script(
		calling(useTool("everything", "get-sum", object{"a": 1200, "b": 34})), modeltest.Reply{Text: "Finished"},
	))}
	u.Configure(u.model.URL, nil)
	u.Servers(object{"everything": object{"command": testkit.Tool(t, "mcp-server-everything")}})
	u.Env = append(u.Env, "PATH="+filepath.Join(u.Home, "bin")+":"+testkit.Path(), "GOBIN="+filepath.Join(u.Home, "bin"))
	// A new user's Go would fetch and compile the same, only slowly.
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS", "GOTOOLCHAIN"} {
		value, err := exec.Command("go", "env", name).Output()
		check(t, err)
		u.Env = append(u.Env, name+"="+strings.TrimSpace(string(value)))
	}
	return u
}

func (u newUser) shell(line string, args ...string) *exec.Cmd {
	cmd := exec.Command("sh", append([]string{"-ec", line, "sh"}, args...)...)
	cmd.Dir, cmd.Env = u.Workspace, u.Env
	return cmd
}

func (u newUser) do(line string, args ...string) {
	u.t.Helper()
	if output, err := u.shell(line, args...).CombinedOutput(); err != nil {
		u.t.Fatalf("%s: %v\n%s", line, err, output)
	}
}

func repositoryURL() string { return "file://" + filepath.Clean(testkit.Root()) }

func (u newUser) unpack() {
	u.do(`cd; mkdir bin; tar -xzf "$1/$2.tar.gz"; install "$2/pillion" bin`, *dist, "pillion-linux-"+runtime.GOARCH)
}

// finishJob approves the model's call with these keys, and sees the server's answer reach the model.
func (u newUser) finishJob(screen *testkit.Terminal, prompt, keys string) {
	u.t.Helper()
	screen.After(prompt, "")
	if requests := len(u.model.Requests()); requests != 1 {
		u.t.Fatalf("the model has had %d requests before the approval", requests)
	}
	screen.After("", keys)
	screen.After("Finished", "")
	contains(u.t, u.model.Requests()[1].Last().Text, "1234")
}

func (u newUser) runJobOnTerminal() {
	screen := testkit.OnTerminal(u.t, u.shell(`exec pillion run "Add them."`))
	u.finishJob(screen, "[y]es", "y\n")
	check(u.t, screen.Cmd.Wait())
}

func (u newUser) runJobInNeovim(firstCommand string) {
	screen := testkit.OnTerminal(u.t, u.shell(`TERM=xterm exec "$1" -n -i NONE -c "$2"`, testkit.Tool(u.t, "nvim-0.12"), firstCommand))
	screen.Patience = 8 * time.Minute // a first build
	screen.After("scripted", "Add them.\r")
	u.finishJob(screen, "C-g", "\x07y")
	screen.After("", "\x1c\x0e:qa!\r")
	check(u.t, screen.Cmd.Wait())
}

func TestInstallFromPackage(t *testing.T) {
	u := arrive(t)
	u.unpack()
	u.runJobOnTerminal()
}

func TestInstallPluginFromPackage(t *testing.T) {
	u := arrive(t)
	u.unpack()
	u.do("pillion install nvim")
	u.runJobInNeovim("Pillion")
}

func TestInstallFromClone(t *testing.T) {
	u := arrive(t)
	u.do(`cd; git clone -q "$1" pillion; cd pillion; go install ./cmd/pillion; cd; rm -rf pillion`, repositoryURL())
	u.runJobOnTerminal()
}

func TestInstallPluginFromURL(t *testing.T) {
	u := arrive(t)
	u.Write(filepath.Join(u.Home, ".config/nvim/init.lua"), "vim.pack.add({ "+testkit.JSON(repositoryURL())+" }, { confirm = false })\n")
	u.runJobInNeovim(`execute "Pillion" | Pillion build`)
}

// The packages for other systems cannot run here, but they can be held against their names.
func TestInstallPackagesAreSound(t *testing.T) {
	u := arrive(t)
	u.do(`cd "$1"; sha256sum -c SHA256SUMS; test "$(ls pillion-* | wc -l)" = "$(wc -l < SHA256SUMS)"`, *dist)
	extensions, _ := filepath.Glob(filepath.Join(*dist, "*.vsix"))
	if len(extensions) == 0 {
		t.Fatal("there is no .vsix file")
	}
	for _, path := range extensions {
		name := strings.TrimSuffix(filepath.Base(path), ".vsix")
		platform, program, archive := strings.Split(name, "-")[1:], "pillion", os.DirFS(u.Workspace)
		if platform[0] == "windows" {
			program, archive = "pillion.exe", openZip(t, filepath.Join(*dist, name+".zip"))
		} else {
			u.do(`tar -xzf "$1"`, filepath.Join(*dist, name+".tar.gz"))
		}
		binary := readFrom(t, archive, name+"/"+program)
		expectReleaseBuild(t, binary, platform[0], platform[1])
		contains(t, string(readFrom(t, archive, name+"/LICENSE")), "Apache License")
		contains(t, string(readFrom(t, archive, name+"/THIRD-PARTY-LICENSES")), "modernc.org/sqlite@")
		if !bytes.Equal(binary, readFrom(t, openZip(t, path), "extension/bin/"+program)) {
			t.Errorf("%s holds another binary than its archive", path)
		}
		t.Logf("%s: %.1f MB", name, float64(len(binary))/1e6)
	}
}

func expectReleaseBuild(t *testing.T, binary []byte, system, processor string) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	check(t, err)
	contains(t, info.String(), "GOOS="+system, "GOARCH="+processor, "CGO_ENABLED=0", "-trimpath=true")
	if file, err := elf.NewFile(bytes.NewReader(binary)); err == nil && (file.Section(".interp") != nil || file.Section(".symtab") != nil) {
		t.Errorf("the binary for %s/%s is not static and stripped", system, processor)
	}
}

func openZip(t *testing.T, path string) fs.FS {
	archive, err := zip.OpenReader(path)
	check(t, err)
	t.Cleanup(func() { archive.Close() })
	return archive
}

func readFrom(t *testing.T, archive fs.FS, name string) []byte {
	data, err := fs.ReadFile(archive, name)
	check(t, err)
	return data
}
