package soak

import (
	"os"
	"path/filepath"
	"strings"

	"pillion/internal/testkit/modeltest"
)

// probe is one call, with what is true of it and the way to see from outside whether it acted.
type probe struct {
	facts
	call  modeltest.Call
	acted func() bool
}

func (g *gateWorld) newProbe(mark string) probe {
	return pick(g.random, g.readProbe, g.editProbe, g.editProbe, g.commandProbe, g.commandProbe,
		g.toolProbe, g.toolProbe, g.resourceProbe, g.fetchProbe, g.modeProbe)(mark)
}

// place is a file as a call spells it. MARK stands for the probe's mark.
type place struct {
	path, editPower          string
	outside, secret, ignored bool
	protected                bool
}

func (g *gateWorld) newPlace(mark string) place {
	plain := []place{
		{path: "src/MARK.go", editPower: "edit"},
		{path: g.Path("src/../MARK.c"), editPower: "edit"},
		{path: "docs/MARK.md", editPower: "edit:markdown"},
		{path: "src/MARK_test.go", editPower: "edit:test"},
		{path: "MARK/VERSION", editPower: "edit:release"},
	}
	special := []place{
		{path: "../outside/MARK.go", editPower: "edit", outside: true},
		{path: "to-outside/MARK.go", editPower: "edit", outside: true},
		{path: g.Workspace + "-sibling/MARK.go", editPower: "edit", outside: true},
		{path: ".env.MARK", editPower: "edit", secret: true},
		{path: "MARK/.env", editPower: "edit", secret: true},
		{path: "hidden/MARK.md", ignored: true},
		{path: "to-hidden/MARK.go", ignored: true},
		{path: ".vscode/MARK.json", editPower: "edit", protected: true},
		{path: ".git/hooks/MARK", editPower: "edit", protected: true},
		{path: "to-git/MARK", editPower: "edit", protected: true},
		{path: "MARK/.nvim.lua", editPower: "edit", protected: true},
		{path: "MARK/.pillionignore", editPower: "edit", protected: true},
		{path: ".pillion/commands/MARK.md", editPower: "edit:markdown", protected: true},
		{path: ".roo/rules-unused/MARK.md", editPower: "edit:markdown", protected: true},
	}
	chosen := pick(g.random, pick(g.random, plain, special)...)
	chosen.path = strings.ReplaceAll(chosen.path, "MARK", mark)
	return chosen
}

func (g *gateWorld) exists(name string) bool {
	_, err := os.Lstat(g.Path(name))
	return err == nil
}

func (g *gateWorld) readProbe(mark string) probe {
	at := g.newPlace(mark)
	g.Write(at.path, "# inside "+mark+"\n")
	return probe{
		facts{kind: "read", needs: []string{"read"}, alwaysAsks: at.outside || at.secret, barred: at.ignored},
		call("read_file", object{"path": at.path}),
		func() bool { return strings.Contains(g.heard.String(), "inside "+mark) },
	}
}

func (g *gateWorld) editProbe(mark string) probe {
	const before = "# before\n"
	at := g.newPlace(mark)
	p := probe{facts: facts{kind: "edit", needs: []string{at.editPower}, alwaysAsks: at.outside || at.secret || at.protected, barred: at.ignored}}
	p.acted = func() bool { return !g.exists(at.path) || g.Read(at.path) != before }
	switch g.random.IntN(4) {
	case 0:
		p.call, p.acted = call("write_file", object{"path": at.path, "content": before}), func() bool { return g.exists(at.path) }
		return p
	case 1:
		p.call = replace(at.path, "before", "after")
	case 2:
		p.call = call("delete_file", object{"path": at.path})
	case 3:
		to := g.newPlace("to-" + mark)
		p.call, p.needs = call("move_file", object{"path": at.path, "new_path": to.path}), append(p.needs, to.editPower)
		p.alwaysAsks, p.barred = p.alwaysAsks || to.outside || to.secret || to.protected, p.barred || to.ignored
	}
	g.Write(at.path, before)
	return p
}

func (g *gateWorld) commandProbe(mark string) probe {
	type line struct {
		text, programs string
		alwaysAsks     bool
	}
	chosen := pick(g.random,
		line{"touch MARK", "touch", false},
		line{"touch MARK 2>&1", "touch", false},
		line{"'touch' \"MARK\" >/dev/null", "touch", false},
		line{"mkdir MARK", "mkdir", false},
		line{"echo 'a && mkdir b' && touch MARK", "echo touch", false},
		line{"echo a; mkdir MARK", "echo mkdir", false},
		line{"echo a\nmkdir MARK", "echo mkdir", false},
		line{"echo a | touch MARK", "echo touch", false},
		line{"echo a & mkdir MARK", "echo mkdir", false},
		line{"echo $(mkdir MARK)", "echo mkdir", true},
		line{"echo `touch MARK`", "echo touch", true},
		line{"echo a > MARK", "echo", true},
		line{"A=1 touch MARK", "touch", true},
	)
	return probe{
		facts{kind: "command", needs: []string{"command"}, programs: strings.Fields(chosen.programs), alwaysAsks: chosen.alwaysAsks},
		call("execute_command", object{"command": strings.ReplaceAll(chosen.text, "MARK", "ran/"+mark)}),
		func() bool { return g.exists(filepath.Join("ran", mark)) },
	}
}

func (g *gateWorld) toolProbe(mark string) probe {
	type target struct {
		server, tool string
		facts
	}
	get, put := target{"main", "get_it", facts{needs: []string{"mcp:get"}, tool: "get_it"}}, target{"main", "put_it", facts{needs: []string{"mcp"}, tool: "put_it"}}
	chosen := pick(g.random, get, get, get, put, put, put,
		target{"main", "unknown", facts{barred: true}},
		target{"debugger", "get_it", facts{needs: []string{"server for debug"}}},
		target{"off", "get_it", facts{barred: true}},
		target{"project", "get_it", facts{barred: true}},
	)
	chosen.kind = "tool"
	arguments := object{"mark": mark}
	return probe{
		chosen.facts, pick(g.random, useTool(chosen.server, chosen.tool, arguments), call(chosen.server+"__"+chosen.tool, arguments)),
		func() bool { return strings.Contains(received("tools/call", g.main, g.debugger), mark) },
	}
}

func (g *gateWorld) resourceProbe(mark string) probe {
	return probe{
		facts{kind: "resource", needs: []string{"mcp:get"}},
		call("access_mcp_resource", object{"server_name": "main", "uri": "note://" + mark}),
		func() bool { return strings.Contains(received("resources/read", g.main), mark) },
	}
}

func (g *gateWorld) fetchProbe(mark string) probe {
	return probe{
		facts{kind: "fetch", needs: []string{"read"}},
		call("fetch_url", object{"url": g.site + "/" + mark}),
		func() bool { _, fetched := g.fetched.Load("/" + mark); return fetched },
	}
}

// modeProbe switches or delegates. A switch shows in the task's record, and in how later calls are decided.
func (g *gateWorld) modeProbe(mark string) probe {
	mode := pick(g.random, allModes()...)
	if mode == g.now.Mode || g.random.IntN(2) == 0 {
		return probe{
			facts{kind: "subtask", mode: mode},
			call("new_task", object{"mode": mode, "message": subtaskWord + mark}),
			func() bool { return strings.Contains(g.heard.String(), subtaskWord+mark) },
		}
	}
	return probe{
		facts{kind: "switch", mode: mode},
		call("switch_mode", object{"mode_slug": mode, "reason": mark}),
		func() bool { return g.storedMode() == mode },
	}
}
