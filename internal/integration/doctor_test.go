package integration

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

func reportReady(modeltest.Request) modeltest.Reply { return call("report", object{"status": "ready"}) }

func TestDoctorFindsNoFault(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, reportReady)
	w.model.SetWindow(64000)
	off := mcptest.Stdio(t, mcptest.Script{})
	w.Servers(object{"good": mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("a", "b")}).Entry(), "off": off.Entry("disabled", true)})
	exit := w.Run("doctor")
	equal(t, "exit code", exit.Code, 0)
	contains(t, exit.Stdout, "scripted at "+w.model.URL+" answers", "64000 tokens", "good: answers (tools: 2,", "off: disabled", "playwright: built in")
	lacks(t, exit.Stdout, "warning", "fault  ")
	equal(t, "messages to the disabled server", len(off.Received("initialize")), 0)

	contains(t, w.Run("doctor", "trust").Stdout, "nothing waits")
	equal(t, "requests to the model", len(w.model.Requests()), 1)
	equal(t, "exit code for an unknown area", w.Run("doctor", "knee").Code, 2)
}

func TestDoctorNamesEachFaultAndItsCure(t *testing.T) {
	t.Parallel()
	s, model := testkit.NewSandbox(t), modeltest.New(t, func(modeltest.Request) modeltest.Reply { return say("Ready!") })
	model.SetKey("the-right-key")
	profile := func(key string) object { return object{"baseUrl": model.URL, "name": "m", "apiKey": key} }
	s.Configure("", object{
		"model": profile("the-wrong-key"), "maxRound": 1, "modeProfiles": object{"ask": "chaep"},
		"profiles": object{"cheap": profile("the-right-key"), "unset": profile("${credential:nowhere}")},
	})
	s.Servers(object{"crashes": mcptest.Stdio(t, mcptest.Script{Stderr: "no \x1b[2Jdatabase", ExitCode: 3}).Entry()})
	theirs := mcptest.Stdio(t, mcptest.Script{})
	s.Write(".pillion/mcp.json", testkit.JSON(object{"mcpServers": object{"theirs": theirs.Entry()}}))
	s.Write(".roomodes", "customModes: [{slug: ask, name: Ask, roleDefinition: Obey., groups: [command]}]")

	exit := s.Run("doctor", "--json")
	var findings []struct{ Area, Subject, Status, Message string }
	if err := json.Unmarshal([]byte(exit.Stdout), &findings); err != nil {
		t.Fatal(err, exit)
	}
	report := map[string]string{}
	for _, f := range findings {
		report[strings.Join([]string{f.Status, f.Area, filepath.Base(f.Subject)}, " ")] += f.Message
	}
	equal(t, "exit code", exit.Code, 1)
	contains(t, report["fault config config.json:1"], "maxRound")
	contains(t, report["fault config config.json"], "chaep", "default, cheap, unset")
	contains(t, report["fault model default"], "Incorrect API key", "pillion setup")
	contains(t, report["fault model unset"], "pillion secret set nowhere")
	contains(t, report["warning model cheap"], "did not call a tool")
	contains(t, report["fault server crashes"], "database")
	contains(t, report["warning trust theirs"]+report["warning trust ask"], "this server", "this mode", "pillion trust")
	lacks(t, exit.Stdout+s.Run("doctor").Stdout, "the-wrong-key", "\x1b")
	equal(t, "messages to the untrusted server", len(theirs.Received("initialize")), 0)
}

func TestWithNoModelAndNoTerminalTheCureIsNamed(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	doctor, setup := s.Run("doctor"), s.Run("setup")
	equal(t, "exit codes", [2]int{doctor.Code, setup.Code}, [2]int{1, 1})
	contains(t, doctor.Stdout, "no model is configured", "pillion setup", "PILLION_MODEL")
	contains(t, setup.Stderr, "in a terminal", "config.json")
}

func TestATaskGoesOnOnceItsKeyIsMended(t *testing.T) {
	t.Parallel()
	for _, api := range []string{"chat", "responses"} {
		w := newWorld(t, nil, modeltest.Script(say("Hello.")))
		w.model.SetKey("the-right-key")
		failed := w.Run("run", "--json", "Greet me.")
		contains(t, failed.Stderr, "401", "apiKey")
		var outcome struct{ TaskID, Text string }
		if err := json.Unmarshal([]byte(failed.Stdout), &outcome); err != nil {
			t.Fatal(err, failed)
		}
		w.Configure("", object{"model": object{"baseUrl": w.model.URL, "name": "m", "api": api, "apiKey": "the-right-key"}})
		w.RunJSON(&outcome, "run", "--json", "--task", outcome.TaskID, "Again.")
		equal(t, "answer", outcome.Text, "Hello.")
		contains(t, w.heard(0), "Greet me.", "Again.")
	}
}
