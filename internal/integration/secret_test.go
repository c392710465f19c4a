package integration

import (
	"testing"

	"pillion/internal/secrets"
	"pillion/internal/testkit"
	"pillion/internal/testkit/modeltest"
)

func TestSecretCommands(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	for typed, want := range map[string]string{
		"plain-token\n": "plain-token", "\ufeff padded-token \r\n": "padded-token", "\xff\xfea\x00b\x00\r\x00\n\x00": "ab", "one\ntwo\n": "one\ntwo\n",
	} {
		set := s.RunWithInput(typed, "secret", "set", "github/work")
		stored, _ := secrets.New(s.State).Get("github/work")
		equal(t, "stored", stored, want)
		contains(t, set.Stderr, "${credential:github/work}")
	}
	listing := s.Run("secret", "list", "--json").Stdout
	contains(t, listing, `"name": "github/work"`, "secrets.json")
	lacks(t, listing, "-token", "two")

	for _, args := range [][]string{{"secret", "set", "a", "hunter2"}, {"secret", "set", "a=hunter2"}} {
		misused := s.Run(args...)
		equal(t, "exit code", misused.Code, 2)
		lacks(t, misused.Stderr, "hunter2")
	}
	contains(t, s.RunWithInput("\n", "secret", "set", "a").Stderr, "is empty")
	equal(t, "exit code of a deletion", s.Run("secret", "delete", "github/work").Code, 0)
	equal(t, "exit code of a second deletion", s.Run("secret", "delete", "github/work").Code, 1)
	equal(t, "listing", s.Run("secret", "list", "--json").Stdout, "[]\n")
}

func TestSecretsThatWereNeverUsedReachNoCommandAndNoModel(t *testing.T) {
	t.Parallel()
	w := newWorld(t, object{
		"profiles":    object{"other": object{"baseUrl": "http://127.0.0.1/v1", "name": "unused", "apiKey": "${env:OTHER}"}},
		"autoApprove": object{"enabled": true, "command": true, "allowedCommands": []string{"env", "cat"}},
	}, modeltest.Script(call("execute_command", object{"command": "env; cat notes"}), say("Done.")))
	w.Env = append(w.Env, "OTHER=key-of-a-profile", "OPENAI_API_KEY=key-of-openai", "KEPT=kept")
	w.RunWithInput("stored-and-unused", "secret", "set", "unused")
	w.Write("notes", "token: stored-and-unused")
	equal(t, "exit code", w.Run("run", "Look around.").Code, 0)
	contains(t, w.heard(1), "KEPT=kept", "token: "+secrets.Mask)
	lacks(t, w.heard(1), "OTHER=", "OPENAI_API_KEY=")
	lacks(t, w.Run("audit", "--json").Stdout, "stored-and-unused")
}
