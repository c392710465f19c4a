package nvim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

func TestEditAnUnsavedBuffer(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(call("read_file", object{"path": "notes.txt"}), edit("notes.txt", "🙂 unsaved", "🙂 edited"), say("Edited."))
		e.initLua(`vim.api.nvim_create_autocmd("BufWritePre", { command = "call append(0, 'formatted')" })`)
		e.start()
		e.keys("A 🙂 unsaved<Esc>:Pillion ask go<CR>")
		e.modelGot(1, "one 🙂 unsaved")
		e.see("unsaved changes", "-one 🙂 unsaved", "+one 🙂 edited")
		e.expectFile("notes.txt", "one\ntwo\nthree\n")
		e.keys("<C-g>y")
		e.see("Edited.")
		e.expectBuffer("notes.txt", "one 🙂 edited|two|three")
		e.expectFile("notes.txt", "one 🙂 edited\ntwo\nthree\n")
		e.keys("u")
		e.expectBuffer("notes.txt", "one 🙂 unsaved|two|three")
	})
}

func TestEditsAtTheEndOfAnUnsavedBuffer(t *testing.T) {
	for name, test := range map[string]struct{ file, from, to, want string }{
		"append":             {"one\nthree\n", "three", "three\nfour", "one!\nthree\nfour\n"},
		"append with CRLF":   {"one\r\nthree\r\n", "three", "three\nfour", "one!\r\nthree\r\nfour\r\n"},
		"no last newline":    {"one\nthree", "three", "three\nfour", "one!\nthree\nfour"},
		"delete a last line": {"one\nthree\n", "three\n", "", "one!\n"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachNeovim(t, func(_ *testing.T, e *editor) {
				e.write("notes.txt", test.file)
				e.script(edit("notes.txt", test.from, test.to), say("Edited."))
				e.start()
				e.keys("A!<Esc>:Pillion ask go<CR>")
				e.answer("unsaved changes", "y")
				e.modelGot(1, "Edited notes.txt")
				e.expectFile("notes.txt", test.want)
			})
		})
	}
}

func TestOnlyTypedTextCountsAsUnsaved(t *testing.T) {
	inEachNeovim(t, func(t *testing.T, e *editor) {
		read := func(name string) modeltest.Reply { return call("read_file", object{"path": name}) }
		e.write("stale.txt", "old\n")
		e.write("gone.txt", "old\n")
		e.script(read("stale.txt"), read("gone.txt"), say("Read."), read("notes.txt"), say("Again."))
		e.start()
		e.keys(":edit stale.txt<CR>:edit gone.txt<CR>:edit notes.txt<CR>")
		e.expectBuffer("gone.txt", "old")
		e.write("stale.txt", "checked out\n")
		check(t, os.Remove(e.path("gone.txt")))
		e.keys(":Pillion ask go<CR>")
		e.modelGot(1, "checked out")
		e.modelGot(2, "does not exist")
		e.see("Read.")
		e.keys("A mine<Esc>:silent write copy.txt<CR>:Pillion ask again<CR>")
		e.modelGot(4, "one mine")
	})
}

func TestTypingWhileAnEditWaitsIsKept(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(edit("notes.txt", "two", "2"), say("Gave up."))
		e.start()
		e.keys(":Pillion ask go<CR>")
		e.see("C-g then")
		e.keys("jA and mine<C-g>y")
		e.see("Gave up.")
		e.modelGot(1, "changed")
		e.expectBuffer("notes.txt", "one|two and mine|three")
		e.expectFile("notes.txt", "one\ntwo\nthree\n")
	})
}

func TestChangedFilesReloadAnUndoStepEach(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.write("hidden.txt", "old\n")
		e.script(edit("notes.txt", "one", "1"), edit("notes.txt", "two", "2"),
			call("write_file", object{"path": "new.txt", "content": "made\n"}), run("echo new > hidden.txt"), say("Changed."))
		e.initLua(`vim.o.autoread = false; vim.o.undoreload = 1`)
		e.start()
		e.keys(":edit hidden.txt<CR>:edit new.txt<CR>:edit notes.txt<CR>:Pillion ask go<CR>")
		e.answer("+1", "t")
		e.answer("echo new", "y")
		e.see("Changed.")
		e.expectBuffer("hidden.txt", "new")
		e.expectBuffer("new.txt", "made")
		e.expectBuffer("notes.txt", "1|2|three")
		e.keys("u")
		e.expectBuffer("notes.txt", "1|two|three")
		e.keys("u")
		e.expectBuffer("notes.txt", "one|two|three")
	})
}

func TestReviewUndoAndRewind(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.script(edit("notes.txt", "two", "2"), call("write_file", object{"path": "other.txt", "content": "made\n"}), say("Changed."))
		e.start()
		e.chat("change them")
		e.answer("+2", "t")
		e.see("2 files changed")
		e.keys("<Esc>gl")
		e.see("notes.txt|2| changed +1 -1", "other.txt|1| created +1 -0")
		e.keys("d")
		e.see("Before the task")
		e.keys(":quit<CR>")
		e.seeGone("Before the task")
		e.keys("u")
		e.seeGone("notes.txt|2|")
		e.expectBuffer("notes.txt", "one|two|three")
		e.expectFile("other.txt", "made\n")

		e.keys(":Pillion redo<CR>")
		e.expectBuffer("notes.txt", "one|2|three")
		e.keys(":Pillion<CR><Esc><Tab>[[R")
		e.seeGone("Changed.")
		e.expectBuffer("pillion://input", "change them")
		e.expectFile("notes.txt", "one\ntwo\nthree\n")
	})
}

func TestSelectionAndCodeAction(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.write("notes.txt", "left middle right\ntwo\nthree\n")
		e.script(say("A word."), say("Two lines."), say("Explained."))
		e.initLua(`vim.keymap.set("x", "<F2>", "<Plug>(pillion-open)")`)
		e.start()
		e.keys("wve<F2>")
		e.see("+ notes.txt:1")
		e.keys("what?<CR>")
		e.modelGot(0, "notes.txt", "\nmiddle\n")
		e.see("A word.")
		e.keys("<Esc><C-w>t:2,3Pillion ask and these?<CR>")
		e.modelGot(1, "two\nthree")
		e.see("+ notes.txt:2-3", "Two lines.")

		e.keys(":Pillion close<CR>ggVgra")
		e.see("1: ")
		e.keys("1<CR>")
		e.modelGot(2, "left middle right")
		e.see("Explained.")
	})
}

func TestTheUsersLanguageServer(t *testing.T) {
	inEachNeovim(t, func(_ *testing.T, e *editor) {
		e.write("main.toy", "first\né🙂 thing\né🙂 thing BAD\n")
		symbol := object{"path": "main.toy", "symbol": "thing", "line": 3}
		e.script(call("get_diagnostics", object{"path": "main.toy"}), call("find_definition", symbol), call("find_references", symbol),
			edit("main.toy", "first", "BAD"), call("find_definition", object{"path": "notes.txt", "symbol": "one"}), say("Seen."))
		e.initLua(fmt.Sprintf("dofile(%q)", filepath.Join(testkit.Root(), "editors", "nvim", "testdata", "language_server.lua")))
		e.start()
		e.chat("look")
		e.modelGot(1, "main.toy:3:11", "this word is forbidden")
		e.modelGot(2, "main.toy:2")
		e.modelGot(3, "main.toy:2", "main.toy:3")
		e.answer("+BAD", "y")
		e.modelGot(4, "main.toy:1:1", "this word is forbidden")
		e.modelGot(5, "no language server")
	})
}
