package integration

import (
	"testing"

	"pillion/internal/testkit/modeltest"
)

func TestKeyThatAnotherProfileTakesFromItsPresetIsHeldBack(t *testing.T) {
	t.Parallel()
	settings := object{
		"profiles":    object{"other": object{"provider": "anthropic", "name": "x"}},
		"autoApprove": object{"enabled": true, "command": true, "allowedCommands": []string{"printenv", "cat"}},
	}
	w := newWorld(t, settings, modeltest.Script(call("execute_command", object{"command": "printenv; cat notes"}), say("done")))
	w.Env = append(w.Env, "ANTHROPIC_API_KEY=the-other-key", "GEMINI_API_KEY=for-the-project")
	w.Write("notes", "key: the-other-key")
	exits(t, w.Run("run", "go"), 0)
	contains(t, w.heard(1), "key: [secret masked", "GEMINI_API_KEY=for-the-project")
	lacks(t, w.heard(1), "ANTHROPIC_API_KEY", "the-other-key")
}
