package integration

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

// stockNeovim has no plugin and no handler of ours. It notes what each prompt says, and real keys answer it.
const stockNeovim = `
vim.o.more = false
local id = vim.lsp.start({ name = "pillion", cmd = { vim.env.PILLION, "serve" }, root_dir = vim.uv.cwd() })
local client = vim.lsp.get_client_by_id(id)
assert(vim.wait(60000, function() return client.initialized end))
local inputlist, asked = vim.fn.inputlist, 0
vim.fn.inputlist = function(lines)
  asked = asked + 1
  vim.fn.writefile(vim.split(table.concat(lines, "\n"), "\n"), vim.env.HOME .. "/prompt.tmp")
  os.rename(vim.env.HOME .. "/prompt.tmp", vim.env.HOME .. "/prompt" .. asked)
  return inputlist(lines)
end
client:request("workspace/executeCommand", { command = "pillion.run", arguments = { { prompt = "Echo, then write it down." } } },
  function(err, result)
    vim.fn.writefile({ vim.json.encode(err or result) }, vim.env.HOME .. "/outcome")
    vim.cmd("qall!")
  end)
`

type neovim struct {
	t       *testing.T
	w       world
	program string
	asked   int
	exited  chan error
}

func startNeovim(t *testing.T, w world) *neovim {
	n := &neovim{t: t, w: w, program: testkit.Tool(t, "nvim-0.12"), exited: make(chan error, 1)}
	w.Write(filepath.Join(w.Home, "stock.lua"), stockNeovim)
	cmd := exec.Command(n.program, "--clean", "--headless", "-n", "--listen", n.socket(), "notes.txt", "-c", "luafile "+filepath.Join(w.Home, "stock.lua"))
	cmd.Dir, cmd.Env = w.Workspace, append(w.Env, "PILLION="+testkit.Binary(t))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { n.exited <- cmd.Wait() }()
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	return n
}

func (n *neovim) socket() string { return filepath.Join(n.w.Home, "s") }

func (n *neovim) take(name string) string {
	path := filepath.Join(n.w.Home, name)
	testkit.Eventually(n.t, "Neovim writes "+name, func() bool {
		data, _ := os.ReadFile(path)
		return len(data) > 0
	})
	defer os.Remove(path)
	return n.w.Read(path)
}

func (n *neovim) prompt() string {
	n.asked++
	return n.take("prompt" + strconv.Itoa(n.asked))
}

func (n *neovim) press(keys string) {
	if out, err := exec.Command(n.program, "--clean", "--server", n.socket(), "--remote-send", keys).CombinedOutput(); err != nil {
		n.t.Fatalf("%v: %s", err, out)
	}
}

func (n *neovim) outcome() string {
	defer func() { <-n.exited }()
	return n.take("outcome")
}

// everything is the real server-everything behind a wrapper that records each start.
type everything struct{ starts string }

func addEverything(t *testing.T, w world, more object) everything {
	e := everything{filepath.Join(w.Home, "starts")}
	entry := object{"command": "sh", "args": []string{"-c", `echo $$ >>"$0"; exec "$1"`, e.starts, testkit.Tool(t, "mcp-server-everything")}}
	maps.Copy(entry, more)
	w.Servers(object{"everything": entry})
	return e
}

func (e everything) counts() (started, running int) {
	data, _ := os.ReadFile(e.starts)
	for line := range strings.FieldsSeq(string(data)) {
		pid, _ := strconv.Atoi(line)
		if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
			running++
		}
		started++
	}
	return started, running
}

func TestTheMainJobInStockNeovim(t *testing.T) {
	t.Parallel()
	echo := useTool("everything", "echo", object{"message": "hello from the model"})
	w := newWorld(t, nil, modeltest.Script(
		echo,
		call("edit_file", object{"path": "notes.txt", "edits": []object{{"old_text": "nothing yet", "new_text": "it echoed"}}}),
		say("Written down."),
		echo,
		say("As you wish."),
	))
	w.Write("notes.txt", "nothing yet\n")
	server := addEverything(t, w, nil)
	// On a loaded machine the first listing can take longer than a task waits for it.
	equal(t, "mcp test", w.Run("mcp", "test", "everything").Code, 0)

	editor := startNeovim(t, w)
	contains(t, editor.prompt(), "Server: everything", "Tool: echo", `"message": "hello from the model"`, "1: Deny", "2: Approve")
	editor.press("2<CR>")
	contains(t, editor.prompt(), "edit notes.txt", "-nothing yet", "+it echoed")
	equal(t, "the result", w.heard(1), "Echo: hello from the model")
	editor.press("2<CR>")
	contains(t, editor.outcome(), `"completed"`, "Written down.")
	equal(t, "the file", w.Read("notes.txt"), "it echoed\n")
	testkit.Eventually(t, "the server has gone with the editor", func() bool {
		_, running := server.counts()
		return running == 0
	})

	before, _ := server.counts()
	editor = startNeovim(t, w)
	contains(t, editor.prompt(), "Tool: echo")
	contains(t, w.model.Requests()[3].System, "## everything", "- echo {message: string", "- get-sum")
	editor.press("1<CR>")
	contains(t, editor.outcome(), `"completed"`)
	contains(t, w.heard(4), "denied")
	after, _ := server.counts()
	equal(t, "starts of the server in the second launch", after-before, 0)
}
