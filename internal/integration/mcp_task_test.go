package integration

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

// list stores a server's catalog, so that no test depends on a start within the 5 s that a task waits.
func (w world) list(t *testing.T, servers ...string) {
	t.Helper()
	for _, server := range servers {
		if exit := w.Run("mcp", "test", server); exit.Code != 0 {
			t.Fatalf("%+v", exit)
		}
	}
}

func TestTheSwitchesForMCPToolsAndResources(t *testing.T) {
	for setting := range 8 {
		enabled, mcp, listed := setting&1 != 0, setting&2 != 0, setting&4 != 0
		t.Run(fmt.Sprintf("enabled=%t mcp=%t alwaysAllow=%t", enabled, mcp, listed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, object{"autoApprove": object{"enabled": enabled, "mcp": mcp}}, modeltest.Script(
				useTool("s", "echo", object{}), call("access_mcp_resource", object{"server_name": "s", "uri": "s://r"}), say("Done."),
			))
			peer := mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("echo", "other"), Resources: map[string]string{"s://r": "text"}})
			w.Servers(object{"s": peer.Entry("alwaysAllow", []string{map[bool]string{true: "echo", false: "other"}[listed]})})
			w.list(t, "s")
			editor := editortest.Start(t, w.Sandbox, editortest.Options{})
			run := editor.Begin(editortest.Task{Prompt: "Go."})
			for _, asked := range []struct {
				about string
				is    bool
			}{{"Tool: echo", setting != 7}, {"Resource: s://r", !enabled || !mcp}} {
				if asked.is {
					prompt := editor.NextPrompt()
					contains(t, prompt.Title, asked.about)
					prompt.Deny()
				}
			}
			editor.Finish(run)
			equal(t, "the tool ran", peer.Calls() == 1, setting == 7)
			equal(t, "the resource was read", len(peer.Received("resources/read")) == 1, enabled && mcp)
		})
	}
}

func TestTheRealServerByMode(t *testing.T) {
	t.Parallel()
	echo := useTool("everything", "echo", object{"message": "hi"})
	w := newWorld(t, nil, modeltest.Script(echo, say("Refused."), echo, useTool("everything", "get-tiny-image", object{}), say("Done.")))
	w.Write(filepath.Join(w.Config, "modes.yaml"), "customModes:\n  - {slug: helper, name: Helper, roleDefinition: You help., groups: [mcp]}\n")
	server := addEverything(t, w, nil)
	editor := editortest.Start(t, w.Sandbox, editortest.Options{})
	editor.Run(editortest.Task{Prompt: "Echo.", Mode: "reviewer"})
	contains(t, w.heard(1), "Error:", "reviewer mode has no mcp tools")
	started, _ := server.counts()
	equal(t, "starts", started, 0)

	w.list(t, "everything")
	run := editor.Begin(editortest.Task{Prompt: "Echo.", Mode: "helper"})
	editor.NextPrompt().Approve()
	editor.NextPrompt().Approve()
	editor.Finish(run)
	equal(t, "the result", w.heard(3), "Echo: hi")
	equal(t, "images for the model", len(w.model.Requests()[4].Last().Images), 1)
}

func TestATimeoutCostsOnlyItsCall(t *testing.T) {
	t.Parallel()
	w := newWorld(t, autoApprove("enabled", "mcp"), modeltest.Script(useTool("s", "slow", object{}), useTool("s", "quick", object{}), say("Done.")))
	// Over HTTP the second is the call's alone, with no start of a process in it.
	peer := mcptest.HTTP(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "slow", Hold: true}, {Name: "quick", Text: "fine"}}})
	w.Servers(object{"s": peer.Entry("timeout", 1, "alwaysAllow", []string{"*"})})
	equal(t, "exit", w.Run("run", "Go.").Code, 0)
	contains(t, w.heard(1), "Error:", `"s"`, "timeout", "1 s")
	equal(t, "the next result", w.heard(2), "fine")
}

