package integration

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pillion/internal/testkit"
)

var liveTries = flag.Int("live", 0, "tries for each presentation, against the real model at OPENAI_BASE_URL")

// TestLive has a real model add two numbers through the reference MCP server. A try succeeds if the
// server returned the sum and the model's answer states it. make test-live provides the model.
func TestLive(t *testing.T) {
	if *liveTries == 0 {
		t.Skip("run by make test-live")
	}
	// One sandbox gives every try the same prompt, which the model server then has in its cache.
	s := testkit.NewSandbox(t)
	s.Env = append(s.Env, "PILLION_TOOLS="+filepath.Join(testkit.Root(), ".tools"))
	if err := os.CopyFS(s.Config, os.DirFS(filepath.Join(testkit.Root(), "scripts", "live", "config"))); err != nil {
		t.Fatal(err)
	}
	for _, presentation := range []string{"wrapper", "native"} {
		t.Run(presentation, func(t *testing.T) {
			settings := autoApprove("enabled", "mcp")
			settings["mcp"], settings["maxRounds"] = object{"presentation": presentation}, object{"mcp": 3}
			settings["model"] = object{"baseUrl": os.Getenv("OPENAI_BASE_URL"), "name": os.Getenv("PILLION_MODEL"), "idleTimeout": 0}
			s.Write(filepath.Join(s.Config, "config.json"), testkit.JSON(settings))
			random, successes := rand.New(rand.NewPCG(1, 2)), 0
			for try := range *liveTries {
				if addsLive(t, s, try, 1000+random.IntN(9000), 1000+random.IntN(9000)) {
					successes++
				}
			}
			t.Logf("%s: %d of %d tries succeeded", presentation, successes, *liveTries)
			if 2*successes < *liveTries {
				t.Error("fewer than half of the tries succeeded")
			}
		})
	}
}

func addsLive(t *testing.T, s *testkit.Sandbox, try, a, b int) bool {
	wordings := []string{
		"Use the get-sum tool of the everything MCP server to add %d and %d.",
		"Add %d and %d with the MCP tool get-sum.",
		"What is the sum of %d and %d? Ask the everything server.",
	}
	prompt := fmt.Sprintf(wordings[try%len(wordings)], a, b)
	exit := s.Run("run", "--mode", "taste", prompt)
	var tasks []struct{ ID string }
	s.RunJSON(&tasks, "tasks", "--json")
	audit, sum := s.Run("audit", "--json", tasks[0].ID).Stdout, fmt.Sprint(a+b)
	success := exit.Code == 0 && strings.Contains(audit, " is "+sum+".") && strings.Contains(strings.ReplaceAll(exit.Stdout, ",", ""), sum)
	t.Logf("success=%t: %s\n%s%s", success, prompt, exit.Stderr, exit.Stdout)
	return success
}
