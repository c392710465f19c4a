package nvim_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

func numbered(word string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "- %s %d.\n", word, i+1)
	}
	return text.String()
}

func TestStreamingKeepsFocusAndScrollPosition(t *testing.T) {
	inEachNeovim(t, func(t *testing.T, e *editor) {
		release := make(chan struct{})
		e.script(modeltest.Reply{Text: numbered("early", 100), Hold: release}, say(numbered("late", 100)))
		e.start()
		e.keys(":Pillion ask talk<CR>")
		e.see("early 100.", "C-c stop")
		e.expect("vim.fn.bufname()", "notes.txt")

		e.keys(":Pillion<CR>and more<CR>")
		e.see("and more Queued")
		e.keys("<Esc><Tab>30Gzt<Tab>")
		e.seeGone("early 100.")
		close(release)
		e.modelGot(1, "and more")
		e.idle()
		if !e.shows("early 30.") || e.shows("late") {
			t.Errorf("the transcript scrolled:\n%s", e.screen())
		}
		e.keys("<Esc><Tab>G")
		e.see("late 100.")
	})
}

func TestStop(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(modeltest.Reply{Text: "Half an answer", Hold: make(chan struct{})}, run("echo started; sleep 600"), run("touch never"))
		e.start()
		e.chat("talk")
		e.see("Half an answer")
		e.keysInTurn("<C-c>")
		e.idle()

		e.expect("vim.fn.mode()", "i")
		e.keys("run<CR>")
		e.answer("sleep 600", "y")
		e.see("Running", " started ")
		e.keysInTurn("<C-c>")
		e.idle()

		e.expect("vim.fn.mode()", "i")
		e.keys("ask<CR>")
		e.see("C-g then")
		e.keysInTurn("<C-c>")
		e.seeGone("C-g then")
		e.expect(`require("pillion").statusline():match("code · %a+")`, "code · stopped")
		e.expect("vim.fn.filereadable('never') .. vim.fn.maparg('<C-g>', 'i')", "0")
	})
}

func TestStopWhileNeovimIsBusy(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(modeltest.Reply{Text: "Half an answer", Hold: make(chan struct{})})
		e.start()
		e.chat("talk")
		e.see("Half an answer")
		e.keys("<Cmd>call writefile([''], 'busy') | while 1 | endwhile<CR>")
		e.expectFile("busy", "\n")
		e.keys("<C-c>")
		e.idle()
		e.expect("vim.fn.mode()", "i")
	})
}

func TestMentionsAndCommands(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.write(serversFile, testkit.JSON(e.everything()))
		e.write("docs/über uns.md", "We are few.\n")
		e.write(".pillion/commands/shout.md", "Answer in capitals.\n")
		e.script(say("Listed."), say("Mentioned."), say("SHOUTED."))
		e.start()
		e.chat("hello")
		e.see("Listed.")

		e.keys("é @mc")
		e.see("@mcp: keyword")
		e.keys("<Tab>")
		e.see("everything: server")
		e.keys("<Tab>")
		e.see("echo tool", "@mcp:everything:")
		e.keys("sum")
		e.seeGone("echo tool")
		e.see("Returns the sum", "First number")
		e.keys("<CR> with @uns")
		e.see(`uns.md" file`)
		e.keys("<Tab><CR>")
		e.modelGot(1, `é @mcp:everything:get-sum with @"docs/über uns.md"`, "First number", "We are few.")
		e.see("Mentioned.")

		e.keys("/sh")
		e.see("/shout command")
		e.keys("out<CR>")
		e.modelGot(2, "Answer in capitals.")
	})
}

func TestCompletionOverLSP(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script()
		e.initLua(`require("pillion").setup({ autocomplete = false })`)
		e.start()
		e.keys(":setlocal omnifunc=<CR>:Pillion<CR>")
		e.see("code · scripted")
		e.keys("read @note<C-x><C-o>")
		e.see("@notes.txt")
		e.keys("<Tab>")
		e.expectBuffer("pillion://input", "read @notes.txt")
		e.expect(`vim.fn.getbufvar("notes.txt", "&omnifunc")`, "")
	})
}

func TestTodosSubtasksAndImages(t *testing.T) {
	inEachNeovim(t, func(t *testing.T, e *editor) {
		e.write(serversFile, testkit.JSON(e.everything()))
		opened := e.recordOpened()
		todos := []object{{"text": "Plan it", "status": "completed"}, {"text": "Draw it", "status": "in_progress"}}
		e.script(call("update_todo_list", object{"todos": todos}), call("new_task", object{"mode": "ask", "message": "Fetch the logo"}),
			useTool("get-tiny-image", object{}), say("The child saw it."), say("The parent is done."), say("A logo."))
		e.start()
		e.chat("go")
		e.answer("start a subtask", "y")
		e.see("Todo 1/2")
		e.answer("Tool: get-tiny-image", "y")
		e.see("The parent is done.")
		e.seeGone("get-tiny-image")

		e.keys("<Esc><Tab>/Todo 1<CR><CR>")
		e.see("✓ Plan it", "● Draw it")
		e.keys("/Fetch the logo<CR>o")
		e.see("subtask › ask", "get-tiny-image Completed")
		e.keys("Go")
		data, err := os.ReadFile(e.lua("return " + opened))
		if err != nil || !strings.HasPrefix(string(data), "\x89PNG") {
			t.Errorf("o opened no PNG: %v", err)
		}
		e.keys("<BS>")
		e.see("The parent is done.")

		e.write("my logo.png", string(data))
		e.keys(":Pillion image my<Tab><CR>")
		e.see("+ 1 image")
		e.keys("and this?<CR>")
		e.modelGot(5, "and this?")
		if images := e.model.Requests()[5].Last().Images; len(images) != 1 || string(images[0].Data) != string(data) {
			t.Errorf("the model got %d images, or another one", len(images))
		}
	})
}

