package mcpbridge_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pillion/internal/testkit"
)

// TestConformance runs the official suite's client scenarios against [conformanceClient].
func TestConformance(t *testing.T) {
	// docs/mcp.md lists these too.
	notPassed := []string{
		"auth/client-credentials-jwt", "auth/dpop", "auth/dpop-nonce", "auth/enterprise-managed-authorization", "auth/wif-jwt-bearer",
		"sep-2640-client-no-prefetch", "sep-2640-client-verify-digest", "sep-2640-client-verify-frontmatter", "sep-2640-client-verify-size",
	}
	faults, output := runSuite(t, "--suite", "all")
	if len(faults) != 48 {
		t.Fatalf("%d scenarios ran, want 48:\n%s", len(faults), output)
	}
	for scenario, fault := range faults {
		expected := slices.Contains(notPassed, scenario)
		// Some checks allow only 200 ms, which a busy machine can miss. A real fault shows every time.
		for try := 0; !expected && fault != "" && try < 3 && !t.Failed(); try++ {
			t.Logf("%s, to be run again alone: %s", scenario, fault)
			var alone map[string]string
			if alone, output = runSuite(t, "--scenario", scenario); len(alone) == 1 {
				fault = alone[scenario]
			}
		}
		if expected && fault == "" {
			t.Errorf("%s passes now; take it off the list, here and in the docs", scenario)
		} else if !expected && fault != "" {
			t.Errorf("%s: %s\n%s", scenario, fault, output)
		}
	}
}

func runSuite(t *testing.T, selection ...string) (faults map[string]string, output []byte) {
	self, err := os.Executable()
	must(t, err)
	results := t.TempDir()
	client := strings.Join([]string{self, conformanceFlag, filepath.Join(results, "turn")}, " ")
	words := slices.Concat(loopbackOnly(t), nodePeer(t, "conformance"), []string{"client", "--command", client, "--timeout", "400000", "--output-dir", results}, selection)
	output, _ = exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput() // it fails for the scenarios that we do not pass
	return readFaults(t, results), output
}

// loopbackOnly returns the words that run a program without a network, where this system lets us.
func loopbackOnly(t *testing.T) []string {
	words := []string{filepath.Join(testkit.Root(), ".tools", "bin", "bwrap"), "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"}
	if err := exec.Command(words[0], append(words[1:], "true")...).Run(); err != nil {
		t.Logf("no network namespace (%v); the suite's servers still listen on loopback only", err)
		return nil
	}
	return words
}

// nodePeer returns the words that run an npm peer, listening on loopback only.
func nodePeer(t *testing.T, name string) []string {
	return []string{testkit.Tool(t, "node"), "--require", filepath.Join(testkit.Root(), "mcpbridge", "testdata", "loopback.cjs"), testkit.Tool(t, name)}
}

// readFaults returns, by scenario, its failures and warnings. One that checked nothing has not passed.
func readFaults(t *testing.T, results string) map[string]string {
	faults, stamped := map[string]string{}, regexp.MustCompile(`^(.*)-\d{4}-\d\d-\d\dT.*/checks.json$`)
	must(t, fs.WalkDir(os.DirFS(results), ".", func(path string, _ fs.DirEntry, err error) error {
		match := stamped.FindStringSubmatch(path)
		if match == nil {
			return err
		}
		var checks []struct{ Status, Description string }
		must(t, json.Unmarshal([]byte(read(t, filepath.Join(results, path))), &checks))
		var found []string
		passed := false
		for _, check := range checks {
			if passed = passed || check.Status == "SUCCESS"; check.Status == "FAILURE" || check.Status == "WARNING" {
				found = append(found, check.Description)
			}
		}
		if !passed {
			found = append(found, "no check passed")
		}
		faults[match[1]] = strings.Join(found, "; ")
		return nil
	}))
	return faults
}