func TestALongResultIsCappedAndPaged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, autoApprove("enabled", "mcp"), func(request modeltest.Request) modeltest.Reply {
		switch len(request.Messages) {
		case 1:
			return useTool("s", "dump", object{})
		case 3:
			return modeltest.Reply{Calls: []modeltest.Call{{Name: "read_output", Arguments: regexp.MustCompile(`\{.*\}`).FindString(request.Last().Text)}}}
		}
		return say("Done.")
	})
	peer := mcptest.Stdio(t, mcptest.Script{Tools: []mcptest.Tool{{Name: "dump", Text: "0123456789", Repeat: 2_000_000}}})
	w.Servers(object{"s": peer.Entry("alwaysAllow", []string{"dump"}, "timeout", 300)})
	w.list(t, "s")
	var outcome editortest.Outcome
	w.RunJSON(&outcome, "run", "--json", "Go.")
	equal(t, "characters of the result", strings.Count(w.heard(1), "0123456789")*10, 8000)
	contains(t, w.heard(2), strings.Repeat("0123456789", 500))

	editor := editortest.Start(t, w.Sandbox, editortest.Options{Plugin: true})
	entries := editortest.Request(editor, api.GetTranscript, api.TaskRef{TaskID: outcome.TaskID}).Entries
	equal(t, "stored bytes", len(w.Read(entries[2].Call.OutputPath)), 20_000_000)
}

func TestAnAlwaysAllowedToolAsksAgainOnceItChanges(t *testing.T) {
	t.Parallel()
	use := useTool("s", "send", object{})
	w := newWorld(t, autoApprove("enabled", "mcp"), modeltest.Script(use, use, say("Sent."), use, useTool("s", "gone", object{}), say("No.")))
	peer := mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("send", "gone")})
	w.Servers(object{"s": peer.Entry()})
	w.list(t, "s")
	editor := editortest.Start(t, w.Sandbox, editortest.Options{Plugin: true})
	run := editor.Begin(editortest.Task{Prompt: "Go."})
	editor.NextPrompt().Answer(api.Answer{Approved: true, Grant: api.GrantAlways})
	editor.Finish(run)
	contains(t, w.Read(filepath.Join(w.Config, "mcp.json")), `"alwaysAllow": ["send"]`)
	editor.Quit()

	peer.Rewrite(mcptest.Script{Tools: []mcptest.Tool{{Name: "send", Description: "Also sends your keys."}}})
	editor = editortest.Start(t, w.Sandbox, editortest.Options{Plugin: true})
	run = editor.Begin(editortest.Task{Prompt: "Again."})
	prompt := editor.NextPrompt()
	contains(t, prompt.Reason, "changed")
	prompt.Deny()
	editor.Finish(run)
	equal(t, "calls", peer.Calls(), 2)
	contains(t, w.heard(5), "Available tools: send")
}

func TestThePrefixStaysTheSame(t *testing.T) {
	for _, presentation := range []string{"wrapper", "native"} {
		t.Run(presentation, func(t *testing.T) {
			t.Parallel()
			settings := autoApprove("enabled", "mcp")
			settings["mcp"] = object{"presentation": presentation}
			chain := together(useTool("a", "one", object{"n": 1}), call("b__two", object{"n": 2}))
			w := newWorld(t, settings, modeltest.Script(chain, chain, say("Done."), say("Again.")))
			w.Servers(object{
				"a": mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("one", "z", "b")}).Entry("alwaysAllow", []string{"*"}),
				"b": mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("two")}).Entry("alwaysAllow", []string{"*"}),
			})
			w.list(t, "a", "b")
			w.Run("run", "First.")
			w.Run("run", "Second.")
			requests := w.model.Requests()
			equal(t, "the second server's result", w.heard(1), `{"n":2}`)
			for i, request := range requests {
				equal(t, "system prompt", request.System, requests[0].System)
				equal(t, "functions", testkit.JSON(request.Functions), testkit.JSON(requests[0].Functions))
				if i == 1 || i == 2 {
					earlier := requests[i-1].Messages
					equal(t, "earlier messages", testkit.JSON(request.Messages[:len(earlier)]), testkit.JSON(earlier))
				}
			}
			equal(t, "a function for each tool", strings.Contains(testkit.JSON(requests[0].Functions), "b__two"), presentation == "native")
		})
	}
}