func TestOnlyTheModelsTextIsMarkdown(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		const link = "[a](http://b) %{1+1} **c**"
		first := run("echo '" + link + "'")
		first.Text = "Some **bold** text\n```lua\nlocal unclosed = 1"
		e.script(first, say("More **bold** text"))
		e.start()
		e.chat(link)
		e.answer("echo '"+link+"'", "y")
		e.see("› "+link, "Some bold text", "More bold text", "echo '"+link+"'", "─ "+link)
		e.keys("<Esc><Tab>/unclosed<CR>gy")
		e.expect(`vim.fn.getreg('"')`, "local unclosed = 1\n")
	})
}

func TestPickers(t *testing.T) {
	inEachNeovim(t, func(t *testing.T, e *editor) {
		e.script(say("Hi."))
		cheap := testkit.JSON(object{"cheap": object{"baseUrl": e.model.URL, "name": "small"}})
		e.write(settingsFile, `{"profiles":`+cheap+`,`+e.read(settingsFile)[1:])
		e.initLua(`vim.ui.select = function(items, options, choose)
			choose(vim.iter(items):find(function(item) return options.format_item(item):find(vim.g.wanted) end))
		end`)
		e.start()
		e.keys(":Pillion mod<Tab> archi<Tab><CR>:Pill<Tab> op<Tab><CR>")
		e.see("architect · scripted")
		e.keys("<Esc>:let g:wanted = 'reviewer'<CR>gm")
		e.see("reviewer · scripted")
		e.keys(":let g:wanted = 'cheap'<CR>gM")
		e.see("reviewer · small")
		e.keys("ihello<CR>")
		e.see("Hi.")
		if got := e.model.Requests()[0].Model; got != "small" {
			t.Errorf("the model is %s", got)
		}
		e.keys("<Esc>gn")
		e.seeGone("Hi.")
		e.keys("<Esc>:let g:wanted = 'hello'<CR>gh")
		e.see("Hi.")
	})
}

func TestWindows(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.write("other.txt", "elsewhere\n")
		e.script(say("Still here."))
		e.initLua(`vim.o.number = true; vim.keymap.set("n", "<F2>", "<Plug>(pillion-toggle)")`)
		e.start()
		e.chat("hello")
		e.see("Still here.")
		e.keys("a draft<Esc>:edit other.txt<CR>")
		e.see("1 elsewhere", "Still here.", "a draft")
		e.expect("vim.fn.winnr() .. vim.fn.winnr('$')", "13")

		e.keys("<F2>")
		e.seeGone("Still here.")
		e.keys("<F2>")
		e.see("Still here.", "a draft")
		e.keys("<Esc>:quit<CR>")
		e.expect("vim.fn.winnr('$')", "1")

		e.lua(`vim.cmd("bwipeout " .. vim.fn.bufnr("pillion://chat") .. " | bdelete " .. vim.fn.bufnr("pillion://input"))`)
		e.keys(":tabnew<CR><F2>")
		e.see("Still here.", "Ask anything")
	})
}

func TestUpMovesInAWrappedDraftBeforeItRecalls(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(say("Heard."))
		e.start()
		e.chat("first")
		e.see("Heard.")
		draft := strings.Repeat("word ", 13) + "end"
		e.keys(draft)
		e.see("word end")
		e.keys("<Up>")
		e.expect("vim.fn.winline()", "1")
		e.expectBuffer("pillion://input", draft)
		e.keys("<Up>")
		e.expectBuffer("pillion://input", "first")
		e.keys("<Down>")
		e.expectBuffer("pillion://input", draft)
		e.keys("<Esc>ccshort<C-j>a longer line")
		e.see("a longer line")
		e.keys("<Up>X")
		e.expectBuffer("pillion://input", "shortX|a longer line")
	})
}

func TestTheChatsBuffersOutsideItsWindows(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(say("Heard."), say("Here too."))
		e.start()
		e.keys(":split pillion://input<CR>ifrom a session<Esc>:Pillion<CR><CR>")
		e.modelGot(0, "from a session")
		e.see("Heard.")
		e.keys("<Esc><Tab>:tab split<CR>iin a tab<CR>")
		e.modelGot(1, "in a tab")
	})
}