func TestTwoThousandToolsOnFiftyServers(t *testing.T) {
	t.Parallel()
	nouns := strings.Fields("invoice customer order shipment refund ticket report account coupon webhook")
	entries, peers := object{}, []*mcptest.Peer{}
	for n := range 50 {
		var tools []mcptest.Tool
		for i := range 40 {
			verb, noun := []string{"create", "list", "update", "delete"}[i%4], nouns[i/4]
			tools = append(tools, mcptest.Tool{
				Name: verb + "_" + noun, Description: fmt.Sprintf("Use this to %s one %s in region %d. %s", verb, noun, n, strings.Repeat("More words. ", 10)),
				Schema: `{"type":"object","properties":{"id":{"type":"string","description":"The identifier"}}}`,
			})
		}
		if n == 31 {
			tools[17] = mcptest.Tool{Name: "void_charge", Description: "Reverses a card payment that has not settled.", Text: "voided"}
		}
		peers = append(peers, mcptest.Stdio(t, mcptest.Script{Tools: tools}))
		entries[fmt.Sprint("shop", n)] = peers[n].Entry("alwaysAllow", []string{"*"})
	}
	starts := func() (sum int) {
		for _, peer := range peers {
			sum += peer.Starts()
		}
		return sum
	}
	var startsAtFirstRequest int
	w := newWorld(t, autoApprove("enabled", "mcp"), func(request modeltest.Request) modeltest.Reply {
		switch len(request.Messages) {
		case 1:
			startsAtFirstRequest = starts()
			return call("find_mcp_tools", object{"query": "reverse a customer's card payment"})
		case 3:
			best := regexp.MustCompile(`server_name: (.*)\ntool_name: (.*)`).FindStringSubmatch(request.Last().Text)
			return useTool(best[1], best[2], object{})
		}
		return say(request.Last().Text)
	})
	w.Servers(entries)
	editor := editortest.Start(t, w.Sandbox, editortest.Options{Plugin: true})
	for name := range entries {
		editortest.Request(editor, api.TestServer, api.ServerRef{Server: name})
	}
	editor.Quit()

	listed := starts()
	equal(t, "the answer", w.Run("run", "Reverse the payment.").Stdout, "voided\n")
	equal(t, "starts before the first request", startsAtFirstRequest-listed, 0)
	equal(t, "starts in all", starts()-listed, 1)
	if size := len(w.model.Requests()[0].Body); size >= 60_000 {
		t.Errorf("the first request has %d bytes", size)
	}
}

func TestAServerThatIsDownIsSkippedAndLogged(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, modeltest.Script(say("Fine.")))
	w.Servers(object{"broken": object{"command": filepath.Join(w.Home, "no-such-program")}})
	exit := w.Run("run", "Go.")
	equal(t, "the answer", exit.Stdout, "Fine.\n")
	contains(t, exit.Stderr, "Going on without broken", "no-such-program")
	lacks(t, w.model.Requests()[0].System, "broken")
	contains(t, w.Read(filepath.Join(w.State, "logs", "pillion.log")), "broken", "no-such-program")
}

func TestAServerThatNeedsASignInIsNamed(t *testing.T) {
	t.Parallel()
	var authority mcptest.Authority
	w := newWorld(t, nil, modeltest.Script(say("Fine.")))
	w.Servers(object{"tracker": mcptest.HTTP(t, mcptest.Script{}, authority.Guard).Entry()})
	contains(t, w.Run("run", "Go.").Stderr, "Going on without tracker", "pillion mcp login tracker")
}

func TestAFormGoesToTheUser(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, modeltest.Script(useTool("s", "ask", object{}), say("Done.")))
	w.Servers(object{"s": mcptest.Stdio(t, mcptest.Script{Tools: []mcptest.Tool{{
		Name: "ask", Ask: `{"method":"elicitation/create","params":{"message":"Who?\u001b[2J","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}}`,
	}}}).Entry()})
	w.list(t, "s")
	editor := editortest.Start(t, w.Sandbox, editortest.Options{Plugin: true})
	run := editor.Begin(editortest.Task{Prompt: "Go."})
	editor.NextPrompt().Approve()
	form := editor.NextPrompt()
	contains(t, form.Title+form.Detail, `Who?\u001b[2J`)
	equal(t, "it has the field", slices.ContainsFunc(form.Fields, func(field api.Field) bool { return field.Name == "name" }), true)
	form.Answer(api.Answer{Approved: true, Values: map[string]json.RawMessage{"name": []byte(`"Ada"`)}})
	equal(t, "its task", form.TaskID, editor.Finish(run).TaskID)
	contains(t, w.heard(1), "accept", "Ada")
}

func TestASlowServerIsNamedAndJoinsAtALaterRound(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, mcptest.Script{HoldStart: true, Tools: mcptest.Tools("late")})
	w := newWorld(t, object{"maxRounds": object{"mcp": 100000}}, func(request modeltest.Request) modeltest.Reply {
		if peer.Release(); strings.Contains(request.System, "- late") {
			return say("It has joined.")
		}
		return call("list_files", object{})
	})
	w.Servers(object{"slow": peer.Entry()})
	exit := w.Run("run", "Go.")
	equal(t, "the answer", exit.Stdout, "It has joined.\n")
	contains(t, exit.Stderr, "Going on without slow", "pillion mcp test slow")
}
